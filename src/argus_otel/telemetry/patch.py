"""Replace an attribute until an ExitStack closes."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import Any


def intercept(undo: ExitStack, owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Calls of `owner.name(...)` become `wrapper(original, ...)`. On a module, class or instance."""
    original = getattr(owner, name)
    inherited = name not in vars(owner)
    active = True

    @wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs) if active else original(*args, **kwargs)

    def restore() -> None:
        nonlocal active
        active = False  # all we can do when someone else has wrapped ours since
        if vars(owner).get(name) is replacement:
            if inherited:
                delattr(owner, name)
            else:
                setattr(owner, name, original)

    setattr(owner, name, replacement)
    undo.callback(restore)
