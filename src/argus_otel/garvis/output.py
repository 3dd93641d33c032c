"""What is scored: text, a JSON value or tool calls, each parsed once."""

import json
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import msgspec

from argus_otel.wire.exchange import ToolCall

NOT_JSON: Any = object()
MAX_DEPTH = 64
"""Values nested deeper than this are not looked at."""


class Output:
    __slots__ = ("arguments", "data", "text", "tool_calls", "value")

    def __init__(self, text: str, tool_calls: tuple[ToolCall, ...] = ()) -> None:
        self.text = text
        self.tool_calls = tool_calls
        self.arguments = [parse_json(call.arguments or "{}") for call in tool_calls]
        bare = text.strip().removeprefix("```json").strip("`\r\n ")
        self.data = parse_json(bare) if bare.startswith(("{", "[")) else NOT_JSON
        self.value = text if self.data is NOT_JSON else self.data
        """What validators are given."""

    @classmethod
    def of(cls, value: Any) -> "Output":
        """Text as it is; a dict, list, dataclass or Pydantic model as its JSON."""
        output = cls(as_text(value))
        if not isinstance(value, str):
            output.value = value
        return output

    def leaves(self) -> Iterator[tuple[str, Any]]:
        """Each plain value with its dotted path. A tool's arguments stand under the tool's name."""
        if self.data is not NOT_JSON:
            yield from _leaves(self.data, "", 0)
        for call, arguments in zip(self.tool_calls, self.arguments, strict=True):
            if arguments is not NOT_JSON:
                yield from _leaves(arguments, call.name, 0)


def parse_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return NOT_JSON


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(msgspec.to_builtins(value, str_keys=True, enc_hook=_plain), ensure_ascii=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if isinstance(value, Mapping):
        return dict(value)
    return float(value) if isinstance(value, Real) else str(value)


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}" if path else key, depth + 1)
    elif isinstance(value, list):
        for item in value or [None]:  # "none of them" is an answer too
            yield from _leaves(item, path, depth + 1)
    else:
        yield path, value
