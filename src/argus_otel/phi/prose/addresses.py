"""Street addresses and ZIP codes."""

import re
from collections.abc import Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.context import CONTEXTUAL, HIGH_IN_CASE, IN_RECORD, Candidate, Weight
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import EXAMPLE, belongs_to_organisation
from argus_otel.phi.prose.places import STATES, city_at, with_state
from argus_otel.phi.prose.vocabulary import REGIONS
from argus_otel.phi.view import View

_STREETS = terms("street avenue ave road rd boulevard blvd lane ln parkway pkwy highway hwy terrace")
_ALSO_WORDS = terms("""
    turnpike st dr ct cir pl sq ter trl str drive court circle place square way trail loop alley plaza pike crescent
    hollow ridge crossing cove grove commons meadows
""")
STREET_WORDS = _STREETS | _ALSO_WORDS
UNIT_WORDS = terms("apt apartment suite ste")
BOX_WORDS = terms("box")
ADDRESS_CUES = terms("address lives resides residing living live lived")

_NOT_IN_STREET = lexicon.FUNCTION_WORDS - {"s"} | terms("""
    mg mm cm ml hour hours minute minutes min day days week weeks month months year years lead mile miles head
    chest abdominal contrast times gb tb
""")
_NUMBER_AND_NAME = re.compile(
    r"(?<![\w.,/$:-])(?:\d{1,6} )?\d{1,6}[a-z]? ((?:(?:[a-z][a-z'-]*\.?|\d{1,3}(?:st|nd|rd|th)) ){1,4})$"
)
_NAME_ONLY = re.compile(r"\b(?:on|at|from|near) ((?:[A-Z][a-z]+ ){1,2})$")
_BEFORE_UNIT = re.compile(r"(?<![\w.,/$:-])\d{1,6} (?:[\w'.-]{1,24} ){0,6}[\w'.-]{1,24},?\s[\s>?]{0,6}$")
_BOX = re.compile(r"\b(?:p\.? ?o\.?|post office|(?:psc|unit) \d{1,5},?) box #?\d{1,6}\b")
_AFTER_CUE = re.compile(r"(?:(?: is| at| to| in| on)\b:?|:)\s{1,12}(?=\d{1,6} [a-z0-9])")
_FREE_FORM = re.compile(
    r"\d{1,6}(?: (?:[A-Z][\w'-]{0,24}|\d{1,5}\b|(?:[a-z]{1,9}\.? ){1,2}(?=\d)\d{1,5}\b)){1,7}(?!:)"
)
_REST_OF_LINE = re.compile(r"\d{1,6}(?: [a-z][a-z'-]{0,24}+(?!:)){2,5}(?=,|\r?\n|\s\s|$)")
_GAP = r"(?:,? ?\r?\n[ ,>?]{0,40}|,? {1,2})"
_UNIT_WORD = r"(?:(?:apt|apartment|suite|ste|unit|floor|fl|room|bldg|lot)\.? ?#?|# ?)"
_UNIT = re.compile(
    rf"(?:\.? [ns][ew]\b)?(?:\.?{_GAP}{_UNIT_WORD}(?:[a-z]?-?\d{{1,5}}-?[a-z]?|[a-z])\b){{0,2}}"
)
_PART = re.compile(rf"\.?{_GAP}(?:(\d{{4,5}}(?:-\d{{4}})?\b(?![/.-]\d))|([a-z][a-z'-]{{0,24}}+)(?!:))")
_TO_TOWN = re.compile(r"\.?(?:,| in|(?<=\d)) ")
_TOWN = re.compile(r"A[aA]++(?: A[aA]++){0,2}(?=[,.?\n]|$)")
_ZIP = re.compile(r"00000(?<= 00000)(?:-0000)?(?![\w.]0|\w)")
_FIRST_LINE = re.compile(r"(?<![\w.,/$-])(\d{1,6}(?: [A-Z][A-Za-z.'-]{0,24}){1,4})(?:,? ?\r?\n *|, )$")
_TOWN_AND_STATE = re.compile(
    rf"\b(?:[A-Z][A-Za-z.'-]+ ){{0,2}}[A-Za-z.'-]+"
    rf"(?:, (?i:{STATES}|(?P<named>[a-z]+(?: [a-z]+)?))|(?<=[a-z]) (?!ID)(?:{STATES.upper()})),?$"
)


def street(view: View, word: str, start: int) -> list[Candidate]:
    """As in "12 Elm Street"."""
    end = start + len(word)
    capitalised = view.shape.startswith("Aa", start)
    number = view.shape.find("0", start - 60 if start > 60 else 0, start)
    if number >= 0 and (match := _NUMBER_AND_NAME.search(view.lower, number, start)):
        if _NOT_IN_STREET.isdisjoint(match[1].split()):
            capitalised &= not view.text[match.start(1)].islower()
            if capitalised or word in _STREETS:
                return [_address(view, match.start(), end, HIGH_IN_CASE, "street")]
            if view.text[start].isupper() == view.text[match.start(1)].isupper() and match[0][1].isdigit():
                return [_address(view, match.start(), end, CONTEXTUAL, "street")]
    elif word in _STREETS and capitalised and (match := _NAME_ONLY.search(view.text, start - 40, start)):
        return [_address(view, match.start(1), end, CONTEXTUAL, "street_name")]
    return []


def with_unit(view: View, word: str, start: int) -> list[Candidate]:
    """A street of any language, known by the "Apt. 4" after it."""
    match = _BEFORE_UNIT.search(view.lower, start - 80, start)
    if match and _NOT_IN_STREET.isdisjoint(word for word in match[0].split() if len(word) > 1):
        end = match.start() + len(match[0].rstrip(", >?\r\n"))
        if (unit := _UNIT.match(view.lower, end)) and unit[0]:
            return [_address(view, match.start(), end, HIGH_IN_CASE, "street_with_unit")]
    return []


def post_box(view: View, word: str, start: int) -> list[Candidate]:
    match = _BOX.search(view.lower, start - 14, start + 14)
    return [_address(view, *match.span(), HIGH_IN_CASE, "post_box")] if match else []


def cued_address(view: View, cue: str, start: int) -> list[Candidate]:
    """As in "lives at 12 Via Roma"."""
    found: list[Candidate] = []
    if not (gap := _AFTER_CUE.match(view.lower, start + len(cue))):
        return found
    if cue == "address" and gap[0][0] == ":" and (line := _REST_OF_LINE.match(view.lower, gap.end())):
        found.append(_address(view, *line.span(), HIGH_IN_CASE, "labelled_address"))
    if (match := _FREE_FORM.match(view.text, gap.end())) and "A" in view.shape[match.start() : match.end()]:
        found.append(_address(view, *match.span(), HIGH_IN_CASE, "cued_address"))
    return found


def find_zip_codes(view: View) -> Iterator[Candidate]:
    """As in "Springfield, IL 62704"."""
    for code in _ZIP.finditer(view.shape):
        town = _TOWN_AND_STATE.search(view.text, code.start() - 61, code.start() - 1)
        if town and (not town["named"] or town["named"].lower().replace(" ", "_") in REGIONS):
            start = town.start()
            ends_address = "0" in view.shape[max(0, start - 30) : start]  # the street's rule weighs it
            if ends_address or EXAMPLE.before(view, start) or belongs_to_organisation(view, start):
                weight = IN_RECORD
            else:
                weight = HIGH_IN_CASE if city_at(view, start) else CONTEXTUAL
            yield Candidate(start, code.end(), "ADDRESS", weight, "town_and_zip")
            if ends_address and (line := _FIRST_LINE.search(view.text, start - 60, start)):
                yield _address(view, *line.span(1), HIGH_IN_CASE, "street_before_town")


def _address(view: View, start: int, end: int, weight: Weight, rule: str) -> Candidate:
    """The address with its unit, town, state and postcode."""
    if unit := _UNIT.match(view.lower, end):
        end = unit.end()
    if (last := _last_line_end(view, end)) > end:
        end = with_state(view, last)
    elif gap := _TO_TOWN.match(view.lower, end):
        town = _TOWN.match(view.shape, gap.end())
        end = with_state(view, city_at(view, gap.end()) or (town.end() if town else end))
    if belongs_to_organisation(view, start) or EXAMPLE.before(view, start):
        weight = IN_RECORD
    return Candidate(start, end, "ADDRESS", weight, rule)


def _last_line_end(view: View, end: int) -> int:
    """Words after a street belong to the address when a postcode, state or country closes them."""
    position, previous = end, ""
    capitals = "Aa" in view.shape[max(0, end - 24) : end]
    for _ in range(8):
        part = _PART.match(view.lower, position)
        if not part:
            break
        if part[1]:
            return part.end() if previous not in ("", "mrn", "id") else end
        is_state = len(part[2]) == 2 and view.shape[part.start(2) : part.end()] == "AA"
        if not is_state and (
            part[2] in lexicon.FUNCTION_WORDS
            or (capitals and view.text[part.start(2)].islower() and part[2] != "zip")
        ):
            break
        position = part.end()
        if part[2] in REGIONS or f"{previous}_{part[2]}" in REGIONS:
            end = position
        previous = part[2]
    return end
