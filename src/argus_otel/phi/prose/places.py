"""Places smaller than a state: facilities, cities and counties."""

import re
from collections.abc import Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.context import CONTEXTUAL, IN_RECORD, Candidate, Evidence, Weight
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.dates import MONTHS
from argus_otel.phi.prose.vocabulary import JARGON, KINDS_OF_CARE, NAMED_THINGS
from argus_otel.phi.view import View

FACILITY_HEADS = terms("""
    hospital hosp clinic center centre ctr infirmary hospice healthcare health medical institute pharmacy
    rehabilitation nursing associates memorial county
""")
PREPOSITIONS = terms(
    "at in from near visited admitted transferred referred presented moved resident our home attended discharged relocated"
)
STATES = (
    "al|ak|az|ar|ca|co|ct|dc|de|fl|ga|hi|id|il|in|ia|ks|ky|la|me|md|ma|mi|mn|ms|mo|mt|ne|nv|nh|nj|nm|ny|nc|nd|oh"
    "|ok|or|pa|pr|ri|sc|sd|tn|tx|ut|vt|va|wa|wv|wi|wy"
)

_LINKS = terms("and & of")
_HEADS = FACILITY_HEADS | terms("""
    general gen med university group system systems network office facility branch campus practice rehab home care
    children's women's city er va
""")
_GENERIC = (_HEADS | KINDS_OF_CARE | JARGON | MONTHS | _LINKS) - terms(
    "memorial general children's university city county"
)
_NEEDS_MORE = terms("health medical nursing rehabilitation memorial")  # as common in prose as in names
_SAINTS = terms("st saint mt mount ft")
_NICKNAMES = terms("nyc ny la sf dc philly manhattan bronx")
_WORD = re.compile(r"(?i:st|mt|ft|med|gen|univ)\.|[A-Za-z][A-Za-z'-]{0,40}+(?![\w(])|&")
_AFTER_PREPOSITION = re.compile(r"(?: (?:to|of))? (?:the |our )?([a-z]+)")
_NOT_PLACES = lexicon.FUNCTION_WORDS | terms("all home least night rest time")
_CARE_BEFORE = re.compile(r"(?:ed|seen|surgery|care|visit|appointment|patient|up|done|stay|,) $")
_HOME_BEFORE = re.compile(r"\b(?:lives?|living|resid(?:es|ing)|born|home) $")
_CITY_WORDS = re.compile(r"([a-z]+)(?:\.?[ -]([a-z]+)(?:[ -]([a-z]+))?)?")
_TO_CITY = re.compile(r", | in | of | ")
_STATE = re.compile(rf",? (?:{STATES})\b(?: \d{{5}}(?:-\d{{4}})?\b)?")
_LOCAL = re.compile(r"(?: downtown)? (?:clinic|office|facility|branch|hospital|area|county|campus)\b")


def facility(view: View, head: str, start: int) -> Iterator[Candidate]:
    """As in "Mercy General Hospital": walk back from its head word to its first."""
    capitalised = view.shape.startswith("Aa", start)
    if view.text[start - 1 : start] != " " or (
        head in _NEEDS_MORE
        and not capitalised
        and not _HEADS.intersection(view.lower[start : start + 24].split()[1:2])
        and "at " not in view.before(start, 24)
    ):
        return
    first = position = start
    words = view.text[max(0, start - 70) : start - 1].split(" ")[-6:]
    for written in reversed(words):
        opened = written.rpartition("\n")[2].lstrip("(\"'*")
        word = opened.lower()
        if not _WORD.fullmatch(opened) or (capitalised and not (opened[0].isupper() or word in _LINKS)):
            break
        position -= len(opened) + 1
        if word not in _LINKS:
            if word in lexicon.FUNCTION_WORDS or (
                word.endswith(("ed", "ing"))
                and word in lexicon.DICTIONARY
                and word not in _HEADS
                and word != "united"
            ):
                break
            first = position
        if opened != written:
            break
    if first == start and not view.lower.startswith(" of ", start + len(head)):
        return
    end, proper, _ = _read_place(view, first)
    if view.lower.endswith(tuple(_NEEDS_MORE), first, end) and view.shape.startswith(" Aa", end):
        return  # "Patient Health Questionnaire"
    if end > start and (
        proper or (view.text[first].isupper() == view.text[start].isupper() and _is_named(view, first, end))
    ):
        yield Candidate(first, _with_city(view, end), "LOCATION", CONTEXTUAL, "facility")


def place_after(view: View, preposition: str, start: int) -> Iterator[Candidate]:
    """As in "seen at Cedars-Sinai", "lives in Ann Arbor"."""
    gap = _AFTER_PREPOSITION.match(view.lower, start + len(preposition))
    if not gap or gap[1] in _NOT_PLACES:
        return
    first = gap.start(1)
    if view.shape[first] == "a" and view.has_capitals_near(start):
        return
    at_home = preposition in ("resident", "moved", "relocated") or bool(
        _HOME_BEFORE.search(view.before(start, 10))
    )
    if end := city_at(view, first):
        weight = CONTEXTUAL if at_home or preposition not in ("in", "near") else IN_RECORD
        yield Candidate(first, with_state(view, end), "LOCATION", weight, "city")
    if preposition in ("in", "near", "our") and not at_home:
        return
    end, proper, headed = _read_place(view, first)
    name = view.lower[first:end]
    if (
        not name
        or name.replace(" ", "_") in lexicon.REGIONS
        or view.lower[end : end + 14].partition(" ")[2].split(" ")[0] in NAMED_THINGS
    ):
        return
    capitalised = view.shape[first] == "A" and "a" in view.shape[start:first]
    of_care = preposition not in ("at", "from") or bool(_CARE_BEFORE.search(view.before(start, 14)))
    if (proper and (of_care or at_home or capitalised)) or (
        (headed or (capitalised and of_care)) and _is_named(view, first, end)
    ):
        weight = (
            IN_RECORD
            if preposition == "from" and not headed
            else CONTEXTUAL
            if of_care or headed
            else Weight(None, "low", Evidence.PATIENT if proper else Evidence.AGE)
        )
        yield Candidate(first, _with_city(view, end), "LOCATION", weight, "place_of_care")


def city_at(view: View, start: int) -> int:
    """The end of the listed city that starts here, or 0."""
    match = _CITY_WORDS.match(view.lower, start)
    if not match:
        return 0
    for size in range(match.lastindex or 0, 0, -1):
        name, end = "_".join(match.groups()[:size]), match.end(size)
        if name in lexicon.CITIES or (name in _NICKNAMES and view.text[start].isupper()):
            following = view.lower[end : end + 16].removeprefix("'s").split()[:1]
            if following and following[0].strip(".,?") in NAMED_THINGS:
                return 0
            if (
                size > 1
                or name not in lexicon.DICTIONARY
                or (
                    view.shape.startswith("Aa", start)
                    and (name not in lexicon.EVERYDAY or with_state(view, end) > end)
                )
            ):
                local = _LOCAL.match(view.lower, end)
                return local.end() if local else end
    return 0


def with_state(view: View, end: int) -> int:
    """Past ", MN" or ", Minnesota", which alone identify nobody but belong to the place before them."""
    if state := _STATE.match(view.lower, end):
        code = state[0].strip(", ")
        shouted = view.text[state.end() - len(code)].isupper() and view.shape[end - 1] == "a"
        if shouted or len(code) > 2 or (state[0][0] == "," and code not in lexicon.FUNCTION_WORDS):
            return state.end()
    if view.text.startswith(", ", end) and (match := _CITY_WORDS.match(view.lower, end + 2)):
        for size in range(match.lastindex or 0, 0, -1):
            if "_".join(match.groups()[:size]) in lexicon.REGIONS:
                return match.end(size)
    return end


def _with_city(view: View, end: int) -> int:
    gap = _TO_CITY.match(view.lower, end)
    return with_state(view, (gap and city_at(view, gap.end())) or end)


def _is_named(view: View, start: int, end: int) -> bool:
    """Whether the words pick out one place, as "Valley Clinic" does and "Pain Clinic" does not."""
    words = view.lower[start:end].split()
    return not _GENERIC.issuperset(words) and (len(words) > 1 or words[0] not in lexicon.EVERYDAY)


def _read_place(view: View, start: int) -> tuple[int, bool, bool]:
    """The end of a place's name, whether it has a word from no dictionary, and whether it has a head word."""
    text, position, end = view.text, start, start
    proper = headed = saint = False
    pending = 0  # words of caseless text that belong to the name only if a head word follows
    capitals = "a" in view.shape[max(0, start - 12) : start + 12] and text[start].isupper()
    for _ in range(8):
        match = _WORD.match(text, position)
        if not match:
            break
        word = match[0].lower().rstrip(".")
        stem = word.removesuffix("'s").rstrip("'")
        if word in _HEADS and (end > start or pending or match[0][0].isupper() or word == "university"):
            if (
                capitals
                and match[0].islower()
                and word not in FACILITY_HEADS
                and word not in ("office", "facility", "med")
            ):
                break
            end, pending = match.end(), 0
            headed |= word in FACILITY_HEADS or word in ("general", "university", "med")
        elif word in _LINKS and position > start and not (headed and word != "of"):
            pending += 1
        elif (
            word in lexicon.FUNCTION_WORDS
            or word in lexicon.TITLES
            or word in MONTHS
            or (stem in JARGON and not pending and end > start)
        ) or (capitals and not match[0][0].isupper()):
            break
        else:
            unusual = saint or (
                stem not in JARGON
                and len(stem) > 2
                and any(part not in lexicon.DICTIONARY for part in stem.split("-"))
            )
            if headed and not (pending and (capitals or unusual)):
                break
            if capitals or (unusual and pending < 2):
                end, pending = match.end(), 0
                proper |= unusual
            else:
                pending += 1
            saint = word in _SAINTS
        if pending > 3 or not text.startswith(" ", match.end()):
            break
        position = match.end() + 1
    return end, proper, headed
