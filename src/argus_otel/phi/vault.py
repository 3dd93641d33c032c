"""Tokens and known values of conversations whose history the provider holds.

Other requests bring their history with them, so they are restored from their own tokens and need nothing stored.
"""

import os
import threading
from typing import NamedTuple

from cachetools import TTLCache

from argus_otel.phi.known import KnownValues
from argus_otel.phi.labels import Label
from argus_otel.phi.pseudonyms import Pseudonyms

MAX_BYTES = 16_000_000
MAX_SECONDS = 24 * 3600
_VALUE_BYTES = 300


class Memory(NamedTuple):
    known: KnownValues
    pseudonyms: Pseudonyms | None
    asked: tuple[Label, ...]
    """What the answer asked the user for."""

    @property
    def nbytes(self) -> int:
        return (len(self.known) + 2) * _VALUE_BYTES + (self.pseudonyms.nbytes if self.pseudonyms else 0)


class Vault:
    def __init__(self) -> None:
        self._kept: TTLCache[tuple[str | None, str], Memory] = TTLCache(
            MAX_BYTES, MAX_SECONDS, getsizeof=lambda memory: memory.nbytes
        )

    def recall(self, tenant: str | None, reference: str) -> Memory | None:
        with _lock:
            return self._kept.get((tenant, reference))

    def keep(self, tenant: str | None, reference: str, memory: Memory) -> None:
        with _lock:
            if not any(memory):  # a conversation's id comes again, and its last question no longer stands
                self._kept.pop((tenant, reference), None)
            elif reference and memory.nbytes <= MAX_BYTES:
                self._kept[tenant, reference] = memory


_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)
