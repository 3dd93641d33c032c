"""Which word sets off which rule. Text is split once, and a rule runs only at its own words."""

import re
from collections.abc import Callable, Iterable

from argus_otel.phi import lexicon
from argus_otel.phi.context import (
    CONTEXTUAL,
    IN_SIGNATURES,
    RECORD_REACH,
    SURE,
    Candidate,
    Context,
    any_within,
)
from argus_otel.phi.prose import addresses, dates, internet, places, spoken
from argus_otel.phi.prose.ids import find_ids
from argus_otel.phi.prose.names import bare, cue_after, cue_before, joined, titles
from argus_otel.phi.prose.numbers import find_numbers
from argus_otel.phi.view import View, Words

Rule = Callable[[View, str, int], list[Candidate]]

_ZIP_OR_DICTATED = re.compile("0(?:0000|[ -]0[ -][0A][ -])")
_NAME, _FIELD = b"\1", b"\2"  # what has taken a character


def _by_word(*triggers: tuple[Iterable[str], Rule]) -> dict[str, tuple[Rule, ...]]:
    rules: dict[str, tuple[Rule, ...]] = {}
    for words, rule in triggers:
        rules |= {word: (*rules.get(word, ()), rule) for word in words}
    return rules


_RULES = _by_word(
    (lexicon.TITLES, titles.titled_name),
    (cue_before.CUES, cue_before.name_after),
    (cue_after.CUES, cue_after.name_before),
    (cue_after.SEXES, cue_after.name_before_age_and_sex),
    (dates.MONTHS, dates.written_date),
    (dates.CONSTRUCTORS, dates.constructed_date),
    (dates.BIRTH_WORDS, dates.loose_birth_date),
    (dates.AGE_WORDS, dates.great_age),
    (addresses.STREET_WORDS, addresses.street),
    (addresses.UNIT_WORDS, addresses.with_unit),
    (addresses.BOX_WORDS, addresses.post_box),
    (addresses.ADDRESS_CUES, addresses.cued_address),
    (spoken.NUMBER_WORDS, spoken.number_in_words),
    (["dot"], spoken.email),
    (internet.URL_WORDS, internet.url),
)
_PLACE_RULES = _by_word(
    (places.FACILITY_HEADS, places.facility),
    (places.PREPOSITIONS, places.place_after),
    (places.PLACE_LABELS, places.labelled_place),
)
PLACE_WORDS = frozenset(_PLACE_RULES)
TRIGGERS = PLACE_WORDS.union(_RULES, joined.PATH_WORDS)
"""With the given names, the words that set off a rule."""


def find_in_prose(view: View, words: Words, fields: list[Candidate]) -> list[Candidate]:
    """`fields` are a structured record's values. One that counts needs no reading as prose."""
    found: list[Candidate] = []
    taken = _taken_by(fields, view) if fields else bytearray(len(view.text))
    if "^" in view.text:
        found += joined.find_with_carets(view, taken)
    given_names = view.said & bare.FIRST_WORDS
    for start, word in words:
        rules = _RULES.get(word, ())
        if word in given_names and not taken[start]:
            rules = (bare.given_name, *rules)
        for rule in rules if rules and taken[start] != _FIELD[0] else ():
            for candidate in rule(view, word, start):
                found.append(candidate)
                if candidate.kind == "NAME" and candidate.weight.alone:
                    taken[candidate.start : candidate.end] = _NAME * (candidate.end - candidate.start)
    found += bare.unlisted_names(view, taken)
    if not joined.PATH_WORDS.isdisjoint(view.said):
        found += joined.find_in_paths(view, words)
    if "0" in view.shape:
        found += find_numbers(view, taken)
        found += find_ids(view, taken)
        if _ZIP_OR_DICTATED.search(view.shape):
            found += addresses.find_zip_codes(view)
            found += spoken.find_spaced_digits(view)
    if "-" in view.text:
        found += spoken.find_spelled_names(view)
    if "@" in view.text:
        found += internet.find_emails(view)
    if ":" in view.text:
        found += internet.find_ipv6(view)
    return found


def find_places(view: View, words: Words, context: Context) -> list[Candidate]:
    """A place counts only beside a patient, so it is read only there."""
    found: list[Candidate] = []
    read_to = 0  # "at Mercy Hospital" is not read again from its "Hospital"
    for start, word in words:
        if word not in _PLACE_RULES or start < read_to or not context.may_count(start):
            continue
        for rule in _PLACE_RULES[word]:
            for place in rule(view, word, start):
                found.append(place)
                if place.weight is CONTEXTUAL and place.rule != "city":
                    read_to = place.end
    return found


def _taken_by(fields: list[Candidate], view: View) -> bytearray:
    """A record's sure fields, and the others within its reach."""
    taken = bytearray(len(view.text))
    sure = sorted(
        [field.start for field in fields if field.weight is SURE and field.kind not in IN_SIGNATURES]
    )
    for field in fields:
        if field.weight is SURE or any_within(sure, field.start, RECORD_REACH):
            taken[field.start : field.end] = _FIELD * (field.end - field.start)
    return taken
