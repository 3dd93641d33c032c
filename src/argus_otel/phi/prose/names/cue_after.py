"""Names that the words after them point out: an age, a date of birth, a credential. They need be in no list."""

import re
from collections.abc import Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.context import (
    AGE_PHRASE,
    HIGH_IN_CASE,
    LIKELY,
    PERSONAL,
    SURE,
    Candidate,
)
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.names.cue_before import PATIENTS
from argus_otel.phi.prose.names.reader import (
    NOT_IN_LOWER_CASE,
    Name,
    read_name,
)
from argus_otel.phi.prose.names.surroundings import (
    unless_provider,
    with_surname_first,
)
from argus_otel.phi.view import View

_ID_CUES, _CREDENTIALS = terms("dob mrn"), terms("md rn np phd")
CUES = terms("old yo y yom yof") | _ID_CUES | _CREDENTIALS
SEXES = terms("m f")

_AGE_GAP = re.compile(
    r"(?:, |: | , | is | was | who is | - | )\(?(?:an? |)(?:(?:very |)(?:pleasant|healthy) |)"
    r"\d{1,3} ?-? ?(?:[a-z]{1,6}[ -]{1,2})?$"
)
_PLAIN_GAP = re.compile(r"(?:,? |,? ?\(| [|-] |\s{2,8})(?:with )?$")
_BEFORE_SEX = re.compile(r"(?:, | \(| is an? | )\d\d ?$")
_AFTER_SEX = re.compile(r"[,;)]| (?:with|w/|s/p|h/o|p/w|hx|pmh|admitted|here)")
_WORD_START = re.compile(r"[a-z](?<![\w'-].)[a-z]*+")
_NOT_LAST_IN_NAME = (lexicon.FUNCTION_WORDS - terms("may will s")) | PATIENTS


def name_before(view: View, cue: str, start: int) -> list[Candidate]:
    """As in "Ada Okafor is a 54-year-old", "Ada Okafor (DOB" and "Ada Okafor, MD"."""
    before = view.before(start, 44)
    weight = SURE if cue in _ID_CUES else LIKELY if cue in _CREDENTIALS else HIGH_IN_CASE
    after_number = "0" in view.shape[max(0, start - 12) : start]
    gap = _AGE_GAP.search(before) if after_number else None
    if not gap and weight is not HIGH_IN_CASE:
        gap = _PLAIN_GAP.search(before, max(0, len(before) - 13))
    if not gap or before[: gap.start()].rpartition(" ")[2] in _NOT_LAST_IN_NAME:
        return []
    end = start - len(gap[0])
    if weight is HIGH_IN_CASE and not AGE_PHRASE.search(view.lower, end, start + 12):
        return []
    for name in _names_ending_at(view, end):
        first, introduced = name.words[0], " is " in gap[0]
        if (
            name.is_listed
            or (first.distinct and len(name.words) > 1)
            or (introduced and (first.distinct or first.given))
        ):
            candidate = Candidate(
                name.start, name.end, "NAME", unless_provider(view, name, weight), f"before_{cue}"
            )
            return [candidate, *with_surname_first(view, name, weight)]
    return []


def name_before_age_and_sex(view: View, sex: str, start: int) -> list[Candidate]:
    """As a ward's list has it: "Okafor, 69M". Money and temperatures are written so too."""
    if not (view.shape.startswith("A", start) and (gap := _BEFORE_SEX.search(view.lower, start - 10, start))):
        return []
    for name in _names_ending_at(view, gap.start()):
        first, last = name.words[0], name.words[-1]
        set_off = gap[0][0] == "," and _AFTER_SEX.match(view.lower, start + 1)
        is_rare = name.capitalised and first.distinct and (set_off or (last is not first and last.surname))
        if name.is_listed or (is_rare and not view.lower.startswith("foley", name.start)):  # "Foley, 16F"
            return [Candidate(name.start, name.end, "NAME", PERSONAL, "before_age_and_sex")]
    return []


def _names_ending_at(view: View, end: int) -> Iterator[Name]:
    """The longest first."""
    if view.text[max(0, end - 24) : end].rpartition(" ")[2] in NOT_IN_LOWER_CASE:
        return
    line = view.before(end, 50).rpartition("\n")[2]
    for word in list(_WORD_START.finditer(view.lower, end - len(line), end))[-4:]:
        if (name := read_name(view, word.start())) and name.end >= end - 1:
            yield name
