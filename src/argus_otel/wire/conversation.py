"""How a call relates to the one before it."""

import secrets
from typing import NamedTuple

from xxhash import xxh3_128

from argus_otel.wire.exchange import Answer, Message, Request, ToolCall

_SEED = secrets.randbits(64)


class ToolResult(NamedTuple):
    name: str
    """Empty when the call that it answers is in history held by the provider."""
    message: Message


def new_tool_results(request: Request) -> list[ToolResult]:
    """The results that follow the last assistant turn. Earlier ones were reported with an earlier call."""
    messages, turn = request.messages, _last_answer(request.messages)
    names = {call.id: call.name for call in messages[turn].tool_calls} if turn >= 0 else {}
    results = (message for message in messages[turn + 1 :] if message.role == "tool")
    return [ToolResult(names.get(message.tool_call_id, ""), message) for message in results]


def links(request: Request, answer: Answer | None, by_id: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Digests of what this call follows, and of what a call that continues it will follow.

    System text is left out, because it often holds the time, and changes when one agent hands over to another.
    """
    turn = _last_answer(request.messages)
    lines = [
        _line(message.text, message.tool_calls) if message.role != "system" else ""
        for message in request.messages
    ]
    hasher = xxh3_128(seed=_SEED)
    history = request.continues + "".join(lines[: turn + 1])
    hasher.update(_bytes(history))
    earlier = (hasher.hexdigest(),) if history else ()
    hasher.update(_bytes("".join(lines[turn + 1 :])))
    asked = hasher.hexdigest()
    if answer is None:
        return (asked, *earlier), (asked,)  # the app may try again
    hasher.update(_bytes(_line(answer.text, answer.tool_calls)))
    ids = filter(None, (answer.id, request.continues)) if by_id else ()
    return (asked, *earlier), (hasher.hexdigest(), *[xxh3_128(_bytes(id), _SEED).hexdigest() for id in ids])


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _line(text: str, calls: tuple[ToolCall, ...]) -> str:
    # Apps drop the words beside a tool call and re-encode its arguments, but must keep its id and name.
    return "\0" + ("".join([call.id + call.name for call in calls]) if calls else text.strip())


def _last_answer(messages: list[Message]) -> int:
    turn = len(messages) - 1
    while turn >= 0 and messages[turn].role != "assistant":
        turn -= 1
    return turn
