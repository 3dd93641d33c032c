"""Copies of a task or an output, with each plain value changed. Any mapping becomes a dict."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import fields, is_dataclass
from typing import Any

from msgspec import Struct

Change = Callable[[Any], Any]


def field_names(value: Any) -> list[str] | None:
    """Of a dataclass, named tuple, Pydantic model or msgspec struct."""
    if is_dataclass(value) and not isinstance(value, type):
        return [field.name for field in fields(value)]
    if isinstance(value, Struct):
        return list(value.__struct_fields__)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return list(value._fields)
    if hasattr(type(value), "model_fields"):
        return [name for name, _ in value]
    return None


def rebuilt(value: Any, change: Change, change_key: Change = lambda key: key) -> Any:
    if isinstance(value, Mapping):
        return {change_key(key): rebuilt(item, change, change_key) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(rebuilt(item, change, change_key) for item in value)
    if (names := field_names(value)) is None:
        return change(value)
    values = {name: rebuilt(getattr(value, name), change, change_key) for name in names}
    if isinstance(value, tuple | Struct):
        return type(value)(**values)
    if hasattr(value, "model_copy"):
        return value.model_copy(
            update={name: new for name, new in values.items() if new != getattr(value, name)}
        )
    duplicate = copy(value)
    for name, new in values.items():
        object.__setattr__(duplicate, name, new)  # it may be frozen
    return duplicate
