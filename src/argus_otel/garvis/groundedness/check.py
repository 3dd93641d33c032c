"""How well an answer and its tool arguments are supported by the sources."""

import re
from collections.abc import Sequence

from msgspec import Struct

from argus_otel.wire.exchange import ToolCall

_WORD = re.compile(r"\w{4,}|\d+")


class Groundedness(Struct, frozen=True):
    score: float
    checked: int
    """How many statements and tool arguments were compared with the sources."""
    unsupported: tuple[str, ...]
    """Quotes from the answer. They are content: keep them out of telemetry."""


def check_groundedness(
    answer: str, sources: Sequence[str], tool_calls: Sequence[ToolCall] = ()
) -> Groundedness | None:
    """None when the sources hold no material, or the answer nothing that can be checked."""
    known = set(_WORD.findall(" ".join(sources).lower()))
    said = _WORD.findall(" ".join([answer, *(call.arguments for call in tool_calls)]).lower())
    if not known or not said:
        return None
    missing = tuple(word for word in said if word not in known)
    score = 1 - len(missing) / len(said)
    return Groundedness(min(score, 0.4) if any(map(str.isdigit, missing)) else score, len(said), missing)
