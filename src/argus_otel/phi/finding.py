"""What a detector reports, and the edits that hide it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Literal, NamedTuple

from argus_otel.phi.json_numbers import NUMBER, json_numbers

Confidence = Literal["high", "low"]

KIND = "[A-Z][A-Z0-9_]{0,31}"
TOKEN = re.compile(rf"\[{KIND}_TOKEN_[0-9A-F]{{16}}\]")
ANY_TOKEN = re.compile(rf"{TOKEN.pattern}|(?<![A-Z0-9]){KIND}?_TOKEN_[0-9A-F]{{16}}")
"""Models often drop the brackets. The kind is then lazy, since an underscore may join two tokens."""
_START = itemgetter(0)


class Finding(NamedTuple):
    start: int
    end: int
    kind: str
    confidence: Confidence
    rule: str = ""
    """The rule that fired, to trace a false alarm."""


def merge(*lists: Iterable[Finding]) -> list[Finding]:
    """Sort, and join overlaps so that nothing found is left out. The surer, then the longer, names the join."""
    merged: list[Finding] = []
    reach = 0
    for finding in sorted(chain(*lists), key=_START):
        start, end, kind, confidence, rule = finding
        if start >= reach:
            merged.append(finding)
            reach = end
            continue
        last = merged[-1]
        if end - start > reach - last.start if confidence == last.confidence else confidence == "high":
            reach = max(reach, end)
            merged[-1] = Finding(last.start, reach, kind, confidence, rule)
        elif end > reach:
            reach = end
            merged[-1] = Finding(last.start, reach, last.kind, last.confidence, last.rule)
    return merged


def outside(findings: list[Finding], places: list[Finding]) -> list[Finding]:
    """The findings that do not lie wholly within one of the places, which are merged."""
    if not places:
        return findings
    starts = [place.start for place in places]
    return [f for f in findings if not (i := bisect_right(starts, f.start)) or places[i - 1].end < f.end]


def mask(text: str, findings: Iterable[Finding]) -> str:
    """Replace each finding by its kind, as in `[NAME]`."""
    return "".join(
        f"{kept}{quote}[{kind}]{quote}" if kind else kept for kept, _, kind, quote in cut(text, findings)
    )


def cut(text: str, findings: Iterable[Finding]) -> Iterator[tuple[str, str, str, str]]:
    """Yield (text kept, value, kind, quote) for each finding, then the rest with an empty kind.

    `quote` is what a replacement needs around it where the value is a bare JSON number.
    """
    findings = merge(findings)
    numeric = any(NUMBER.fullmatch(text, finding.start, finding.end) for finding in findings)
    numbers = json_numbers(text) if numeric else []
    done = 0
    for start, end, kind, _, _ in findings:
        quote = ""
        if index := bisect_right(numbers, start, key=lambda number: number[0]):
            number = numbers[index - 1]
            if end <= number[1]:
                start, end, quote = number
        if start >= done:
            yield text[done:start], text[start:end], kind, quote
            done = end
    yield text[done:], "", "", ""
