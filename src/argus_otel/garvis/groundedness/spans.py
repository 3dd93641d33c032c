"""Dates and lengths of time that follow from those in the sources."""

import re
from datetime import date, timedelta
from itertools import combinations

from argus_otel.cache import lazy
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import encode, number_code, opposite

MAX_DATES = 8
"""Between more dates than this, nearly any span can be found."""

_DAY, _WEEK, _MONTH, _YEAR, _HOUR, _BEFORE = map(encode, ("day", "week", "month", "year", "hour", "before"))
_DAYS_IN = {_HOUR: 1 / 24, _DAY: 1, _WEEK: 7, _MONTH: 30, _YEAR: 360}
_USUAL = {number_code(count): count for count in (*range(1, 32), 36, 45, 48, 60, 72, 90, 120, 180, 365)}
_SPAN = re.compile(f"(#.){encode('calendar')}?([{''.join(_DAYS_IN)}])")


class Spans:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    def lead_to(self, value: Value) -> bool:
        """Is it a source's date, moved by a span that a source gives ("within 30 days", "tomorrow")?"""
        if (day := value.day) is None:
            return False
        spans = {days for days, unit in self._given if unit in (_DAY, _WEEK)}
        moved = [day + timedelta(sign * days) for days in spans for sign in (1, -1)]
        return self._evidence.gives([f"{other.month}/{other.day}" for other in moved])

    def include(self, number: float, unit: str) -> bool:
        """Is it a source's span in another unit, the days between two of their dates, or an age?"""
        if unit not in _DAYS_IN:
            return False
        if any(days == number * _DAYS_IN[unit] for days, _ in self._given):
            return True
        if unit == _YEAR and self._days:
            born, *later = map(date.fromordinal, [self._days[0], *self._days[1:][-MAX_DATES:]])
            return any(_age(born, day) == number for day in (*later, date.today()))
        pairs = combinations(self._days, 2) if unit == _DAY and len(self._days) <= MAX_DATES else ()
        return any(number - (last - first) in (0, 1) for first, last in pairs)  # both ends may be counted

    @lazy
    def _given(self) -> list[tuple[float, str]]:
        """Each in days, with the unit that it was given in."""
        coded = self._evidence.words.coded
        found = {*_SPAN.findall(coded)}
        if _DAY + _BEFORE in coded or _DAY + opposite(_BEFORE) in coded:
            found.add((number_code(1), _DAY))
        return [(_USUAL[count] * _DAYS_IN[unit], unit) for count, unit in found if count in _USUAL]

    @lazy
    def _days(self) -> list[int]:
        return sorted({day for values in self._evidence.values for day in values.days})


def _age(born: date, day: date) -> int:
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))
