"""Dates and lengths of time that follow from those in the sources."""

import re
from datetime import date, timedelta
from itertools import combinations

from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import encode, number_code, opposite

MAX_DATES = 8
"""Between more dates than this, nearly any span can be found."""

_DAY, _WEEK, _MONTH, _YEAR, _HOUR, _BEFORE = encode("day week month year hour before")
_DAYS_IN = {_HOUR: 1 / 24, _DAY: 1, _WEEK: 7, _MONTH: 30, _YEAR: 360}
_USUAL = {number_code(count): count for count in (*range(1, 32), 36, 45, 48, 60, 72, 90, 120, 180, 365)}
_SPAN = re.compile(f"(#.){encode('calendar')}?([{''.join(_DAYS_IN)}])")


def is_counted_to(value: Value, evidence: Evidence) -> bool:
    """Is it a source's date, moved by a span that a source gives ("within 30 days", "tomorrow")?"""
    if (day := value.day) is None:
        return False
    coded = evidence.words.coded
    spans = {days for days, unit in _spans(coded) if unit in (_DAY, _WEEK)}
    if _DAY + _BEFORE in coded or _DAY + opposite(_BEFORE) in coded:
        spans.add(1)
    moved = [day + timedelta(sign * days) for days in spans for sign in (1, -1)]
    return evidence.gives([f"{other.month}/{other.day}" for other in moved])


def is_span(number: float, unit: str, evidence: Evidence) -> bool:
    """Is it a source's span in another unit, the days between two of their dates, or an age?"""
    if unit not in _DAYS_IN:
        return False
    if any(days == number * _DAYS_IN[unit] for days, _ in _spans(evidence.words.coded)):
        return True
    days = sorted({day for values in evidence.values for day in values.days})
    if unit == _YEAR and days:
        born, *later = map(date.fromordinal, days)
        return any(_age(born, day) == number for day in (*later[-MAX_DATES:], date.today()))
    pairs = combinations(days, 2) if unit == _DAY and len(days) <= MAX_DATES else ()
    return any(number - (last - first) in (0, 1) for first, last in pairs)  # both ends may be counted


def _spans(coded: str) -> list[tuple[float, str]]:
    return [
        (_USUAL[count] * _DAYS_IN[unit], unit) for count, unit in {*_SPAN.findall(coded)} if count in _USUAL
    ]


def _age(born: date, day: date) -> int:
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))
