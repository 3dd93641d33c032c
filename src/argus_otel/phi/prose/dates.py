"""Dates more exact than a year, and ages over 89."""

import re

from argus_otel.phi.context import CONTEXTUAL, IN_RECORD, LIKELY, Candidate
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import EXAMPLE, PUBLICATION, TODAY, label_before
from argus_otel.phi.view import View

MONTHS = terms("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
""")
AGE_WORDS = terms("old yo y yom yof age aged ninety")
BIRTH_WORDS = terms("dob birth birthdate birthday born")
CONSTRUCTORS = terms("date datetime")

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
NUMERIC_DATES = "|".join(
    [
        rf"{_YEAR}[/.-]{_MONTH}[/.-]{_DAY}",
        rf"{_DAY}[/.-]{_DAY}[/.-]{_YEAR}(?:-{_DAY}/{_DAY}/{_YEAR})?",
        rf"{_DAY}/{_DAY}/\d\d(?!/)|{_MONTH}-{_DAY}-\d\d",
        rf"{_MONTH}/(?:{_YEAR}|\d\d?)(?!/)",
    ]
)

_ORDINALS = (
    "first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]{3,5}teen|twentie|thirtie)th"
)
_SPOKEN_DAY = rf"(?:(?:twenty|thirty)[ -])?(?:{_ORDINALS})"
_UNIT = "one|two|three|four|five|six|seven|eight|nine"
_UP_TO_99 = rf"(?:[a-z]{{3,5}}ty(?:[ -](?:{_UNIT}))?|[a-z]{{3,5}}teen|ten|eleven|twelve|(?:oh )?(?:{_UNIT}))"
_SPOKEN_YEAR = rf"(?:nineteen|twenty)[ -]{_UP_TO_99}|two thousand(?:(?: and)? {_UP_TO_99})?"
_SPOKEN_DECADE = rf"(?<=st|nd|rd|th),? [a-z]{{3,5}}ty(?<!twenty)(?:[ -](?:{_UNIT}))?\b"
_AFTER_MONTH = re.compile(
    rf"\.?(?:[ /-]?(?P<day>{_DAY}(?:st|nd|rd|th)?(?:-{_DAY})?|(?:the )?{_SPOKEN_DAY})\b(?![.:]\d| ?(?:mg|%|x|times)))?"
    rf"(?P<year>(?: ?, ?| of |[ /-])?(?:{_YEAR}|'\d\d|{_SPOKEN_YEAR})\b|(?<=[a-z])[/-]\d\d\b"
    rf"|{_SPOKEN_DECADE})?"
)
_BEFORE_MONTH = re.compile(rf"\b(?:{_DAY}(?:st|nd|rd|th)?(?: of |[ /-])?|{_SPOKEN_DAY} of )$")
_SHORT_YEAR = re.compile(r"[/-]\d\d(?:\d\d)?\b")
_TIME_CUE = re.compile(
    r"\b(?:on|since|until|from|dated?|dos|dob|admitted|discharged|seen|by|in"
    r"|stay|(?:appt|appointment)(?: to)?):? $"
)
_EVENT_CUE = re.compile(
    r"\b(?:born|birthday|died|expired|lmp|edd|due|rtc|returns?|f/u|follow[ -]?up|(?:scheduled|booked) for):? $"
)
_MONTH_AND_DAY = re.compile(rf"{_MONTH}/{_DAY}")
_SCORE = re.compile(r"\b(?:pain|score|rated|strength|murmur)\b[^.\n]*$")
_FRACTION = re.compile(
    r" ?(?:of|tab|cup|inch|dose|strength|ns|pack|ppd|sides?|pain|blood|days|[a-z]* ?scale|hour|hr|to \d\d?/10\b)"
)
_CARE_BEFORE = ("admitted on ", "discharged on ", "seen on ", "admitted ", "admitted: ", "discharged: ")
_LIKELY_BIRTH = re.compile(r"19[2-9]\d-(?!01-01|12-31)\d\d-\d\d|\d\d?/\d\d?/19[2-9]\d")
_LOOSE_DATE = re.compile(rf"[ :*=-]{{1,8}}+(?:is |on )?({_DAY}(\.| ?/ | - | ){_DAY}\2(?:{_YEAR}|\d\d))\b")
_CONSTRUCTED = re.compile(rf"date(?:time)?(?:\.date(?:time)?)?\(({_YEAR}, ?{_MONTH}, ?{_DAY})\b")

_OVER_89 = rf"(?:9\d|1[01]\d|ninety(?:[ -](?:{_UNIT}))?)"
_GREAT_NUMBER = re.compile(_OVER_89)
_AGE = re.compile(
    rf"(?=[91na])(?:(?<![\w.-])({_OVER_89}) ?-? ?(?:(?:years?|yrs?|y)[ -]{{1,2}}(?:old\b|of age)|y[./]?o[mf]?\b)"
    rf"|\baged?\W{{1,5}}(?:is |of )?({_OVER_89})\b"
    r"(?![%+-]|\.\d| (?:or|and) (?:old|over|above)| ?(?:day|month|week|to )))"
)
_AGE_BOUND = re.compile(r"\b(?:over|under|than|to|above|until|by|and|mean|median)(?: the)? $|[<>=] ?$")


def date_at(view: View, start: int, end: int) -> Candidate | None:
    """Weigh a date by what stands before it."""
    if TODAY.before(view, start):
        return None
    value = view.lower[start:end]
    if len(value) < 6 and "/" in value and not _is_short_date(view, view.before(start), value, end):
        return None
    if EXAMPLE.before(view, start) or PUBLICATION.before(view, start):
        return Candidate(start, end, "DATE", IN_RECORD, "date")
    label = label_before(view, start)
    if label and label.kind in ("DOB", "DATE"):
        return Candidate(start, end, label.kind, label.weight, "labelled_date")
    if view.lower.endswith(_CARE_BEFORE, 0, start):
        return Candidate(start, end, "DATE", LIKELY, "date_of_care")
    if _LIKELY_BIRTH.fullmatch(value):
        return Candidate(start, end, "DATE", LIKELY, "old_date")
    return Candidate(start, end, "DATE", CONTEXTUAL, "date")


def _is_short_date(view: View, before: str, value: str, end: int) -> bool:
    """A pain score is "7/10", a date "on 7/10"."""
    if _FRACTION.match(view.lower, end):
        return False
    if value in ("1/2", "2/2", "5/5"):
        return before.endswith(("dob ", "dob: ", "born ", "born on "))
    if _TIME_CUE.search(before):
        return True
    may_be_score = value.endswith(("/5", "/6", "/10")) and _SCORE.search(before)  # "pain on return 7/10"
    return bool(_EVENT_CUE.search(before) and _MONTH_AND_DAY.fullmatch(value) and not may_be_score)


def written_date(view: View, month: str, start: int) -> list[Candidate]:
    end = start + len(month)
    after = _AFTER_MONTH.match(view.lower, end)
    assert after, "every part of the pattern is optional"
    day, year = after.groups()
    day_first = None
    may_follow_day = "0" in view.shape[start - 4 if start > 4 else 0 : start] or view.lower.endswith(
        " of ", 0, start
    )
    if may_follow_day and (not day or _SHORT_YEAR.match(after[0])):
        day_first = _BEFORE_MONTH.search(view.before(start, 20))
    first = start - len(day_first[0]) if day_first else start
    is_relative = not (day or year or day_first)
    if is_relative and (month == "may" or view.before(start, 5) not in ("last ", "this ", "next ")):
        return []
    is_word_too = month in ("may", "mar", "dec", "march") and not year  # "2 may be", "dec 5 mg"
    if is_word_too and view.shape[start : start + 2] != "Aa" and not _TIME_CUE.search(view.before(first, 12)):
        return []
    if is_relative:
        return [Candidate(start - 5, end, "DATE", IN_RECORD, "month")]
    date = date_at(view, first, after.end() if day or year else end)
    return [date] if date else []


def loose_birth_date(view: View, label: str, start: int) -> list[Candidate]:
    """As in "DOB 9.14.62", which with no label would be a version."""
    loose = _LOOSE_DATE.match(view.lower, start + len(label))
    return [date] if loose and (date := date_at(view, *loose.span(1))) else []


def constructed_date(view: View, word: str, start: int) -> list[Candidate]:
    """As Python prints one: "datetime.date(2001, 3, 14)"."""
    call = _CONSTRUCTED.match(view.lower, start)
    if not call or view.lower.endswith("datetime.", 0, start) or not (date := date_at(view, *call.span())):
        return []
    return [Candidate(*call.span(1), date.kind, date.weight, date.rule)]


def great_age(view: View, word: str, start: int) -> list[Candidate]:
    window = start - 14, start + 32
    match = _GREAT_NUMBER.search(view.lower, *window) and _AGE.search(view.lower, *window)
    if not match or _AGE_BOUND.search(view.before(match.start(), 12)):
        return []
    return [
        Candidate(*match.span(match.lastindex or 0), "AGE", CONTEXTUAL if match[2] else LIKELY, "age_over_89")
    ]
