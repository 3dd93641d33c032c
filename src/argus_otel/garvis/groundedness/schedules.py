"""A frequency that the sources do not give for its drug: "apixaban once daily" for "apixaban 5 mg BID"."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from argus_otel.garvis.groundedness.frequencies import find_frequencies
from argus_otel.garvis.groundedness.regimens import MAX_REGIMENS, Regimen, find_regimens
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import encode, listed, number_code

_CUES = set(listed("frequency_cues"))
_DOSES = encode("mg mcg units")
_COUNT_OR_DRUG = "+" + encode("times x every q ml meq")
_MAX_VALUES = 200  # a statement's values are gone through once for each of its frequencies


def check_frequencies(
    statements: Sequence[Statement], evidence: Evidence
) -> Iterator[tuple[Statement, str, bool]]:
    """Each frequency that the sources speak to, as written, and whether it is right.

    Its numbers leave the statement's values: the 12 of "every 12 hours" needs no source but "BID".
    """
    if not _may_have_one(statements, evidence):
        return
    for statement, start, end, said in _regimens_of(statements):
        if len(statement.values) > _MAX_VALUES:
            continue
        given = _given_for(said, evidence.regimens)
        total = _daily_total(said, given, statement.values)
        alike = [other for other in given if not (said.dose and other.dose) or other.dose == said.dose]
        is_right = bool(total) or any(_agree(said, other) for other in alike) or _is_both(said, alike)
        is_advice = not (statement.worded or statement.is_argument or said.dose)
        if is_right or (alike and not is_advice and not said.is_denied):
            statement.values = [
                value for value in statement.values if value is not total and not start <= value.start < end
            ]
            yield statement, statement.text[start:end], is_right


def _may_have_one(statements: Sequence[Statement], evidence: Evidence) -> bool:
    """Most answers have no frequency, or one like "open daily", with no count and no drug in sight."""
    coded = "".join([statement.coded for statement in statements])
    if not (cues := [cue for cue in _CUES if cue in coded]):
        return False
    cued = [item for item in statements for cue in cues if cue in item.coded]
    if not any(map(coded.__contains__, _DOSES)) and not (
        cued[0].worded and _DOSES[0] in evidence.words.coded
    ):
        # "Once" has no code of its own.
        cued = [
            item for item in cued if "once" in item.text or any(map(item.coded.__contains__, _COUNT_OR_DRUG))
        ]
    return any(next(find_frequencies(text), None) for text in {item.text for item in cued})


def _regimens_of(statements: Sequence[Statement]) -> Iterator[tuple[Statement, int, int, Regimen]]:
    """Read from the statements joined, since a drug and its frequency may be two fields or two bullets."""
    leads = [
        (" ; " if before.topic == item.topic else " } ") + (f"{item.field[-40:]}: " if item.field else "")
        for before, item in pairwise([statements[0], *statements])
    ]
    parts = [part for lead, item in zip(leads, statements, strict=True) for part in (lead, item.text)]
    starts = list(accumulate(map(len, parts)))[::2]
    for regimen in find_regimens("".join(parts)):
        at = bisect(starts, regimen.frequency.start) - 1
        start, end = regimen.frequency.start - starts[at], regimen.frequency.end - starts[at]
        if 0 <= start < end <= len(statements[at].text):  # else it is in the name of a field
            yield statements[at], start, end, regimen


def _given_for(said: Regimen, regimens: list[Regimen]) -> list[Regimen]:
    """Those of its likeliest subject that has any. What is no drug needs a count, and the same main word."""
    for subject in said.subjects if len(regimens) <= MAX_REGIMENS else ():
        found = [other for other in regimens if subject in other.subjects]
        if found and (said.is_drug or any(other.is_drug for other in found)):
            return found
        if not said.frequency.is_bare and any(other.subjects[0] == subject for other in found):
            return found
    return []


def _agree(said: Regimen, given: Regimen) -> bool:
    ours, theirs = said.frequency, given.frequency
    if ours.is_bare and not said.dose and ours.hours == (24,):  # what is taken twice a day is taken daily
        return min(theirs.hours) <= 24
    return ours.agrees_with(theirs)


def _is_both(said: Regimen, given: list[Regimen]) -> bool:
    """Twice a day, for a dose in the morning and one at night."""
    return said.frequency.hours == (12,) and {True, False} <= {other.frequency.at_night for other in given}


def _daily_total(said: Regimen, given: list[Regimen], values: Sequence[Value]) -> Value | None:
    """The 1000 of "1000 mg a day", for "500 mg BID"."""
    if said.frequency.is_bare and said.frequency.hours == (24,):
        for value in values:
            if value.number and said.dose.startswith(number_code(value.needs[0])):
                for other in given:
                    each = value.number * other.frequency.hours[0] / 24
                    if each < value.number and other.dose == number_code(f"{each:g}") + said.dose[-1]:
                        return value
    return None
