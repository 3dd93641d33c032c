"""A fact taken from the wrong record: "claim A was billed $820" where that is claim B's amount.

Texts are coded. The sources' records begin wherever they introduce a subject as they do the statement's.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from argus_otel.garvis.groundedness.words import MONTHS, WORD

MAX_RECORDS = 1000
"""Of one kind. Past it, a value only has to be in the sources."""
MAX_RECORD_WORDS = 5000
"""Of the records that one statement speaks of, with their marks. What is longer is no record."""

# Up to the word, label or sentence end that comes before a value, over the other parts of a date or an id.
_LEAD = re.compile(f"(?:(?<!#)(?![{MONTHS}]){WORD}|[.;])[;:@+]*(?=(?:#.|[{MONTHS}])*$)")
_KEY = re.compile(f"(?:(?<!#){WORD}{{1,2}}|[.;]):*:$|:$")
_NAME = re.compile(f"\\+?{WORD}")
_NAMES_WITHIN = 60
_PREFIX = re.compile("[^#]*#")
_REACH = 16


class Records:
    """The sources, cut into records of one kind."""

    def __init__(self, opening: str, texts: Sequence[str]) -> None:
        self._opening = opening
        self._records: list[str] = []
        rest = []
        for text in texts:
            if 0 < text.count(opening) <= MAX_RECORDS - len(self._records):
                preamble, records = _split(text, opening)
                rest.append(preamble)
                self._records += records
            else:
                rest.append(text)
        self._rest = "".join(rest)

    def of(self, subjects: Sequence[str], statement: str) -> list[str]:
        """Those that the statement speaks of. None if it speaks of all, and so cannot mix them up."""
        if "#" not in subjects[0]:  # where one is known by a word, any word of the statement may name another
            subjects = [
                *subjects,
                *[self._opening + word for word in _NAME.findall(statement[:_NAMES_WITHIN])],
            ]
        own = list({record: None for subject in subjects for record in self._records if subject in record})
        return own if len(own) < len(self._records) and sum(map(len, own)) <= MAX_RECORD_WORDS else []

    def is_anothers(self, codes: Sequence[str], own: list[str], also_named: Sequence[str]) -> bool:
        """Only records that the statement does not name have the value, and its own has another in that place.

        The first code is the value. The others excuse it.
        """
        ours, value = ".".join(own), codes[0]
        if self._opening in value or any(map(ours.__contains__, codes)) or value in self._rest:
            return False
        holders = [record for record in self._records if value in record]
        if any(name in record and name not in ours for name in also_named for record in holders):
            return False
        return any(
            record.count("#") == own[0].count("#") > 1
            or (len(lead := _lead(record, record.index(value))) > 1 and lead in ours)
            for record in holders
        )


def opening_of(subject: str, source: str) -> str:
    """What introduces the subject and others like it: its label, its prefix, or the start of its line."""
    end = len(source)
    for _ in range(4):
        if (end := source.rfind(subject, 0, end)) < 0:
            break
        lead = _lead(source, end)
        prefix = found[0] if (found := _PREFIX.match(subject)) else ""
        if lead.rstrip("#@+").endswith(":"):
            opening = _KEY.search(source, max(0, end - _REACH), source.rfind(":", 0, end) + 1)[0]  # type: ignore[index]
        elif prefix:
            # Ids of one kind may have several prefixes: "claim A-101", "claim B-202".
            opening = prefix if len(prefix) > 1 and source.count(prefix) > 1 else lead
        else:
            continue
        if opening and source.count(opening) > 1:
            return opening
    return ""


def _split(text: str, opening: str) -> tuple[str, list[str]]:
    """What comes before the first record, and the records."""
    first, *parts = text.split(opening)
    starts = list(accumulate([len(opening) + len(part) for part in parts[:-1]], initial=len(first)))
    cuts = [text.rfind(".", 0, starts[0]) + 1, *[_cut(text, *pair) for pair in pairwise(starts)], len(text)]
    preamble, records = text[: cuts[0]], [text[start:end] for start, end in pairwise(cuts)]
    if ":#" in preamble:  # a record may begin before its subject, so what lies between two is both's
        earlier = [preamble, *[record.partition(".")[2] for record in records[:-1]]]
        records = [f"{before}.{record}" for before, record in zip(earlier, records, strict=True)]
    return preamble, records


def _lead(text: str, at: int) -> str:
    found = _LEAD.search(text, max(0, at - _REACH), at)
    return found[0] + "#" * text.startswith("#", found.end()) if found else ""


def _cut(text: str, previous: int, start: int) -> int:
    """Where the record that is introduced at `start` begins."""
    for mark in ".;,&":
        if (at := text.rfind(mark, previous + 1, start + 1)) >= 0:
            return at + 1
    return start
