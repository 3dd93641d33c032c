"""The sources have the value or the status, but perhaps for another record, label, unit or drug."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from argus_otel.garvis.groundedness import doses, labels
from argus_otel.garvis.groundedness.flips import has_other_status
from argus_otel.garvis.groundedness.polarity import with_polarity
from argus_otel.garvis.groundedness.records import Records, opening_of
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import MONTHS, encode, names, number_code

MAX_CHECKS = 400
"""How many of an answer's values, statuses and subjects are looked up in context."""
MAX_KINDS = 8
"""In how many ways the sources are cut into records for one answer."""

_NEIGHBOURS = 20
_CHARS_A_CHECK = 500  # each check reads its statement again
_MONTH = re.compile(f"[{MONTHS}]")
_MEASURE = re.compile(f"[{labels.MEASURES}]")
_COMPARES = re.compile(
    r"\b(?:(?:an)?others?|than|previous|earlier|before|after|compared|versus|unlike|instead|from|since|wh(?:ile|ereas)|but)\b",
    re.IGNORECASE,
)

_Own = list[tuple[Records, list[str]]]
"""For each kind of record, those that a statement speaks of."""


class Placement:
    def __init__(self, evidence: Evidence, statements: Sequence[Statement]) -> None:
        self._evidence = evidence
        self._statements = statements
        self._checks = 0
        self._named: dict[object, list[str]] = {}
        self._openings: dict[str, str] = {}
        self._kinds: dict[str, Records] = {}

    def has_other_status(self, statement: Statement) -> bool:
        if not self._may_check(statement):
            return False
        own = self._records_of(self._subjects_of(statement), statement)
        sources = [self._evidence.words.polar, *[with_polarity(".".join(texts)) for _, texts in own]]
        return any(has_other_status(statement.text, source) for source in sources)

    def is_misplaced(self, value: Value, statement: Statement) -> bool:
        # The words of a tool call are not compared, so it takes a quantity to make the sources' worth reading.
        if (statement.is_argument and not value.number) or not self._may_check(statement):
            return False
        codes = _codes(value, statement)
        if value.kind not in ("id", "time") and self._is_mislabelled(value, codes, statement):
            return True
        subjects = self._subjects_of(statement)
        others = [subject for subject in subjects if subject not in codes]
        own = self._records_of(subjects, statement) if others else []
        if (
            not own and value.number and not _is_id(value, statement)
        ):  # a reading may be known only by its date
            dates = [other for other in statement.values if other.kind == "date"]
            own = self._records_of([code for other in dates for code in _codes(other, statement)], statement)
        if not own or not (code := self._as_in_source(codes)):
            return False
        # The day after a record's own may be where a night ends.
        eve = _date_codes(day - timedelta(1)) if value.kind == "date" and (day := value.day) else []
        return any(records.is_anothers([code, *eve], texts, others[-_NEIGHBOURS:]) for records, texts in own)

    def _is_mislabelled(self, value: Value, codes: list[str], statement: Statement) -> bool:
        for code in codes:
            before, found, after = statement.coded.partition(code)
            if found:
                break
        else:
            return False
        if value.number and (unit := after[:1]):
            if unit in doses.UNITS:
                if doses.is_misplaced(code + unit, before, after[1:], self._evidence.words.coded):
                    return True
            elif unit in labels.COUNTED and not _MONTH.search(
                statement.coded
            ):  # else it may count from a date
                return labels.counts_otherwise(code, unit, self._evidence.words.coded)
        for named in self._found(_ids_in, statement) if "#" in before else ():  # "paid on claim 4471 was"
            before = before.replace(named, "")
        label = labels.label_in(
            before or encode(statement.field[-40:]), roles_only=statement.is_argument or value.kind == "date"
        )
        if not label or not (code := self._as_in_source(codes)):
            return False
        return labels.is_labelled_otherwise(code, label, before + after, self._evidence.words.coded)

    def _as_in_source(self, codes: list[str]) -> str:
        """Empty where the sources spell the value in several ways, or in one that is not foreseen."""
        found = list(filter(self._evidence.words.coded.__contains__, codes))
        return found[0] if len(found) == 1 else ""

    def _records_of(self, subjects: list[str], statement: Statement) -> _Own:
        if not subjects or _COMPARES.search(statement.text):
            return []
        by_opening: dict[str, list[str]] = {}
        for subject in subjects[-_NEIGHBOURS:]:
            if subject not in self._openings and self._may_check(statement):
                self._openings[subject] = opening_of(subject, self._evidence.words.coded)
            if opening := self._openings.get(subject):
                by_opening.setdefault(opening, []).append(subject)
        own = []
        for opening, alike in by_opening.items():
            if opening not in self._kinds and len(self._kinds) < MAX_KINDS:
                self._kinds[opening] = Records(opening, self._evidence.coded_texts)
            if (records := self._kinds.get(opening)) and (texts := records.of(alike, statement.coded)):
                own.append((records, texts))
        return own

    def _subjects_of(self, statement: Statement) -> list[str]:
        """Ids, else names: its own, else those of its list so far. A field has those of its object."""
        at = statement.number
        near = self._statements[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS if statement.field else at]
        near = [other for other in near if other.topic == statement.topic]
        for find in (_ids_in, self._names_in):
            if not statement.field and (found := self._found(find, statement)):
                return found
            if found := [subject for other in near for subject in self._found(find, other)]:
                return found
        return []

    def _found(self, find: Callable[[Statement], list[str]], statement: Statement) -> list[str]:
        if (key := (find, statement.number)) not in self._named:
            self._named[key] = find(statement)[:_NEIGHBOURS]
        return self._named[key]

    def _names_in(self, statement: Statement) -> list[str]:
        """Those that a source gives as the value of a field."""
        if statement.is_argument or ":" not in (source := self._evidence.words.coded):
            return []
        known = names(f"a {statement.text}", statement.coded) + "".join(_MEASURE.findall(statement.coded))
        return [name for name in known if f":{name}" in source or f":+{name}" in source]

    def _may_check(self, statement: Statement) -> bool:
        self._checks += 1 + len(statement.text) // _CHARS_A_CHECK
        return self._checks <= MAX_CHECKS


def _ids_in(statement: Statement) -> list[str]:
    return [
        code for value in statement.values if _is_id(value, statement) for code in _codes(value, statement)
    ]


def _is_id(value: Value, statement: Statement) -> bool:
    if value.kind != "number":
        return value.kind == "id"
    written = statement.text[value.start : value.end]
    # In an argument, a number among other things is part of a sum or a query.
    return len(written) > 4 and written.isdigit() and (written == statement.text or not statement.is_argument)


def _codes(value: Value, statement: Statement) -> list[str]:
    """The ways in which a coded text may hold the value."""
    if value.number:
        return [number_code(value.needs[0].lstrip("-"))]
    if value.kind == "date" and (day := value.day):
        return _date_codes(day)
    if value.kind == "time":
        times = [map(int, key.split(":")) for key in value.needs]
        return list(
            {
                f"{number_code(h)}:{number_code(minute)}"
                for hour, minute in times
                for h in (hour, hour % 12 or 12)
            }
        )
    return encode(statement.text[value.start : value.end]).lstrip("@").split()


def _date_codes(day: date) -> list[str]:
    number, month = number_code(day.day), MONTHS[day.month - 1]
    return [month + number, number_code(day.month) + number, number + month]
