"""Places smaller than a state: facilities, cities and counties."""

import re

from argus_otel.phi import lexicon
from argus_otel.phi.context import CONTEXTUAL, IN_RECORD, Candidate, Evidence, Weight
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import is_insurer
from argus_otel.phi.prose.dates import MONTHS
from argus_otel.phi.prose.names.words import describe
from argus_otel.phi.prose.vocabulary import (
    CITIES,
    EVERYDAY,
    JARGON,
    KINDS_OF_CARE,
    NAMED_THINGS,
    OPENS_PLACE,
    REGIONS,
)
from argus_otel.phi.view import View

FACILITY_HEADS = terms("""
    hospital hosp clinic center centre ctr infirmary hospice healthcare health medical institute pharmacy
    rehabilitation nursing associates memorial county
""")
PREPOSITIONS = terms("""
    at in from near our home resident visited admitted transferred referred presented moved attended discharged
    relocated
""")
PLACE_LABELS = terms("city town county birthplace hometown facility employer")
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
_NEEDS_MORE = ("health", "medical", "nursing", "rehabilitation", "memorial")  # as common in prose as in names
_SELLS_COVER = (" Insurance", " Plan ", " Plan.", " Plan,")
_SAINTS = terms("st saint mt mount ft")
_NICKNAMES = terms("nyc ny la sf dc philly manhattan bronx")
_WORD = re.compile(r"(?i:st|mt|ft|med|gen|univ)\.|[A-Za-z][A-Za-z'-]{0,40}+(?![\w(])|&")
_AFTER_PREPOSITION = re.compile(r"(?: (?:to|of))? (?:the |our )?([a-z]+)")
_NOT_PLACES = lexicon.FUNCTION_WORDS | terms("all home least night rest time tel ph phone")
_CARE_BEFORE = (
    "ed ",
    "seen ",
    "surgery ",
    "care ",
    "visit ",
    "appointment ",
    "patient ",
    "up ",
    "done ",
    "stay ",
    ", ",
)
_HOME_BEFORE = ("live ", "lives ", "living ", "resides ", "residing ", "born ", "home ")
_ENDS_PLACE = lexicon.FUNCTION_WORDS | lexicon.TITLES | MONTHS
_NEXT_WORD = re.compile(r"(?:'s)? ([a-z]+)")
_CITY_WORDS = re.compile(r"([a-z]+)(?:\.?[ -]([a-z]+)(?:[ -]([a-z]+))?)?")
_LABELLED = re.compile(
    r"\*{0,2}:\*{0,2}[ \t]{1,12}([A-Za-z]{3,24}+(?: [A-Z][A-Za-z]{1,24}+(?!:)){0,3})(?![\w:=(\[])"
)
_TO_CITY = re.compile(r", | in | of | ")
_STATE = re.compile(rf",? (?:{STATES})\b(?: \d{{5}}(?:-\d{{4}})?\b)?")
_LOCAL = re.compile(r"(?: downtown)? (?:clinic|office|facility|branch|hospital|area|county|campus)\b")


def facility(view: View, head: str, start: int) -> list[Candidate]:
    """As in "Mercy General Hospital", found from its head word."""
    capitalised = view.shape.startswith("Aa", start)
    if view.text[start - 1 : start] != " " or (
        head in _NEEDS_MORE and not capitalised and not _in_name(view, start)
    ):
        return []
    first = _first_word(view, start, capitalised)
    if first == start and not view.lower.startswith(" of ", start + len(head)):
        return []
    end, proper, _ = _read_place(view, first)
    if view.text.startswith(_SELLS_COVER, end) or is_insurer(view, first):
        return []
    if view.lower.endswith(_NEEDS_MORE, first, end) and view.shape.startswith(" Aa", end):
        return []  # "Patient Health Questionnaire"
    if end > start and (proper or (view.shape[first] == view.shape[start] and _is_named(view, first, end))):
        return [Candidate(first, _with_city(view, end), "LOCATION", CONTEXTUAL, "facility")]
    return []


def _in_name(view: View, start: int) -> bool:
    """The "medical" of "medical center" or "at boston medical", and not of "past medical history"."""
    return not _HEADS.isdisjoint(view.lower[start : start + 24].split()[1:2]) or " at " in view.before(
        start, 24
    )


def _first_word(view: View, head: int, capitalised: bool) -> int:
    first = position = head
    for written in reversed(view.text[max(0, head - 70) : head - 1].split(" ")[-6:]):
        opened = written.rpartition("\n")[2].lstrip("(\"'*")
        word = opened.lower()
        if not _WORD.fullmatch(opened) or (capitalised and not (opened[0].isupper() or word in _LINKS)):
            break
        position -= len(opened) + 1
        if word not in _LINKS:
            if word in lexicon.FUNCTION_WORDS or _is_verb(word):
                break
            first = position
        if opened != written:
            break
    return first


def _is_verb(word: str) -> bool:
    return (
        word.endswith(("ed", "ing"))
        and word not in _HEADS
        and word != "united"
        and describe(word).in_dictionary
    )


def place_after(view: View, preposition: str, start: int) -> list[Candidate]:
    """As in "seen at Cedars-Sinai" and "lives in Ann Arbor"."""
    found: list[Candidate] = []
    gap = _AFTER_PREPOSITION.match(view.lower, start + len(preposition))
    if not gap or gap[1] in _NOT_PLACES:
        return found
    first = gap.start(1)
    if view.shape[first] == "a" and view.has_capitals_near(start):
        return found
    at_home = preposition in ("resident", "moved", "relocated") or view.lower.endswith(_HOME_BEFORE, 0, start)
    passing = preposition in ("in", "near") and not at_home  # where a vignette's traveller has been
    if end := city_at(view, first):
        weight = IN_RECORD if passing else CONTEXTUAL
        found.append(Candidate(first, with_state(view, end), "LOCATION", weight, "city"))
    if passing or preposition == "our":
        return found
    end, proper, headed = _read_place(view, first)
    if end == first or view.lower[first:end].replace(" ", "_") in REGIONS or _describes_a_thing(view, end):
        return found
    capitalised = view.shape[first] == "A" and "a" in view.shape[start:first]
    of_care = preposition not in ("at", "from") or view.lower.endswith(_CARE_BEFORE, 0, start)
    by_its_words = proper and (of_care or at_home or capitalised)
    if by_its_words or ((headed or (capitalised and of_care)) and _is_named(view, first, end)):
        if is_insurer(view, first):
            return found
        if preposition == "from" and not headed:
            weight = IN_RECORD
        elif of_care or headed:
            weight = CONTEXTUAL
        else:
            weight = Weight(None, "low", Evidence.PATIENT if proper else Evidence.AGE)
        found.append(Candidate(first, _with_city(view, end), "LOCATION", weight, "place_of_care"))
    return found


def labelled_place(view: View, label: str, start: int) -> list[Candidate]:
    """As in "City: Tillamook"."""
    value = _LABELLED.match(view.text, start + len(label))
    if not value or value[1].lower() in EVERYDAY or value[1].lower() in _GENERIC:
        return []
    return [
        Candidate(value.start(1), with_state(view, value.end(1)), "LOCATION", CONTEXTUAL, "labelled_place")
    ]


def city_at(view: View, start: int) -> int:
    """The end of the listed city that starts here, or 0."""
    for name, end in _phrases(view, start):
        if name in CITIES or (name in _NICKNAMES and view.text[start].isupper()):
            if _describes_a_thing(view, end):
                return 0
            by_capital = view.shape.startswith("Aa", start) and (
                name not in EVERYDAY or with_state(view, end) > end
            )
            if by_capital or not describe(name).in_dictionary:
                local = _LOCAL.match(view.lower, end)
                return local.end() if local else end
    return 0


def _phrases(view: View, start: int) -> list[tuple[str, int]]:
    """The three, two and one words here as the lists write them, each with its end."""
    if not (match := _CITY_WORDS.match(view.lower, start)):
        return []
    one, two, three = match.groups()
    if one not in OPENS_PLACE:
        return [(one, match.end(1))]
    phrases = [(f"{one}_{two}_{three}", match.end(3)), (f"{one}_{two}", match.end(2)), (one, match.end(1))]
    return phrases[0 if three else 1 if two else 2 :]


def _describes_a_thing(view: View, end: int) -> bool:
    """As in "Framingham score"."""
    following = _NEXT_WORD.match(view.lower, end)
    return following is not None and following[1] in NAMED_THINGS


def with_state(view: View, end: int) -> int:
    """Past ", MN" or ", Minnesota", which alone identify nobody but belong to the place before them."""
    if state := _STATE.match(view.lower, end):
        code = state[0].strip(", ")
        shouted = view.text[state.end() - len(code)].isupper() and view.shape[end - 1] == "a"
        if shouted or len(code) > 2 or (state[0][0] == "," and code not in lexicon.FUNCTION_WORDS):
            return state.end()
    for name, last in _phrases(view, end + 2) if view.text.startswith(", ", end) else ():
        if name in REGIONS:
            return last
    return end


def _with_city(view: View, end: int) -> int:
    gap = _TO_CITY.match(view.lower, end)
    return with_state(view, (gap and city_at(view, gap.end())) or end)


def _is_named(view: View, start: int, end: int) -> bool:
    """Whether the words pick out one place, as "Valley Clinic" does and "Pain Clinic" does not."""
    words = view.lower[start:end].split()
    return not _GENERIC.issuperset(words) and (len(words) > 1 or words[0] not in EVERYDAY)


def _read_place(view: View, start: int) -> tuple[int, bool, bool]:
    """The end of a place's name, whether it has a word from no dictionary, and whether it has a head word."""
    text, position, end = view.text, start, start
    proper = headed = saint = opens_name = False
    pending = 0  # words of caseless text that belong to the name only if a head word follows
    capitals = "a" in view.shape[max(0, start - 12) : start + 12] and text[start].isupper()
    for _ in range(8):
        match = _WORD.match(text, position)
        if not match:
            break
        written, word_end = match[0], match.end()
        word = written.lower().rstrip(".")
        stem = word.removesuffix("'s").rstrip("'") if "'" in word else word
        lacks_capital = capitals and not written[0].isupper()
        if word in _HEADS and (end > start or pending or written[0].isupper() or word == "university"):
            if lacks_capital and word not in FACILITY_HEADS and word not in ("office", "facility", "med"):
                break
            end, pending = word_end, 0
            opens_name = word == "memorial" and position == start and view.shape.startswith(" A", word_end)
            headed |= word in FACILITY_HEADS or word in ("general", "university", "med")
        elif word in _LINKS and position > start and not (headed and word != "of"):
            pending += 1
        elif lacks_capital or word in _ENDS_PLACE or (stem in JARGON and not pending and end > start):
            break
        else:
            unusual = saint or _is_unusual(stem)
            if headed and not opens_name and not (pending and (capitals or unusual)):
                break
            if capitals or (unusual and pending < 2):
                end, pending = word_end, 0
                proper |= unusual
            else:
                pending += 1
            saint = word in _SAINTS
        if pending > 3 or text[word_end : word_end + 1] != " ":
            break
        position = word_end + 1
    return end, proper, headed


def _is_unusual(word: str) -> bool:
    if len(word) < 3 or word in EVERYDAY or word in JARGON:
        return False
    if "-" not in word:
        return not describe(word).in_dictionary
    return not all([describe(part).in_dictionary for part in word.split("-")])
