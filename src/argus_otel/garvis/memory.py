"""What a scorer remembers between calls is bounded in bytes and guarded by one lock."""

import os
import threading
from collections.abc import Hashable
from typing import TypeVar

from argus_otel.cache import Cache

T = TypeVar("T")

_ENTRY_BYTES = 400  # the key, and the cache's own bookkeeping

lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def replace(cache: Cache[T], key: Hashable, value: T, nbytes: int) -> None:
    """Store an entry again after it has grown."""
    cache.forget(key)
    cache.keep(key, value, _ENTRY_BYTES + nbytes)
