"""How well an answer and its tool arguments are supported by the sources."""

from collections.abc import Sequence

from msgspec import Struct

from argus_otel.garvis.groundedness.model import load_model, straying
from argus_otel.garvis.groundedness.reading import Reading, read
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import arguments_of, statements_of
from argus_otel.wire.exchange import ToolCall

MAX_CHARS = 8_000_000
"""Of the sources together, and of the answer with its arguments. Past it, nothing is measured."""

_QUOTE_CHARS = 300
_MODEL = load_model()


class Groundedness(Struct, frozen=True):
    score: float
    checked: int
    """How many statements and values were compared with the sources."""
    unsupported: tuple[str, ...]
    """Quotes from the answer, wrong facts first. They are content: keep them out of telemetry."""


def check_groundedness(
    answer: str, sources: Sequence[str], tool_calls: Sequence[ToolCall] = ()
) -> Groundedness | None:
    """None when the sources hold no material, or the answer nothing that can be checked."""
    readings = read_answer(answer, sources, tool_calls)
    if not readings:
        return None
    checked = 0
    quotes: list[str] = []
    weak = []
    for reading in readings:
        checked += max(reading.values + bool(reading.words), len(reading.wrong))
        quotes += reading.wrong
        if not reading.wrong and _is_weak(reading):
            weak.append(reading.statement.quote)
    quotes += weak
    score = _MODEL.score(readings)
    if not quotes and score < 0.85:  # a correction needs something to point at
        quotes = [max(readings, key=straying).statement.quote]
    return Groundedness(score, checked, tuple(dict.fromkeys([quote[:_QUOTE_CHARS] for quote in quotes])))


def read_answer(answer: str, sources: Sequence[str], tool_calls: Sequence[ToolCall] = ()) -> list[Reading]:
    written = len(answer) + sum([len(call.arguments) for call in tool_calls])
    if not written or max(written, sum(map(len, sources))) > MAX_CHARS:
        return []
    evidence = Evidence(sources)
    statements = statements_of(answer) if answer and evidence.has_material(answer) else []
    arguments = [item for call in tool_calls for item in arguments_of(call.arguments)]
    if arguments and (
        statements
        or evidence.has_material(" ".join([item.text for item in arguments]))
        # "Look up claim C-1042" states nothing, but it is where the id in a tool call must come from.
        or any(values.keys for values in evidence.values)
    ):
        statements += arguments
    return read(statements, evidence) if statements else []


def _is_weak(reading: Reading) -> bool:
    mostly_new = reading.new_words > 1 and 2 * reading.new_words > reading.words
    return (
        mostly_new
        or bool(reading.new_names or reading.doubts or reading.partly or reading.unset)
        or reading.opposed > 0.5
    )
