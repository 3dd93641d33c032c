"""Names with no cue: a listed given name starts them, or no dictionary holds their words."""

import re

from argus_otel.phi import lexicon
from argus_otel.phi.context import (
    CONTEXTUAL,
    HIGH_IN_CASE,
    IN_RECORD,
    LIKELY,
    PERSONAL,
    SURE,
    Candidate,
    Evidence,
    Weight,
)
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import EXAMPLE, is_insurer
from argus_otel.phi.prose.names.reader import Name, read_name
from argus_otel.phi.prose.names.surroundings import (
    ends_phrase,
    is_cared_for,
    is_eponym,
    is_part_of_more,
    names_a_thing,
    unless_provider,
    with_surname_first,
)
from argus_otel.phi.prose.names.words import describe
from argus_otel.phi.prose.vocabulary import (
    COMMON,
    EVERYDAY,
    GIVEN_NAMES,
    INSURERS,
    INSURERS_TOO,
    JARGON,
    REGIONS,
)
from argus_otel.phi.view import View

# The lists of given names hold "See" and "Many" too. Of such words, only those that people go by start a name.
_WORDS_THAT_ARE_NAMES = terms("ada ana art chase faith hope joy may pat rob sue will")
FIRST_WORDS = _WORDS_THAT_ARE_NAMES | GIVEN_NAMES.difference(
    EVERYDAY - COMMON, lexicon.FUNCTION_WORDS, JARGON
)
_OPENS_INSURER = frozenset(insurer.partition("_")[0] for insurer in INSURERS | INSURERS_TOO)
_LOGIN = re.compile(r"[._]([a-z]{3,20})(?![a-z(])")
_BEFORE_PLACE = (" in ", " at ", " from ", " near ", " of ", ", ")
_UNITS = terms("kelvin newton pascal tesla henry curie dalton")
_BEFORE_UNIT = (" in ", " per ", "degrees ", "(")
_BEFORE_TITLE = re.compile(
    r"""(?:(?:poem|song|book|novel|film|movie|album|game) (?:named|called)|titled) ['"]?$"""
)
_BEFORE_EPONYM = (" a ", " an ", "positive ", "negative ")  # "an Austin Flint rumble"
_CAPITALISED_PAIR = re.compile(r"A(?<![aA0_'-]A)(?:a|'Aa)[aA'-]{0,30}+(?= (?:A|aaa? (?:A|aaa? A)))")
_SET_OFF = re.compile(r", (?=([a-z'-]{3,30}+) (?:[a-z]\.|[a-z'-]{3,30}+(?:,| \()))")


def given_name(view: View, word: str, start: int) -> list[Candidate]:
    found: list[Candidate] = []
    end = start + len(word)
    login = view.text[end : end + 1] in "._" and _LOGIN.match(view.lower, end)  # "john.smith"
    if login and _is_login(view, word, login):
        found.append(Candidate(start, login.end(), "NAME", LIKELY, "login_name"))
    lower_case = view.shape[start] == "a"
    if (lower_case and _is_plain_word(view, word, start)) or is_part_of_more(view, start):
        return found
    name = read_name(view, start)
    if not name or names_a_thing(view, name) or (word in _OPENS_INSURER and is_insurer(view, start)):
        return found
    if is_eponym(view, start) and not is_cared_for(view, name):  # Mallory Weiss may yet be a person
        return [*found, Candidate(start, name.end, "NAME", CONTEXTUAL, "eponym")]
    first = name.words[0]
    after_comma = view.lower.endswith((", ", ",", "^"), 0, start) and word not in REGIONS
    if after_comma and (first.common or (first.distinct and not lower_case)):
        found += with_surname_first(view, name, unless_provider(view, name, PERSONAL))
    if weight := (len(name.words) > 1 and _weigh_full_name(view, name)) or _weigh_given_name(
        view, name, word
    ):
        if EXAMPLE.before(view, start) or view.lower.endswith(_BEFORE_EPONYM, 0, start):
            weight = IN_RECORD
        found.append(Candidate(start, name.end, "NAME", unless_provider(view, name, weight), "given_name"))
    return found


def _is_login(view: View, word: str, login: re.Match[str]) -> bool:
    """Code is written so too, so rarer names need an underscore, and capitals or a listed surname."""
    first, last = describe(word), describe(login[1])
    if not (first.distinct and last.distinct):
        return False
    if first.common and last.common:
        return True
    capitalised = view.shape.startswith("a_Aa", login.start() - 1)
    return capitalised or (login[0][0] == "_" and last.surname and min(len(word), len(login[1])) > 3)


def _is_plain_word(view: View, word: str, start: int) -> bool:
    if word in COMMON:
        return word in EVERYDAY and view.has_capitals_near(start)
    return len(word) < 4 or word in EVERYDAY or describe(word).in_dictionary


def _weigh_full_name(view: View, name: Name) -> Weight | None:
    if name.is_listed:
        if is_cared_for(view, name):
            return SURE
        only_words = name.words[0].everyday and all([word.everyday for word in name.words])
        return PERSONAL if ends_phrase(view, name) and not only_words else LIKELY
    if name.words[0].distinct and name.words[-1].distinct:
        return LIKELY if name.capitalised else CONTEXTUAL
    return None


def _weigh_given_name(view: View, name: Name, word: str) -> Weight | None:
    first = name.words[0]
    if not first.distinct or first.place_or_thing:
        return None
    if not name.capitalised:
        return CONTEXTUAL if first.common and not first.short else None
    city = first.city and (not first.common or view.lower.endswith(_BEFORE_PLACE, 0, name.start))
    quoted = view.text.endswith(("'", '"'), 0, name.start)  # a string in code
    unit = word in _UNITS and view.lower.endswith(_BEFORE_UNIT, 0, name.start)
    if first.ordinary or first.short or city or quoted or unit:
        return IN_RECORD
    return LIKELY if first.common else CONTEXTUAL


def unlisted_names(view: View, taken: bytearray) -> list[Candidate]:
    """Two words that no dictionary holds, capitalised or set off by commas. What `taken` marks is skipped."""
    found, lower = [], view.lower
    firsts = dict(map(re.Match.span, _CAPITALISED_PAIR.finditer(view.shape))) if " A" in view.shape else {}
    for comma in _SET_OFF.finditer(lower) if "," in lower else ():
        firsts[comma.end()] = comma.end(1)
    for start, end in firsts.items():
        if taken[start] or lower[start:end] in EVERYDAY:
            continue
        word = describe(view.text[start:end])
        if word.in_dictionary or (word.ordinary and not word.particle) or is_part_of_more(view, start):
            continue
        name = read_name(view, start)
        if not name or len(name.words) < 2 or name.words[0].ordinary:
            continue
        last = name.words[-1]
        ends_as_name = last.distinct or last.initial or last.common
        if ends_as_name and not (
            names_a_thing(view, name) or is_insurer(view, start) or is_eponym(view, start)
        ):
            weight = unless_provider(view, name, _weigh_unlisted(view, name))
            found.append(Candidate(start, name.end, "NAME", weight, "unlisted_name"))
    return found


def _weigh_unlisted(view: View, name: Name) -> Weight:
    first, second, last = name.words[0], name.words[1], name.words[-1]
    closed = ends_phrase(view, name)
    if _BEFORE_TITLE.search(view.lower, name.start - 16, name.start):
        return CONTEXTUAL
    if name.capitalised and last.initial:
        if view.text.startswith(".", name.end):
            return HIGH_IN_CASE
    elif name.capitalised and (
        second.initial or (last.distinct and (last.surname or first.listed or closed))
    ):
        return SURE if is_cared_for(view, name) else LIKELY
    if not closed:
        return IN_RECORD
    return Weight(None, "low", Evidence.PATIENT if name.capitalised and not last.initial else Evidence.AGE)
