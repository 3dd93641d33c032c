"""An attribute that is worked out on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class Lazy(Generic[_T]):
    """`functools.cached_property` without the lock that all threads share in Python 3.11, and a fork inherits."""

    def __init__(self, compute: Callable[[Any], _T]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type) -> _T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
