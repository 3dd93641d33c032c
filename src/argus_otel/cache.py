"""Caches for the request path. They take no lock, which would show in its time and could be left held by a fork."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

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


class lazy(Generic[V]):
    """`functools.cached_property` without the lock that all threads share in Python 3.11, and a fork inherits."""

    def __init__(self, compute: Callable[[Any], V]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> V:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
