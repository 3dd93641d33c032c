"""A value that the sources give for something else: "paid $500" for "billed $500, paid $300".

Texts are coded. A value is `#` and its number, or the month and day of a date.
"""

import re
from itertools import islice, pairwise

from argus_otel.garvis.groundedness.words import MONTHS, WORD, encode, listed, unmarked

MAX_PLACES = 50
"""A value that the sources give more often than this may be anything's."""
MAX_LINES = 100

MEASURES = listed("measures")
ROLES = listed("roles") + MEASURES
SPANS = encode("minute hour day week month year")
VISITS = encode("visit session")
COUNTED = SPANS + VISITS + encode("unit refill")

_YEAR = encode("year")
_DOLLAR = encode("dollar")
_FOLLOWING = re.compile(f"(?:{WORD}(?!:)){{0,2}}")  # "a $500 deductible"
_LINE = re.compile(f"[.];?((?:\\+?{WORD}){{1,4}})[:;](#.)")
_CLAUSE_END = re.compile("[,;&]")
_NEXT_COUNT = re.compile(f"(?<={WORD}),#.*")  # in "14 days, 20 visits"
_REACH = 14
_LABEL = re.compile(f"(?<!#)((?:(?![{MONTHS}])\\+?{WORD}:?){{1,3}})(#.)?$")  # the number is a date's year


def label_in(before: str, roles_only: bool) -> str:
    """The last two words before a value."""
    label = unmarked(found[1])[-2:] if (found := _LABEL.search(before[-8:])) and not found[2] else ""
    return "".join(filter(ROLES.__contains__, label)) if roles_only else label


def is_labelled_otherwise(value: str, label: str, statement: str, source: str) -> bool:
    """The sources put another number after a word of the label, and another label before the value."""
    claimed = [
        word for word in label if f"{word}:#" in source or (word in ROLES and _has_number(word, source))
    ]
    if not claimed or any(word + value in source or f"{word}:{value}" in source for word in claimed):
        return False
    found = False
    for before, after in _sides(value, source):
        theirs = match[1] if (match := _LABEL.search(before[-_REACH:])) else ""
        following = _FOLLOWING.match(after)[0]  # type: ignore[index]
        if any(word in theirs or word in following for word in claimed):
            return False
        own = unmarked(theirs)[-1:]
        if own and own not in statement:
            # Any two fields of one object differ. In prose, only words that are known to exclude each other do.
            is_field = theirs.endswith(":") and any(f"{word}:#" in before + after for word in claimed)
            found |= is_field or (own in ROLES and any(word in ROLES for word in claimed))
        elif own or before.endswith(":"):
            return False
    return found


def _has_number(role: str, source: str) -> bool:
    """As in "copay $35" and "a 35 dollar copay"."""
    return f"{role}#" in source or _DOLLAR + role in source


def is_another_lines(value: str, statement: str, source: str) -> bool:
    """The value's own clause names one line, and the value stands only in lines that it does not name.

    A line or a row is named by the words before its first number: "Urgent care: $60".
    """
    holders = []
    for before, after in _sides(value, source):
        line = _LINE.match(f".{before}{value}")
        if not line or set(unmarked(line[1])).issubset(statement):
            return False
        holders.append((set(unmarked(line[1])), after))
    lead = set(_CLAUSE_END.split(statement.partition(value)[0])[-1])
    lines = [line.groups() for line in islice(_LINE.finditer(f".{source}"), MAX_LINES)] if holders else []
    named = [label for label, first in lines if lead.issuperset(label) and first not in statement]
    return bool(named) and all(
        theirs.difference(*named).isdisjoint(statement) and not any(label in after for label in named)
        for theirs, after in holders
    )


def counts_otherwise(value: str, unit: str, source: str) -> bool:
    """The answer says "14 weeks", and the sources give 14 only for other things."""
    sides = _sides(value, source)
    if value + unit in source or not sides:
        return False
    if any(unit in before[-4:] or unit in _NEXT_COUNT.sub("", after[:5]) for before, after in sides):
        return False
    if unit in SPANS and any(word in SPANS for _, after in sides for word in after[:2]):
        return True
    return unit != _YEAR and bool(re.search(f"#.{WORD}?{unit}", source))  # an age often has no unit


def has_other_period(counted: str, period: str, source: str) -> bool:
    """The answer says "12 visits a month", and the sources "12 visits a year"."""
    return counted + period not in source and any(counted + other in source for other in SPANS)


def _sides(value: str, source: str) -> list[tuple[str, str]]:
    """The sentence before and after each place of the value."""
    parts = source.split(value, MAX_PLACES + 1)
    if len(parts) > MAX_PLACES:
        return []
    return [
        (before[-200:].rpartition(".")[2], after[:200].partition(".")[0]) for before, after in pairwise(parts)
    ]
