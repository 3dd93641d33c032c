"""People's names: by the cue before or after them, or by the lists of names."""

import re
from collections.abc import Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.context import (
    AGE_PHRASE,
    CONTEXTUAL,
    IN_RECORD,
    LIKELY,
    PERSONAL,
    SURE,
    Candidate,
    Evidence,
    Weight,
)
from argus_otel.phi.labels import PATIENT_ROLES, PROVIDER_ROLES, key_words
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import is_example
from argus_otel.phi.prose.dates import MONTHS
from argus_otel.phi.prose.name_reader import COMMON, EVERYDAY, Name, describe, read_name
from argus_otel.phi.prose.vocabulary import JARGON, NAMED_THINGS
from argus_otel.phi.view import View

_PATIENTS = terms("patient pt member subscriber insured beneficiary guarantor claimant policyholder decedent")
_PEOPLE = terms("""
    male female man woman boy girl child infant gentleman lady client resident wife husband spouse partner son
    daughter mother father mom dad brother sister aunt uncle grandmother grandfather grandson granddaughter niece
    nephew cousin kid friend neighbor guardian caregiver kin proxy contact
""")
_GREETINGS = terms("hi hey hello dear thanks morning afternoon bye sincerely regards")
_NAME_LABELS = terms("name named called patientname firstname lastname fullname membername surname")
_SIGNERS = PROVIDER_ROLES | terms("signed dictated reviewed transcribed cc attn re")
CUES_BEFORE = _PATIENTS | _PEOPLE | _GREETINGS | _NAME_LABELS | _SIGNERS
CUES_AFTER = terms("old yo y yom yof dob mrn md rn np phd")

_AFTER_TITLE = re.compile(r" ?\. ?| ")
_NOT_A_TITLE = re.compile(r"(?:\d ?|\b(?:of|has|have|severe|mild|moderate|remitting|progressive|cardiac) )$")
_AFTER_CUE = re.compile(
    r"(?:'s)?(?: by)?(?:(?P<label>\*{0,2} ?[:=?]\*{0,2}\s{0,12}['\"]?)|(?P<is> (?:is|was) )|(?: ?,| -)? \(?|\s{0,2},\s{1,3})(?=[a-z])"
)
_THING_NAMED = re.compile(
    r"\b(?!(?:first|last|full|middle|maiden|given|family|legal|preferred|my|his|her|s)[ _]$)[a-z]+[ _.-]$"
)
_COMMA = re.compile(r", ?")
_CUE_AFTER = re.compile(
    r"(?=[ ,:(\n\t])(?:(?: ?,| is| was| who is|:| -)? \(?(?:an? )?(?:(?:very )?(?:pleasant|healthy) )?\d{1,3} ?-? ?(?:[a-z]{1,6}[ -]{1,2})?"
    r"|(?:,? |,? ?\(| [|-] |\s{2,8})(?:with )?)$"
)
_LAST_WORDS = re.compile(r"(?<![\w'-])[a-z]")
_CREDENTIAL = re.compile(r",? (?:m\.?d|d\.o|rn|np|pa-c|ph\.?d|dds|fnp|aprn|lcsw|pharmd|dpt)\b|, do\b(?! \w)")
_PROVIDER_BEFORE = re.compile(rf"\b(?:by|dr|{'|'.join(sorted(PROVIDER_ROLES))})\W{{1,4}}$")
_NEXT_WORDS = re.compile(r"(?:'s?)?[ -]([a-z]+)(?: ([a-z]+))?")
_PLACE_WORDS = terms("st saint san santa los las mount mt fort lake port the von new")
_SURNAME_BEFORE = re.compile(r"(?<![\w'-])([A-Za-z][A-Za-z'-]{1,30}), ?$")
_ENDS_PHRASE = re.compile(
    r"\.? ?(?:[,;()?\n]|$)|[.'\"]|\s\s| (?:is|was|has|had|who|from|with|at|on|and|in|for|to|will|[a-z]+ed|[a-z]+[^sui]s|seen|came|dob|mrn|age)\b| [\d-]"
)
_CARED_FOR = re.compile(
    r"\.?,? (?:who )?(?:was |last )?(?:seen (?:at|by)|admitted (?:to|on|for|with)|(?:treated|evaluated|operated) (?:at|for|on)|discharged)\b"
)
_LOGIN = re.compile(r"[._]([a-z]{3,20})(?![a-z(])")
_SPOKEN_TO = re.compile(r" (?:how|good|nice|so|it|i|what)\b")
_NOT_LAST_IN_NAME = (lexicon.FUNCTION_WORDS - terms("may will s")) | _PATIENTS
_PLACE_PREPOSITIONS = (" in ", " at ", " from ", " near ", " of ", ", ")
_ARTICLE_BEFORE = (" a ", " an ", "positive ", "negative ")
_CAPITALISED_PAIR = re.compile(r"A(?<![\w'-]A)(?:'A)?a[aA'-]{0,30}+(?= (?:aa{1,2} ){0,2}A)")
_SET_OFF = re.compile(r", (?=([a-z'-]{3,30}+) (?:[a-z]\.|[a-z'-]{3,30}+(?:,| \()))")

_TITLED = Weight("low", "high", Evidence.CARE)
_AGED = Weight("low", "high", Evidence.AGE)
_BESIDE_AGE = Weight(None, "low", Evidence.AGE)


def titled_name(view: View, title: str, start: int) -> Iterator[Candidate]:
    """ "Mrs. Okafor", with the title: it tells sex or role, which a token should hide too."""
    gap = _AFTER_TITLE.match(view.lower, start + len(title))
    abbreviated = title not in ("miss", "doctor", "nurse", "professor", "mister")
    if not gap or ("." in gap[0] and not abbreviated):
        return
    trusted = abbreviated and view.shape.startswith("Aa", start)
    name = read_name(view, gap.end(), trusted)
    if not name:
        if trusted and view.shape.startswith("A.", gap.end()):
            yield Candidate(start, gap.end() + 1, "NAME", CONTEXTUAL, "title")
        return
    first = name.words[0]
    if not (trusted and name.capitalised):  # "MS" and "MR" are diagnoses too, and "ms" is a unit
        if title in ("ms", "mr") and (
            _NOT_A_TITLE.search(view.before(start, 14)) or (name.capitalised and view.text[start].isupper())
        ):
            return
        dotted = "." in gap[0] or title == "mrs"
        if (
            not (first.common and (dotted or first.distinct or name.capitalised))
            and not (first.distinct and (dotted or first.listed))
            and not first.initial
        ):
            return
    elif first.ordinary and not first.listed and "." not in gap[0]:
        return
    provider = title in ("dr", "drs", "doctor", "prof", "professor", "nurse")
    yield Candidate(
        start,
        name.end,
        "NAME",
        LIKELY if provider else SURE if _CARED_FOR.match(view.lower, name.end) else _TITLED,
        "title",
    )


def cued_name(view: View, cue: str, start: int) -> Iterator[Candidate]:
    """ "Patient: Okafor, Ada", "a 54-year-old male, Tom Reed", "hi Martha"."""
    gap = _AFTER_CUE.match(view.lower, start + len(cue))
    if not gap:
        return
    declared = cue in _NAME_LABELS and bool(gap["label"] or gap["is"] or cue == "named")
    name = read_name(view, gap.end(), trusted=declared)
    if not name:
        return
    found = [name]
    if (
        (gap["label"] or cue in _PATIENTS)
        and len(name.words) <= 2
        and (comma := _COMMA.match(view.text, name.end))
    ):
        given = read_name(view, comma.end())
        if (
            given
            and (given.words[0].given or given.words[0].distinct or given.words[0].common)
            and (len(name.words) == 1 or not name.words[0].given)
        ):
            whole = name._replace(end=given.end, words=given.words + name.words)
            found, name = [whole] if comma[0] == ", " else [name, given], whole
    if weight := _cued_weight(view, cue, start, name, bool(gap["label"]), declared):
        yield from (Candidate(part.start, part.end, "NAME", weight, f"after_{cue}") for part in found)


def _cued_weight(
    view: View, cue: str, start: int, name: Name, labelled: bool, declared: bool
) -> Weight | None:
    words, first = name.words, name.words[0]
    if _names_a_thing(view, name):
        return None
    listed = _is_listed_name(name) or (
        first.distinct and first.listed and (name.capitalised or first.common or first.given)
    )
    closed = bool(_ENDS_PHRASE.match(view.lower, name.end))
    unlisted = (
        any(word.distinct for word in words)
        and (closed or name.capitalised)
        and (len(words) > 1 or (closed and declared))
    )
    if cue in _GREETINGS:
        if listed or (
            first.given
            and (first.common or not first.ordinary)
            and (closed or _SPOKEN_TO.match(view.lower, name.end))
        ):
            return LIKELY
        return IN_RECORD if unlisted else None
    if cue in _NAME_LABELS:
        before = view.before(start, 24)
        owner = cue.removesuffix("name") or "".join(key_words(before.replace("'s", ""))[-1:])
        if not (listed or unlisted or (declared and first.common and closed)):
            return None
        if owner in PATIENT_ROLES:
            return SURE
        if owner in PROVIDER_ROLES:
            return LIKELY
        if cue == "name" and _THING_NAMED.search(before):  # "drug name", "tool_name"
            return None
        personal = cue not in ("name", "named", "called") or owner in (
            "first",
            "last",
            "maiden",
            "my",
            "his",
            "her",
        )
        if is_example(view, start):
            return IN_RECORD
        return PERSONAL if _is_listed_name(name) or personal else Weight(None, "high", Evidence.AGE)
    if not (listed or unlisted or (labelled and first.common and name.capitalised and not first.everyday)):
        return None
    if cue in _SIGNERS:
        return LIKELY if listed and cue != "re" else CONTEXTUAL
    if cue in _PATIENTS and not is_example(view, start):
        if cue in ("patient", "pt") or labelled:
            return SURE if listed or name.capitalised or labelled else PERSONAL
        return PERSONAL
    return PERSONAL if listed else Weight(None, "high", Evidence.AGE) if name.capitalised else CONTEXTUAL


def name_before(view: View, cue: str, start: int) -> Iterator[Candidate]:
    """ "Ada Okafor is a 54-year-old", "Ada Okafor (DOB", "Ada Okafor, MD"."""
    before = view.before(start, 44)
    gap = _CUE_AFTER.search(before)
    if not gap or before[: gap.start()].rpartition(" ")[2] in _NOT_LAST_IN_NAME:
        return
    end = start - len(gap[0])
    aged = cue not in ("dob", "mrn", "md", "rn", "np", "phd")
    if aged and not AGE_PHRASE.search(view.lower, end, start + 12):
        return
    for word in list(
        _LAST_WORDS.finditer(view.lower, max(0, end - 50, view.lower.rfind("\n", max(0, end - 50), end)), end)
    )[-4:]:
        name = read_name(view, word.start())
        if not name or name.end < end - 1:
            continue
        first, several = name.words[0], len(name.words) > 1
        introduced = " is " in gap[0] and aged
        if (
            _is_listed_name(name)
            or (first.distinct and (several or introduced))
            or (first.given and introduced)
        ):
            if aged or cue in ("dob", "mrn"):
                yield Candidate(
                    name.start,
                    name.end,
                    "NAME",
                    _unless_provider(view, name, _AGED if aged else SURE),
                    f"before_{cue}",
                )
            else:
                yield Candidate(name.start, name.end, "NAME", LIKELY, "credential")
            yield from _surname_first(
                view, name, _AGED if aged else SURE if cue in ("dob", "mrn") else LIKELY
            )
            return


def given_name(view: View, word: str, start: int) -> Iterator[Candidate]:
    """A listed given name, alone or with more."""
    if (login := _LOGIN.match(view.lower, start + len(word))) and all(
        part.common and part.distinct for part in map(describe, (word, login[1]))
    ):
        yield Candidate(start, login.end(), "NAME", LIKELY, "login_name")
    if view.shape[start] == "a" and word not in COMMON and (len(word) < 4 or word in lexicon.DICTIONARY):
        return
    if word in EVERYDAY and view.shape[start] == "a" and view.has_capitals_near(start):
        return
    name = read_name(view, start)
    if not name or _is_part_of_more(view, start) or _names_a_thing(view, name):
        return
    first = name.words[0]
    if (
        view.lower.endswith((", ", ","), 0, start)
        and word not in lexicon.REGIONS
        and (first.common or (first.distinct and view.text[start].isupper()))
    ):
        yield from _surname_first(view, name, _unless_provider(view, name, PERSONAL))
    if is_example(view, start) or view.lower.endswith(_ARTICLE_BEFORE, 0, start):  # "an Austin Flint rumble"
        weight = IN_RECORD
    elif _is_listed_name(name) and _CARED_FOR.match(view.lower, name.end):
        weight = SURE
    elif _is_listed_name(name):
        weight = (
            PERSONAL
            if _ENDS_PHRASE.match(view.lower, name.end) and not all(part.everyday for part in name.words)
            else LIKELY
        )
    elif len(name.words) > 1 and first.distinct and name.words[-1].distinct:
        weight = LIKELY if name.capitalised else CONTEXTUAL
    elif (
        not first.distinct
        or first.text in MONTHS
        or first.text in lexicon.PROPER_NOUNS
        or first.text in lexicon.REGIONS
    ):
        return
    elif name.capitalised:
        weight = (
            IN_RECORD
            if first.ordinary
            or len(word) < 4
            or (
                word in lexicon.CITIES
                and (not first.common or view.lower.endswith(_PLACE_PREPOSITIONS, 0, start))
            )
            or view.text[start - 1 : start] in ("'", '"')
            else LIKELY
            if first.common
            else CONTEXTUAL
        )
    elif first.common and len(word) > 3:
        weight = CONTEXTUAL
    else:
        return
    yield Candidate(start, name.end, "NAME", _unless_provider(view, name, weight), "given_name")


def unlisted_names(view: View, taken: set[int]) -> Iterator[Candidate]:
    """Two words that no dictionary holds: capitalised, or set off by commas."""
    firsts = {pair.span() for pair in _CAPITALISED_PAIR.finditer(view.shape)}
    firsts.update(comma.span(1) for comma in _SET_OFF.finditer(view.lower))
    for start, end in sorted(firsts):
        if start in taken or (first := view.lower[start:end]) in EVERYDAY or first in lexicon.DICTIONARY:
            continue
        name = read_name(view, start)
        if not name or len(name.words) < 2 or name.words[0].ordinary or _names_a_thing(view, name):
            continue
        last = name.words[-1]
        if _is_part_of_more(view, start) or not (last.distinct or last.initial or last.common):
            continue
        if (
            name.capitalised
            and not last.initial
            and (
                name.words[1].initial
                or (
                    last.distinct
                    and (last.surname or name.words[0].listed or _ENDS_PHRASE.match(view.lower, name.end))
                )
            )
        ):
            weight = LIKELY
        elif name.capitalised and last.initial and view.text.startswith(".", name.end):
            weight = _AGED
        elif _ENDS_PHRASE.match(view.lower, name.end):
            weight = (
                _BESIDE_AGE if last.initial or not name.capitalised else Weight(None, "low", Evidence.PATIENT)
            )
        else:
            weight = IN_RECORD
        yield Candidate(start, name.end, "NAME", weight, "unlisted_name")


def _is_part_of_more(view: View, start: int) -> bool:
    """ "St. John", "Charcot-Marie", "/home/anna"."""
    before = view.before(start, 8)
    if before.endswith(" "):
        return before[:-1].rstrip(".").rpartition(" ")[2] in _PLACE_WORDS
    return before.endswith(("/", ".", "@", "-", "_")) and len(before) > 1 and not before[-2].isspace()


def _is_listed_name(name: Name) -> bool:
    """A given name with a surname or an initial."""
    first, last = name.words[0], name.words[-1]
    if len(name.words) < 2 or not (first.given or first.initial):
        return False
    if last.initial:
        return first.common or (first.distinct and name.capitalised)
    if first.initial:
        return last.distinct and last.common
    if name.capitalised:
        return last.common or (first.common and last.distinct) or (first.distinct and last.listed)
    return (first.common and (last.common or (last.distinct and last.listed))) or (
        first.distinct and last.distinct and (last.common or (last.surname and len(first.text) > 3))
    )


def _surname_first(view: View, given: Name, weight: Weight) -> Iterator[Candidate]:
    """ "OKAFOR, ADA"."""
    match = _SURNAME_BEFORE.search(view.text, max(0, given.start - 34), given.start)
    if not match or match[1].lower() in JARGON or match[1].lower() in lexicon.FUNCTION_WORDS:
        return
    surname = describe(match[1].lower())
    same_case = match[1].isupper() or match[1].islower() == view.text[given.start].islower()
    if (
        same_case
        and (
            surname.distinct
            or ((surname.common or (surname.surname and weight is SURE)) and not match[1].islower())
        )
        and (surname.surname or weight is SURE)
    ):
        if len(given.words) > 1 and not given.words[-1].initial and not given.words[-1].given:
            return
        if not (surname.common or match[1].isupper() or weight is SURE):
            weight = CONTEXTUAL
        spans = [(match.start(), given.end)] if match[0].endswith(" ") else [match.span(1), given[:2]]
        yield from (Candidate(start, end, "NAME", weight, "surname_first") for start, end in spans)


def _unless_provider(view: View, name: Name, weight: Weight) -> Weight:
    provider = _CREDENTIAL.match(view.lower, name.end) or _PROVIDER_BEFORE.search(view.before(name.start, 16))
    return LIKELY if provider and weight.alone else weight


def _names_a_thing(view: View, name: Name) -> bool:
    """ "Lou Gehrig's disease", "Beck Depression Inventory", "Sierra Leone"."""
    phrase = "_".join(word.text for word in name.words)
    if len(name.words) > 1 and (
        phrase in lexicon.REGIONS
        or (phrase in lexicon.CITIES and not name.words[0].common)
        or name.words[-1].text in NAMED_THINGS
    ):
        return name.words[-1].text not in ("law", "ring", "block")
    following = _NEXT_WORDS.match(view.lower, name.end)
    if not following or (
        following[0][0] == "'"
        and _is_listed_name(name)
        and following[1] not in ("disease", "syndrome", "law")
    ):
        return False
    return following[1] in NAMED_THINGS or (
        following[2] in NAMED_THINGS and (view.shape.startswith(" Aa", name.end) or following[1] == "like")
    )
