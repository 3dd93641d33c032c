"""How a call relates to the one before it."""

import secrets

from xxhash import xxh3_128

from argus_otel.wire.exchange import Answer, Message, Request

_SEED = secrets.randbits(64)


def new_tool_results(request: Request) -> list[tuple[str, Message]]:
    """The results that follow the last assistant turn, each after its tool's name.

    Earlier ones were reported with an earlier call. The name is empty when the provider holds the history.
    """
    messages, turn = request.messages, _last_answer(request.messages)
    names = {call.id: call.name for call in messages[turn].tool_calls} if turn >= 0 else {}
    return [(names.get(one.tool_call_id, ""), one) for one in messages[turn + 1 :] if one.role == "tool"]


def links(request: Request, answer: Answer | None, by_id: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Digests of what this call follows, and of what a call that continues it will follow.

    System text is left out, because it often holds the time, and changes when one agent hands over to another.
    """
    messages, said = request.messages, _last_answer(request.messages) + 1
    hasher = xxh3_128(_bytes(request.continues), _SEED)
    _add_turns(hasher, messages[:said])
    earlier = (hasher.hexdigest(),) if said or request.continues else ()
    _add_turns(hasher, messages[said:])
    asked = hasher.hexdigest()
    if answer is None:
        return (asked, *earlier), (asked,)  # the app may try again
    _add_turns(hasher, [Message("assistant", answer.text, answer.tool_calls)])
    leads = [hasher.hexdigest()]
    if by_id:
        leads += [xxh3_128(_bytes(id), _SEED).hexdigest() for id in (answer.id, request.continues) if id]
    return (asked, *earlier), tuple(leads)


def _add_turns(hasher: xxh3_128, turns: list[Message]) -> None:
    update = hasher.update
    for turn in turns:
        # Apps drop the words beside a tool call and re-encode its arguments, but must keep its id and name.
        for call in turn.tool_calls:
            update(_bytes(f"\0{call.id}{call.name}"))
        if not turn.tool_calls and turn.role != "system":
            update(b"\0")
            update(_bytes(turn.text.strip()))


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _last_answer(messages: list[Message]) -> int:
    turn = len(messages) - 1
    while turn >= 0 and messages[turn].role != "assistant":
        turn -= 1
    return turn
