"""Which of the sources' records a statement speaks of."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from argus_otel.garvis.groundedness.labels import MEASURES
from argus_otel.garvis.groundedness.records import Records, opening_of
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.words import names

MAX_SUBJECTS = 20
"""Of one statement, and how many of its neighbours may give them."""
MAX_OPENINGS = 200
MAX_KINDS = 8
"""In how many ways the sources are cut into records for one answer."""

_MEASURE = re.compile(f"[{MEASURES}]")
_COMPARES = re.compile(
    r" (?:(?:an)?others?|than|previous|earlier|before|after|compared|versus|unlike|instead|from|since|while"
    r"|whereas|but)\b"
)


class About(Struct, gc=False):
    subjects: list[str]
    own: list[tuple[Records, list[str]]]
    """For each kind of record, those that the subjects have."""


class Subjects:
    def __init__(self, evidence: Evidence, statements: Sequence[Statement]) -> None:
        self._evidence = evidence
        self._statements = statements
        self._about: dict[int, About] = {}
        self._named: dict[object, list[str]] = {}
        self._openings: dict[str, str] = {}
        self._kinds: dict[str, Records] = {}

    def of(self, statement: Statement) -> About:
        if (about := self._about.get(statement.number)) is None:
            subjects = self._named_for(statement)[-MAX_SUBJECTS:]
            own = self._records_of(subjects, statement)
            if not own and len(statement.values) > 1:  # a reading may be known only by its date
                dates = [value for value in statement.values if value.kind == "date"][:MAX_SUBJECTS]
                subjects += (days := [code for value in dates for code in statement.codes_of(value)])
                own = self._records_of(days, statement)
            about = self._about[statement.number] = About(subjects, own)
        return about

    def _records_of(self, subjects: list[str], statement: Statement) -> list[tuple[Records, list[str]]]:
        by_opening: dict[str, list[str]] = {}
        for subject in subjects:
            if subject not in self._openings and len(self._openings) < MAX_OPENINGS:
                self._openings[subject] = opening_of(subject, self._evidence.words.coded)
            if opening := self._openings.get(subject):
                by_opening.setdefault(opening, []).append(subject)
        if not by_opening or _COMPARES.search(f" {statement.text.lower()}"):
            return []
        names_several = len(statement.values) > 1 or statement.ids()
        if not statement.field and names_several and statement.coded in self._evidence.words.coded:
            return []  # a quotation, in which several records may stand
        own = []
        for opening, alike in by_opening.items():
            if opening not in self._kinds and len(self._kinds) < MAX_KINDS:
                self._kinds[opening] = Records(opening, self._evidence.coded_texts)
            if (records := self._kinds.get(opening)) and (texts := records.of(alike, statement.coded)):
                own.append((records, texts))
        return own

    def _named_for(self, statement: Statement) -> list[str]:
        """Ids, else names: its own, else those of its list so far. A field has those of its object."""
        at = statement.number
        near = self._statements[max(0, at - MAX_SUBJECTS) : at + MAX_SUBJECTS if statement.field else at]
        near = [other for other in near if other.topic == statement.topic]
        for find in (Statement.ids, self._names_in):
            if not statement.field and (found := self._found(find, statement)):
                return found
            if near and (found := [subject for other in near for subject in self._found(find, other)]):
                return found
        return []

    def _found(self, find: Callable[[Statement], list[str]], statement: Statement) -> list[str]:
        if (key := (find, statement.number)) not in self._named:
            self._named[key] = find(statement)[:MAX_SUBJECTS]
        return self._named[key]

    def _names_in(self, statement: Statement) -> list[str]:
        """Those that a source gives as the value of a field."""
        if statement.is_argument or ":" not in (source := self._evidence.words.coded):
            return []
        known = names(f"a {statement.text}", statement.coded) + "".join(_MEASURE.findall(statement.coded))
        return [name for name in known[:MAX_SUBJECTS] if f":{name}" in source or f":+{name}" in source]
