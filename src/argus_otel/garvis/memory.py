"""What a scorer remembers between calls is bounded in bytes and guarded by one lock."""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")

_ENTRY_BYTES = 400  # the key, and the cache's own bookkeeping

lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def bounded(max_bytes: int, nbytes: Callable[[T], int]) -> LRUCache[Any, T]:
    """The least recently used entries go first. Store an entry again after it has grown."""
    return LRUCache(max_bytes, lambda value: min(max_bytes, _ENTRY_BYTES + nbytes(value)))
