"""A remark that the sources lack what they hold: "No A1c is documented" for "A1c 8.1%"."""

import re

from argus_otel.garvis.groundedness.flips import places
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.words import encode, listed, unmarked, wording

_MAX_WORDS = 4
_FEW = 3
_UNSETTLED = frozenset("Nn0~" + listed("unsettled"))
_FILLER = frozenset(encode("level value reading measurement documented known"))
_EMPTY = (";", encode("N/A"))  # the first is the end of a JSON field
_ENTRY_END = re.compile("[,&:]")
_READING = re.compile(r"\b(?:result|level|value|reading|measurement)s?\b")
# "the reason for the denial" is not the denial, but its words may be too light to tell.
_ASPECT = re.compile(
    r"\b(?:wh\w+|how|of|for|on|about|any other|specific|additional|further|information|details?)\b"
)


def is_given(lacking: str, evidence: Evidence) -> bool:
    """One clause of the sources states all of its words, and not as a plan, a denial or a relative's."""
    return not _ASPECT.search(lacking) and any(
        _is_given(item, evidence) for item in re.split(",| or ", lacking)[:_MAX_WORDS]
    )


def _is_given(item: str, evidence: Evidence) -> bool:
    words = [word for word in unmarked(encode(item)) if word not in _FILLER]
    if not 0 < len(words) <= _MAX_WORDS or not all(map(evidence.words.coded.__contains__, words)):
        return False
    if any(f"{words[-1]}:{nothing}" in evidence.stated for nothing in _EMPTY):
        return False
    found = places(words[-1], evidence.stated)
    # A finding has a number, or is short and rare. A policy or an article only speaks of the thing.
    needs_number = len(found) > _FEW or _READING.search(item)
    for place in found:
        has_number = "#" in place.clause.partition(words[-1])[2][:3]
        entry = next(entry for entry in _ENTRY_END.split(place.clause) if words[-1] in entry)
        is_finding = has_number or (not needs_number and len(wording(entry)) <= len(words) + 1)
        if is_finding and all(map(place.clause.__contains__, words)) and _UNSETTLED.isdisjoint(place.clause):
            return True
    return False
