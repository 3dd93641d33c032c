"""A cache for the request path, where even cachetools' bookkeeping and its lock would show."""

from collections.abc import Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Cache(Generic[V]):
    """Bounded in bytes: when the younger half is full, the older is dropped. A race costs a miss at worst."""

    def __init__(self, max_bytes: int) -> None:
        self._half = max_bytes // 2
        self._young: dict[Hashable, tuple[V, int]] = {}
        self._old: dict[Hashable, tuple[V, int]] = {}
        self._bytes = 0

    def get(self, key: Hashable) -> V | None:
        entry = self._young.get(key)
        if entry is None:
            entry = self._old.get(key)
            if entry is None:
                return None
            self.keep(key, *entry)
        return entry[0]

    def keep(self, key: Hashable, value: V, nbytes: int) -> None:
        if nbytes > self._half:
            return
        if self._bytes + nbytes > self._half:
            self._old, self._young, self._bytes = self._young, {}, 0
        self._young[key] = (value, nbytes)
        self._bytes += nbytes

    def forget(self, key: Hashable) -> None:
        self._old.pop(key, None)
        if entry := self._young.pop(key, None):
            self._bytes -= entry[1]
