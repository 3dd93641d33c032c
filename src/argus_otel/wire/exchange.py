"""One model call, whatever the provider."""

from typing import Any, Literal

from msgspec import Struct

Role = Literal["system", "user", "assistant", "tool"]


class ToolCall(Struct, frozen=True, gc=False):
    id: str
    name: str
    arguments: str
    """JSON text as the model wrote it, so it may be malformed."""


class Message(Struct, frozen=True, gc=False):
    """A turn. Each tool result is a message of its own, with the role `tool`."""

    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    is_error: bool = False


class Request(Struct, kw_only=True):
    messages: list[Message] = []
    tools: dict[str, Any] = {}
    """Each offered tool's name and JSON schema; None for a tool that the provider runs itself."""
    output_schema: Any = None
    """The JSON schema declared for the answer; `{}` when any JSON will do."""
    continues: str = ""
    """The id of the earlier response or conversation, when the provider holds the history."""
    parameters: dict[str, Any] = {}
    """Sampling settings by their conventional names, such as `max_tokens`."""
    partial: bool = False
    """The model had more to go on than `messages`: history held by the provider, a file, or tools that it ran."""


class Usage(Struct, kw_only=True, gc=False):
    """As billed: input includes cached tokens, and output includes reasoning tokens."""

    input: int | None = None
    output: int | None = None
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, at a higher price."""
    reasoning: int = 0
    input_audio: int = 0
    """This and the next two are parts that have prices of their own. Cached tokens are not among them."""
    output_audio: int = 0
    output_image: int = 0
    web_searches: int = 0


class Answer(Struct, kw_only=True):
    """The first choice of a reply."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    other_text: str = ""
    """Reasoning and further choices: checked for identifiers, but not scored."""
    id: str = ""
    model: str = ""
    service_tier: str = ""
    finish_reasons: tuple[str, ...] = ()
    usage: Usage | None = None
    error: str = ""
    """The provider's error code, when the reply or stream carries one."""
    complete: bool = True
    """False for a stream whose terminal event did not arrive."""
    readable: bool = True
    """False when some of the reply was not in the format that the endpoint promises."""
