"""What is scored: text, a JSON value or tool calls, each parsed once."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from argus_otel.wire.exchange import ToolCall

NOT_JSON: Any = object()
MAX_DEPTH = 64
"""Values nested deeper than this are not looked at."""
_PATH_CHARS = 256  # each value carries its path, so a huge key would cost the square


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
        if value is None or isinstance(value, str):
            return cls(value or "")
        data = msgspec.to_builtins(value, str_keys=True, enc_hook=_plain)
        output = cls(data if isinstance(data, str) else json.dumps(data, ensure_ascii=False))
        output.value = value
        if isinstance(data, dict | list) and output.data is NOT_JSON:  # it holds a NaN
            output.data = data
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


def source_texts(sources: Any) -> list[str]:
    """One source or a list of them, each text or a structured value. An object that is no data says nothing."""

    def plain(value: Any) -> Any:
        with suppress(TypeError):
            return _plain(value)

    listed = sources if isinstance(sources, list | tuple) else [sources]
    texts = (Output.of(msgspec.to_builtins(source, str_keys=True, enc_hook=plain)).text for source in listed)
    return list(filter(None, texts))


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping) or hasattr(type(value), "model_fields"):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, str):  # a subclass
        return str.__str__(value)
    raise TypeError(
        f"cannot score a {type(value).__name__}: give text, plain data, a dataclass or a Pydantic model"
    )


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth > MAX_DEPTH:
        return
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (f"{path}.{key}" if path else key)[-_PATH_CHARS:], depth + 1)
    elif isinstance(value, list | tuple):
        for item in value or [None]:  # "none of them" is an answer too
            yield from _leaves(item, path, depth + 1)
    else:
        yield path, value
