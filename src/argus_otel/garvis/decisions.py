"""What an answer decides, as hashes, and how far two answers agree."""

import re
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from argus_otel.garvis.output import NOT_JSON, Output
from argus_otel.garvis.values import canonical, figures, stances

MAX_VALUES = 256
"""Of an answer's fields, and of its numbers and its codes, so many are kept."""

_PROSE_KEY = re.compile(
    r"(?:reason(?:ing)?|rationale|explanation|justification|summary|note|comment|description|message|thought"
    r"|query|question|expression|text|title|detail|evidence)s?$",
    re.IGNORECASE,
)
_ESTIMATE_KEY = re.compile(r"probab|confiden|likelihood|risk|score", re.IGNORECASE)
# As in "Action: appeal".
_NAMED_WORD = re.compile(r"\n[ *#-]*+([a-z][a-z _]{0,30})\**:[ *]++([a-z_]++)[ .*\r]*+(?=\n)")
# A classifier's whole answer.
_LABEL = re.compile(r"\W{0,3}([\w-]++(?:(?: [\w-]++){1,2}(?!\.))?)[\s.*\"'`]{0,4}")
_ESTIMATE_TOLERANCE = 0.15
_PROSE_SPACES = 3


class Decisions(Struct, array_like=True, gc=False):
    """Python's string hash is keyed anew in each process, so these say nothing of the text."""

    wording: int
    tools: set[int]
    fields: dict[int, set[int]]
    estimates: dict[int, float]
    mentions: tuple[set[int], set[int]]
    """The numbers and the codes of prose, which may leave some out without deciding otherwise."""


pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(Decisions).decode


def decisions_of(output: Output) -> Decisions:
    tools = {hash(call.name) for call in output.tool_calls}
    fields: dict[int, set[int]] = {}
    estimates: dict[int, float] = {}
    prose = [output.text] if output.data is NOT_JSON else []
    for path, value in islice(output.leaves(), MAX_VALUES):
        if isinstance(value, str) and (value.count(" ") >= _PROSE_SPACES or _PROSE_KEY.search(path)):
            prose.append(value)
        elif type(value) in (int, float) and 0 <= value <= 1 and _ESTIMATE_KEY.search(path):
            estimates[hash(path)] = value
        else:
            fields.setdefault(hash(path), set()).add(_digest(canonical(value)))
    mentions: tuple[set[int], set[int]] = (set(), set())
    if not (tools or fields):  # beside a tool call or fields, prose only explains
        text = "\n".join(prose)
        fields = {hash(topic): {int(stance)} for topic, stance in stances(text).items()}
        for name, word in _NAMED_WORD.findall(f"\n{text.lower()}\n")[:MAX_VALUES] if ":" in text else ():
            if not _PROSE_KEY.search(name):
                fields.setdefault(hash(f"{name}:"), set()).add(_digest(canonical(word)))
        numbers, codes = figures(text)
        if not (fields or numbers or codes) and (label := _LABEL.fullmatch(text)):
            codes = set(label[1].lower().split())
        mentions = ({*map(_digest, sorted(numbers)[:MAX_VALUES])}, {*map(hash, sorted(codes)[:MAX_VALUES])})
    return Decisions(hash(output.text), tools, fields, estimates, mentions)


def agreement(one: Decisions, other: Decisions) -> float | None:
    """From 0 to 1; None when the two have no decision in common to compare."""
    if one == other:
        return 1.0
    decided = [_jaccard(one.fields[key], other.fields[key]) for key in one.fields.keys() & other.fields]
    decided += [
        abs(one.estimates[key] - other.estimates[key]) <= _ESTIMATE_TOLERANCE
        for key in one.estimates.keys() & other.estimates
    ]
    if one.tools or other.tools:
        decided.append(_jaccard(one.tools, other.tools))
    mentioned = [
        len(ours & theirs) / min(len(ours), len(theirs))
        for ours, theirs in zip(one.mentions, other.mentions, strict=True)
        if ours and theirs
    ]
    if not (shares := decided + mentioned):
        return None
    # One flipped decision makes a different answer, however many fields stayed as they were.
    return sum(shares) / len(shares) / (2 if min(decided, default=1) < 1 else 1)


def _digest(value: Any) -> int:
    # A number is its own hash, and may be a record number.
    return hash(repr(float(value) if isinstance(value, int) and abs(value) < 2**53 else value))


def _jaccard(one: set[int], other: set[int]) -> float:
    return len(one & other) / len(one | other)
