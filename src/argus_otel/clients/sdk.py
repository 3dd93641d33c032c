"""How a client describes itself to the patcher."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Wrapper = Callable[..., Any]
"""(observer, wrapped, instance, args, kwargs): a wrapt wrapper that is also handed the observer."""


@dataclass(frozen=True)
class SDK:
    distribution: str
    oldest: str
    """The oldest version that the tests run on."""
    trigger: str
    """The module whose import sets off the patching."""
    adapter: str
    """Our module with the wrappers. It is imported only then."""
    points: dict[str, str]
    """`module:attribute` to the name of its wrapper."""
    doors: tuple[str, ...] = ()
    """Other ways in. If a point has moved, an enforcing mode refuses at each point and door that is left."""
    last_doors: tuple[str, ...] = ()
    """The public constructors, for when nothing else is left."""


def argument(args: tuple[Any, ...], kwargs: dict[str, Any], position: int, name: str) -> Any:
    return args[position] if len(args) > position else kwargs.get(name)
