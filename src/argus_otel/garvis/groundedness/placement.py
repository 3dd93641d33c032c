"""The sources have the value or the status, but perhaps for another record, label, unit or drug."""

import re
from collections.abc import Sequence
from datetime import timedelta

from argus_otel.cache import lazy
from argus_otel.garvis.groundedness import doses, labels
from argus_otel.garvis.groundedness.flips import has_other_status
from argus_otel.garvis.groundedness.polarity import with_polarity
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.subjects import Subjects
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import MONTHS, date_codes, encode

MAX_CHECKS = 400
"""How many of an answer's values and statuses are looked up in context."""

_CHARS_A_CHECK = 500  # each check reads its statement again
# "After the deductible you pay 20%" gives no deductible.
_SETTING = re.compile(r"(?:After|Before|Unlike|Besides|Of) (?:the|your|a) [a-z]+")
_MONTH = re.compile(f"[{MONTHS}]")


class Placement:
    def __init__(self, evidence: Evidence, statements: Sequence[Statement]) -> None:
        self._evidence = evidence
        self._statements = statements
        self._checks = 0

    def has_other_status(self, statement: Statement) -> bool:
        if not self._may_check(statement):
            return False
        own = [with_polarity(".".join(texts)) for _, texts in self._subjects.of(statement).own]
        return any(has_other_status(statement.text, source) for source in (self._evidence.words.polar, *own))

    def is_misplaced(self, value: Value, statement: Statement) -> bool:
        # The words of a tool call are not compared, so it takes a quantity to make the sources' worth reading.
        if (statement.is_argument and not value.number) or not self._may_check(statement):
            return False
        codes = statement.codes_of(value)
        if value.kind not in ("id", "time") and self._is_mislabelled(value, codes, statement):
            return True
        about = self._subjects.of(statement)
        others = [subject for subject in about.subjects if subject not in codes] if about.own else ()
        if not others or not (code := self._as_in_source(codes)):
            return False
        # The day after a record's own may be where a night ends.
        eve = date_codes(day - timedelta(1)) if value.kind == "date" and (day := value.day) else []
        return any(records.is_anothers([code, *eve], texts, others) for records, texts in about.own)

    def _is_mislabelled(self, value: Value, codes: list[str], statement: Statement) -> bool:
        for code in codes:
            before, found, after = statement.coded.partition(code)
            if found:
                break
        else:
            return False
        if value.number and (unit := after[:1]):
            if unit in doses.UNITS and doses.is_misplaced(code + unit, before, after[1:], self._source):
                return True
            period = after[1:2]
            if unit in labels.VISITS and period and period in labels.SPANS:
                return labels.has_other_period(code + unit, period, self._source)
            # Beside a date, it may be counted from there.
            if unit in labels.COUNTED and not _MONTH.search(statement.coded):
                return labels.counts_otherwise(code, unit, self._source)
        if setting := _SETTING.match(statement.text):
            before = before.removeprefix(encode(setting[0]))
        is_prose = statement.worded and not statement.field
        if value.number and is_prose and self._is_anothers(code, before + code + after):
            return True
        for named in statement.ids() if "#" in before[-4:] else ():  # "paid on claim 4471 was"
            before = before.removesuffix(named)
        roles_only = statement.is_argument or value.kind == "date"
        label = labels.label_in(before or encode(statement.field[-40:]), roles_only)
        if not label or not (code := self._as_in_source(codes)):
            return False
        return labels.is_labelled_otherwise(code, label, before + after, self._source)

    def _is_anothers(self, code: str, coded: str) -> bool:
        source = self._source
        follows_label = f":{code}" in source or f";{code}" in source
        return follows_label and labels.is_another_lines(code, coded, source)

    def _as_in_source(self, codes: list[str]) -> str:
        """Empty where the sources spell the value in several ways, or in one that is not foreseen."""
        found = codes if len(codes) == 1 else list(filter(self._source.__contains__, codes))
        return found[0] if len(found) == 1 else ""

    def _may_check(self, statement: Statement) -> bool:
        self._checks += 1 + len(statement.text) // _CHARS_A_CHECK
        return self._checks <= MAX_CHECKS

    @lazy
    def _source(self) -> str:
        return self._evidence.words.coded

    @lazy
    def _subjects(self) -> Subjects:
        return Subjects(self._evidence, self._statements)
