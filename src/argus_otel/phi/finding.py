"""What a detector reports, and the edits that hide it."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Literal, NamedTuple

Confidence = Literal["high", "low"]

KIND = "[A-Z][A-Z0-9_]{0,31}"
TOKEN = re.compile(rf"\[{KIND}_TOKEN_[0-9A-F]{{16}}\]")

# A run of JSON numbers after a key, a string or an opening bracket. Group 1 is the quote at that depth,
# for JSON up to four strings deep.
_CLOSING_QUOTE = r'(?<![\\\[])(?<!"[:,])(?<!"[:,] )(\\{0,15}+")'
_JSON_NUMBERS = re.compile(
    rf"(?:{_CLOSING_QUOTE}\s*+[:,]|\A\s*+\[|[}}\]],)(?:[\s\d\[\].,+eE-]|\\++[nrt]|null|true|false)++"
)
_NUMBER = re.compile(r"-?\d[\d.]*+(?:[eE][+-]?\d+)?+")
_STRING_OR_NUMBER = re.compile(rf'"(?:[^"\\]++|\\.)*+"|({_NUMBER.pattern})')
_AFTER_VALUE = re.compile(r"(?:\s|\\++[nrt])*+[,}\]]")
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
    numeric = any(_NUMBER.fullmatch(text, finding.start, finding.end) for finding in findings)
    numbers = _json_numbers(text) if numeric else []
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


def _json_numbers(text: str) -> list[tuple[int, int, str]]:
    """A whole JSON text shows exactly which numbers are outside its strings. For others, their neighbours tell."""
    numbers = _likely_json_numbers(text)
    if not _is_json(text):
        return numbers
    outer = {token.span() for token in _STRING_OR_NUMBER.finditer(text) if token[1]}
    inner = [number for number in numbers if number[2] != '"' and number[:2] not in outer]
    return sorted([*inner, *((start, end, '"') for start, end in outer)])


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False, parse_int=str), dict | list)
    except (ValueError, RecursionError):
        return False


def _likely_json_numbers(text: str) -> list[tuple[int, int, str]]:
    numbers = []
    quote = '"' if text.lstrip().startswith("[") else ""
    for run in _JSON_NUMBERS.finditer(text):
        if run[1]:  # of the backslashes, 0, 1, 3, 7 or 15 escape the quote, and the rest end the string
            quote = run[1][-(len(run[1]) & -len(run[1])) :]
        for number in _NUMBER.finditer(text, run.start(), run.end()):
            if quote and _AFTER_VALUE.match(text, number.end()):
                numbers.append((number.start(), number.end(), quote))
    return numbers
