"""Which word sets off which rule. Text is split once, and a rule runs only at its own words."""

from collections.abc import Callable, Iterable, Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.context import CUES, SURE, Candidate, Context
from argus_otel.phi.prose import addresses, answers, bare_names, cued_names, dates, places
from argus_otel.phi.prose.ids import find_ids
from argus_otel.phi.prose.internet import find_internet
from argus_otel.phi.prose.numbers import find_numbers
from argus_otel.phi.view import View

Rule = Callable[[View, str, int], Iterator[Candidate]]


def _by_word(*triggers: tuple[Iterable[str], Rule]) -> dict[str, tuple[Rule, ...]]:
    rules: dict[str, tuple[Rule, ...]] = {}
    for words, rule in triggers:
        rules |= {word: (*rules.get(word, ()), rule) for word in words}
    return rules


_RULES = _by_word(
    (lexicon.TITLES, cued_names.titled_name),
    (cued_names.CUES_BEFORE, cued_names.name_after),
    (cued_names.CUES_AFTER, cued_names.name_before),
    (dates.MONTHS, dates.written_date),
    (dates.AGE_WORDS, dates.great_age),
    (addresses.STREET_WORDS, addresses.street),
    (addresses.UNIT_WORDS, addresses.with_unit),
    (addresses.BOX_WORDS, addresses.post_box),
    (addresses.ADDRESS_CUES, addresses.cued_address),
)
_PLACE_RULES = _by_word(
    (places.FACILITY_HEADS, places.facility),
    (places.PREPOSITIONS, places.place_after),
    (places.PLACE_LABELS, places.labelled_place),
)
_TRIGGERS = bare_names.FIRST_WORDS.union(_RULES)
PLACE_WORDS = frozenset(_PLACE_RULES)
TELLING_WORDS = _TRIGGERS | PLACE_WORDS | CUES | answers.ASKED_WORDS | {"please"}
"""The words that set off a rule or speak of a patient."""


def find_in_prose(view: View, words: list[str], fields: list[Candidate]) -> list[Candidate]:
    """`fields` are a structured record's values. One that is sure needs no reading as a bare name or an id."""
    found: list[Candidate] = []
    sure = bytearray(len(view.text))
    for field in fields:
        if field.weight is SURE:
            sure[field.start : field.end] = b"\1" * (field.end - field.start)
    named = sure.copy()  # with the names that count already
    for word, start in zip(*view.located(words, _TRIGGERS), strict=True) if words else ():
        rules = _RULES.get(word, ())
        if word in bare_names.FIRST_WORDS and not named[start]:
            rules = (bare_names.given_name, *rules)
        for rule in rules:
            for candidate in rule(view, word, start):
                found.append(candidate)
                if candidate.kind == "NAME" and candidate.weight.alone:
                    named[candidate.start : candidate.end] = b"\1" * (candidate.end - candidate.start)
    if " " in view.text:
        found += bare_names.unlisted_names(view, named)
    if "0" in view.shape:
        found += find_numbers(view)
        found += find_ids(view, sure)
        if "00000" in view.shape:
            found += addresses.find_zip_codes(view)
        if "(0000," in view.shape:
            found += dates.find_constructed(view)
    found += find_internet(view)
    return found


def find_places(view: View, words: list[str], context: Context) -> list[Candidate]:
    """A place counts only beside a patient, so it is read only there."""
    found: list[Candidate] = []
    for word, start in zip(*view.located(words, PLACE_WORDS), strict=True):
        if context.may_count(start):
            for rule in _PLACE_RULES[word]:
                found += rule(view, word, start)
    return found
