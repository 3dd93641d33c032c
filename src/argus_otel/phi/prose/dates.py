"""Dates more exact than a year, and ages over 89."""

import re
from collections.abc import Iterator

from argus_otel.phi.context import CONTEXTUAL, IN_RECORD, LIKELY, Candidate
from argus_otel.phi.lexicon import any_word, terms
from argus_otel.phi.prose.cues import is_example, label_before
from argus_otel.phi.view import View

MONTHS = terms("""
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
""")
AGE_WORDS = terms("old yo y yom yof age aged ninety")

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
_AFTER_MONTH = re.compile(
    rf"\.?(?:[ /-]?(?P<day>{_DAY}(?:st|nd|rd|th)?(?:-{_DAY})?|(?:the )?{_SPOKEN_DAY})\b(?![.:]\d| ?(?:mg|%|x|times)))?"
    rf"(?P<year>(?: ?, ?| of |[ /-])?(?:{_YEAR}|'\d\d)\b|(?<=[a-z])[/-]\d\d\b)?"
)
_BEFORE_MONTH = re.compile(rf"\b(?:{_DAY}(?:st|nd|rd|th)?(?: of |[ /-])?|{_SPOKEN_DAY} of )$")
_SHORT_YEAR = re.compile(r"[/-]\d\d(?:\d\d)?\b")
_TIME_CUE = re.compile(r"\b(?:on|since|until|from|dated?|dos|dob|admitted|discharged|seen|by|in):? $")
_FRACTION = re.compile(
    r" ?(?:of|tab|cup|inch|dose|strength|ns|pack|ppd|sides?|pain|blood|days|[a-z]* ?scale)"
)
_TODAY = re.compile(
    r"(?:today(?:'s)?(?:[ _]date)?(?: is|['\"]?[:=])|current[ _]?(?:date|time|day)|date today|cut-?off|now(?<!\wnow) is"
    r"|the date is|version(?=\W{1,4}$)\W+)[a-z ,:='\"]{0,22}$"
)
_PUBLICATION = re.compile(
    any_word("effective published updated revised released issued guideline guidelines approved")
    + r"[^.\n]{0,16}$"
)

_CARE_BEFORE = ("admitted on ", "discharged on ", "seen on ", "admitted ", "admitted: ", "discharged: ")
_LIKELY_BIRTH = re.compile(r"19[2-9]\d-(?!01-01|12-31)\d\d-\d\d|\d\d?/\d\d?/19[2-9]\d")
_CONSTRUCTED = re.compile(rf"date(?:time)?(?:\.date(?:time)?)?\(({_YEAR}, ?{_MONTH}, ?{_DAY})\b")

_OVER_89 = r"(?:9\d|1[01]\d|ninety(?:[ -](?:one|two|three|four|five|six|seven|eight|nine))?)"
_GREAT_NUMBER = re.compile(_OVER_89)
_AGE = re.compile(
    rf"(?=[91na])(?:(?<![\w.-])({_OVER_89}) ?-? ?(?:(?:years?|yrs?|y)[ -]{{1,2}}(?:old\b|of age)|y[./]?o[mf]?\b)"
    rf"|\baged?\W{{1,3}}(?:is |of )?({_OVER_89})\b"
    r"(?![%+-]|\.\d| (?:or|and) (?:old|over|above)| ?(?:day|month|week|to )))"
)
_AGE_BOUND = re.compile(r"\b(?:over|under|than|to|above|until|by|and|mean|median)(?: the)? $|[<>=] ?$")


def date_at(view: View, start: int, end: int) -> Candidate | None:
    """Weigh a date by what stands before it."""
    before = view.before(start)
    if _TODAY.search(before):
        return None
    value = view.lower[start:end]
    if len(value) < 6 and "/" in value and not _is_short_date(view, before, value, end):
        return None
    if is_example(view, start) or _PUBLICATION.search(before):
        return Candidate(start, end, "DATE", IN_RECORD, "date")
    label = label_before(view, start)
    if label and label.kind in ("DOB", "DATE"):
        return Candidate(start, end, label.kind, label.weight, "labelled_date")
    if before.endswith(_CARE_BEFORE):
        return Candidate(start, end, "DATE", LIKELY, "date_of_care")
    if _LIKELY_BIRTH.fullmatch(value):
        return Candidate(start, end, "DATE", LIKELY, "old_date")
    return Candidate(start, end, "DATE", CONTEXTUAL, "date")


def _is_short_date(view: View, before: str, value: str, end: int) -> bool:
    """A pain score is "7/10", a date "on 7/10"."""
    return (
        bool(_TIME_CUE.search(before))
        and not _FRACTION.match(view.lower, end)
        and value not in ("1/2", "2/2", "5/5")
    )


def written_date(view: View, month: str, start: int) -> Iterator[Candidate]:
    after = _AFTER_MONTH.match(view.lower, start + len(month))
    assert after, "every part of the pattern is optional"
    end = after.end() if after["day"] or after["year"] else start + len(month)
    day_first = None
    may_follow_day = "0" in view.shape[max(0, start - 4) : start] or view.lower.endswith(" of ", 0, start)
    if may_follow_day and (not after["day"] or _SHORT_YEAR.match(after[0])):
        day_first = _BEFORE_MONTH.search(view.before(start, 20))
    if month in ("may", "mar", "dec", "march") and not after["year"]:
        # "2 may be", "dec 5 mg": as a word, it needs a capital or a preposition.
        first = start - len(day_first[0]) if day_first else start
        if view.shape[start : start + 2] != "Aa" and not _TIME_CUE.search(view.before(first, 12)):
            return
    if day_first:
        start -= len(day_first[0])
    elif end == start + len(month):
        if (relative := view.before(start, 5)) in ("last ", "this ", "next ") and month != "may":
            yield Candidate(start - len(relative), end, "DATE", IN_RECORD, "month")
        return
    if candidate := date_at(view, start, end):
        yield candidate


def find_constructed(view: View) -> Iterator[Candidate]:
    """As Python prints one: "datetime.date(2001, 3, 14)"."""
    for call in _CONSTRUCTED.finditer(view.lower):
        if date := date_at(view, *call.span()):
            yield Candidate(*call.span(1), date.kind, date.weight, date.rule)


def great_age(view: View, word: str, start: int) -> Iterator[Candidate]:
    window = max(0, start - 14), start + 32
    match = _GREAT_NUMBER.search(view.lower, *window) and _AGE.search(view.lower, *window)
    if match and not _AGE_BOUND.search(view.before(match.start(), 12)):
        yield Candidate(
            *match.span(match.lastindex or 0), "AGE", CONTEXTUAL if match[2] else LIKELY, "age_over_89"
        )
