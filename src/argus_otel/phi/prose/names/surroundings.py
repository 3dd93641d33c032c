"""What the words around a name say about it."""

import re

from argus_otel.phi import lexicon
from argus_otel.phi.context import CONTEXTUAL, LIKELY, SURE, Candidate, Weight
from argus_otel.phi.labels import PROVIDER_ROLES
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.names.reader import Name
from argus_otel.phi.prose.names.words import describe
from argus_otel.phi.prose.vocabulary import CITIES, EPONYMS, JARGON, NAMED_THINGS, REGIONS
from argus_otel.phi.view import View

_CREDENTIAL = re.compile(r",? (?:m\.?d|d\.o|rn|np|pa-c|ph\.?d|dds|fnp|aprn|lcsw|pharmd|dpt)\b|, do\b(?! \w)")
_PROVIDER_WORDS = PROVIDER_ROLES | terms("by dr insurance insurer payer payor carrier through")
_ENDS_PHRASE = re.compile(
    r" ?[,;()?&|<\n.'\"]|$|\s\s| [\d-]"
    r"| (?:is|was|has|had|who|from|with|at|on|and|in|for|to|will|seen|came|dob|mrn|age|[a-z]+ed|[a-z]+[^sui]s)\b"
)
_CARED_FOR = re.compile(
    r"\.?,? (?:who )?(?:was |last )?"
    r"(?:seen (?:at|by)|admitted (?:to|on|for|with)|(?:treated|evaluated|operated) (?:at|for|on)|discharged)\b"
)
_NEXT_WORDS = re.compile(r"(?:'s?)?[ -]([a-z]+)(?: ([a-z]+))?")
_PAIR = re.compile(r"([a-z]++):?[ -]([a-z]++)")
_JUST_BEFORE = re.compile(r"[a-z][^a-z0-9]*$")
_PLACE_WORDS = terms(
    "st saint san santa los las mount mt fort lake port puerto costa the von new north south"
)
# "John Smith's test" is his own; "John Smith syndrome" is not.
_NEVER_A_PATIENTS = terms(
    "act award disease drain foundation institute law murmur prize pupil sign syndrome tear university"
)
_SURNAME_BEFORE = re.compile(r"(?<![\w'-])([A-Za-z][A-Za-z'-]{1,30})(?:, ?|\^)$")


def ends_phrase(view: View, name: Name) -> bool:
    """Punctuation or a verb follows, and not a noun that the name describes."""
    return bool(_ENDS_PHRASE.match(view.lower, name.end))


def is_cared_for(view: View, name: Name) -> bool:
    return bool(_CARED_FOR.match(view.lower, name.end))


def unless_provider(view: View, name: Name, weight: Weight) -> Weight:
    if weight.alone and weight is not LIKELY:
        before = view.words_before(name.start, 16)
        by_provider = (
            before and before[-1] in _PROVIDER_WORDS and _JUST_BEFORE.search(view.before(name.start, 5))
        )
        if by_provider or _CREDENTIAL.match(view.lower, name.end):
            return LIKELY
    return weight


def is_part_of_more(view: View, start: int) -> bool:
    """As in "St. John", "Charcot-Marie" and "/home/anna"."""
    before = view.before(start, 8)
    if before.endswith(" "):
        return before[:-1].rstrip(".").rpartition(" ")[2] in _PLACE_WORDS
    return before.endswith(("/", ".", "@", "-", "_")) and len(before) > 1 and not before[-2].isspace()


def names_a_thing(view: View, name: Name) -> bool:
    """As in "Lou Gehrig's disease", "Beck Depression Inventory" and "Sierra Leone"."""
    things = NAMED_THINGS
    if len(name.words) > 1:
        first, last = name.words[0], name.words[-1]
        phrase = view.lower[name.start : name.end].replace(" ", "_")
        if phrase in REGIONS or (not first.common and phrase in CITIES):
            return True
        if last.names_thing:
            return True
        if name.is_listed and (last.common or last.initial or view.text.startswith("'", name.end)):
            things = _NEVER_A_PATIENTS
    following = _NEXT_WORDS.match(view.lower, name.end)
    if not following:
        return False
    if following[1] in things:
        return True
    return following[2] in things and (view.shape.startswith(" Aa", name.end) or following[1] == "like")


def is_eponym(view: View, start: int) -> bool:
    """As "Child Pugh" is. A person may be called so, and is then known by a label, a title or an age."""
    pair = _PAIR.match(view.lower, start)
    return bool(pair and f"{pair[1]}_{pair[2]}" in EPONYMS)


def with_surname_first(view: View, given: Name, weight: Weight) -> list[Candidate]:
    """As in "OKAFOR, ADA". With no space, the comma may divide two columns, so it stays."""
    last = given.words[-1]
    if len(given.words) > 1 and not last.initial and not last.given:
        return []
    window = max(0, given.start - 34)
    window = max(window, view.text.rfind(" ", window, max(0, given.start - 1)))
    if not (match := _SURNAME_BEFORE.search(view.text, window, given.start)):
        return []
    written, sure = match[1], weight is SURE
    text = written.lower()
    if (
        text in JARGON
        or text in lexicon.FUNCTION_WORDS
        or not ((surname := describe(written)).surname or sure)
    ):
        return []
    same_case = written.isupper() or written.islower() == view.text[given.start].islower()
    known_by_capital = not written.islower() and (surname.common or (surname.surname and sure))
    if same_case and (surname.distinct or known_by_capital):
        weight = weight if surname.common or written.isupper() or sure else CONTEXTUAL
        spans = (
            [(match.start(), given.end)]
            if match[0].endswith(" ")
            else [match.span(1), (given.start, given.end)]
        )
        return [Candidate(start, end, "NAME", weight, "surname_first") for start, end in spans]
    return []
