"""Which word sets off which rule. Text is split once, and a rule runs only at its own words."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from argus_otel.phi import lexicon
from argus_otel.phi.context import Candidate
from argus_otel.phi.prose import addresses, bare_names, cued_names, dates, places
from argus_otel.phi.prose.ids import find_ids
from argus_otel.phi.prose.internet import find_internet
from argus_otel.phi.prose.numbers import find_numbers
from argus_otel.phi.view import View

Rule = Callable[[View, str, int], Iterator[Candidate]]

_TRIGGERS: list[tuple[Iterable[str], Rule]] = [
    (lexicon.TITLES, cued_names.titled_name),
    (cued_names.CUES_BEFORE, cued_names.name_after),
    (cued_names.CUES_AFTER, cued_names.name_before),
    (dates.MONTHS, dates.written_date),
    (dates.AGE_WORDS, dates.great_age),
    (places.FACILITY_HEADS, places.facility),
    (places.PREPOSITIONS, places.place_after),
    (places.PLACE_LABELS, places.labelled_place),
    (addresses.STREET_WORDS, addresses.street),
    (addresses.UNIT_WORDS, addresses.with_unit),
    (addresses.BOX_WORDS, addresses.post_box),
    (addresses.ADDRESS_CUES, addresses.cued_address),
]


@cache
def _rules_by_word() -> dict[str, tuple[Rule, ...]]:
    rules: dict[str, tuple[Rule, ...]] = dict.fromkeys(bare_names.first_words(), (bare_names.given_name,))
    for words, rule in _TRIGGERS:
        rules |= {word: (*rules.get(word, ()), rule) for word in words}
    return rules


def find_in_prose(view: View) -> list[Candidate]:
    found: list[Candidate] = []
    named = bytearray(len(view.text))  # marks the names that count already, which need no second reading
    rules = _rules_by_word()
    for word, start in view.words(rules.__contains__):
        for rule in rules[word]:
            if rule is bare_names.given_name and named[start]:
                continue
            for candidate in rule(view, word, start):
                found.append(candidate)
                if candidate.kind == "NAME" and candidate.weight.alone:
                    named[candidate.start : candidate.end] = b"\1" * (candidate.end - candidate.start)
    if " " in view.text:
        found += bare_names.unlisted_names(view, named)
    if "0" in view.shape:
        found += find_numbers(view)
        found += find_ids(view)
        found += addresses.find_zip_codes(view)
    found += find_internet(view)
    return found
