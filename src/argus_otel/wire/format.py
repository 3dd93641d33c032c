"""What a wire format provides, and the small readers that all formats share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from argus_otel.wire import codec
from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall

JSON = Any

MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)
"""What reading JSON of an unexpected shape raises. Formats let these out; their callers decide."""

_SAMPLING = {
    **{
        name: name
        for name in ("temperature", "top_p", "top_k", "seed", "frequency_penalty", "presence_penalty")
    },
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "max_tokens"),
    **dict.fromkeys(("maxTokens", "maxOutputTokens"), "max_tokens"),
    "topP": "top_p",
    "topK": "top_k",
}


@dataclass(frozen=True)
class Format:
    operation: str
    provider: str
    """Assumed when the URL names no other."""
    read_request: Callable[[JSON], Request]
    read_reply: Callable[[JSON, Draft], None]
    read_event: Callable[[JSON, Draft], None]
    last_event: bytes = b"[DONE]"
    """Bytes that a stream's terminal event holds; and below, those of one that says that it failed."""
    error_event: bytes = b'"error"'
    decode_reply: Callable[[bytes], JSON] = codec.decode
    holds_history: bool = False
    """Whether a later request may refer to this answer by its id."""


def as_json(value: JSON) -> str:
    return value if isinstance(value, str) else codec.encode(value).decode()


def as_list(value: JSON) -> list[JSON]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text_of(content: JSON) -> str:
    """The text of a string or of content blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, map(_block_text, as_list(content))))


def _block_text(block: JSON) -> str:
    if isinstance(block, str):
        return block
    if isinstance(text := block.get("text"), str):
        return text
    if "json" in block:
        return as_json(block["json"])
    if isinstance(source := block.get("document", block).get("source"), dict):
        return text_of(source["data"] if source.get("type") == "text" else source)
    return text_of(block.get("content"))


def parameters(settings: JSON) -> dict[str, JSON]:
    """The numeric sampling settings, by their conventional names."""
    given = (settings or {}).items()
    return {_SAMPLING[key]: value for key, value in given if key in _SAMPLING and type(value) in (int, float)}


def add_turn(messages: list[Message], assistant: bool, text: str, calls: Iterable[ToolCall] = ()) -> None:
    """Add a user or assistant turn. Some formats send one answer as several items, which are joined again."""
    if not assistant:
        if text:
            messages.append(Message("user", text))
    elif messages and messages[-1].role == "assistant":
        last = messages[-1]
        messages[-1] = Message("assistant", last.text + text, (*last.tool_calls, *calls))
    else:
        messages.append(Message("assistant", text, tuple(calls)))


def system(content: JSON) -> list[Message]:
    return [Message("system", text_of(content))] if content else []
