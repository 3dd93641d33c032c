"""Names that a label, a relation or a greeting before them points out. They need be in no list."""

import re

from msgspec import Struct

from argus_otel.phi.context import (
    CONTEXTUAL,
    HIGH_IN_CASE,
    IN_RECORD,
    LIKELY,
    ONLY_IN_CASE,
    PERSONAL,
    SURE,
    Candidate,
    Weight,
)
from argus_otel.phi.labels import PATIENT_ROLES, PROVIDER_ROLES, fits, key_words
from argus_otel.phi.lexicon import PROPER_NOUNS, SINGLE_EPONYMS, terms
from argus_otel.phi.prose.cues import EXAMPLE, MARKUP
from argus_otel.phi.prose.names.reader import (
    Name,
    is_listed,
    read_name,
    read_shouted_name,
    read_unusual_name,
)
from argus_otel.phi.prose.names.surroundings import ends_phrase, is_eponym, names_a_thing
from argus_otel.phi.view import View

PATIENTS = terms("patient pt member subscriber insured beneficiary guarantor claimant policyholder decedent")
_RELATIONS = terms("""
    wife husband spouse partner son daughter mother father mom dad brother sister aunt uncle grandmother
    grandfather grandson granddaughter niece nephew cousin friend neighbor guardian caregiver boyfriend girlfriend
    fiance fiancee roommate housemate coworker boss sibling grandma grandpa stepson stepdaughter stepmother
    stepfather stepmom stepdad caretaker
""")
_PEOPLE = _RELATIONS | terms(
    "male female man woman boy girl child infant gentleman lady client resident kid kin proxy contact"
)
_GREETINGS = terms("hi hey hello dear thanks morning afternoon bye sincerely regards")
_ANYTHINGS_LABELS = terms("name named called")
_NAME_LABELS = _ANYTHINGS_LABELS | terms("patientname firstname lastname fullname membername surname")
_SIGNERS = PROVIDER_ROLES | terms("signed dictated reviewed transcribed cc attn re")
CUES = PATIENTS | _PEOPLE | _GREETINGS | _NAME_LABELS | _SIGNERS

_AFTER_CUE = re.compile(
    r"(?:'s|(?:/[a-z #]{2,12}+){1,2}(?=:))?(?P<by> by)?"  # "Patient/MRN:"
    rf"(?:(?P<label>\*{{0,2}}(?: ?[:=?]|\t|  (?=  )|\.{{3,60}}+:?)\*{{0,2}}\s{{0,40}}+['\"]?"
    rf"|(?=[ *]*+[(:<|\[]){MARKUP}(?<![a-z)\]])(?<![a-z)\]] ))"
    r"|(?P<is> (?:is|was) )|(?: ?,| -)? \(?|\s{0,2},\s{1,3})(?=[a-z])"
)
_KINDS_OF_NAME = terms("first last full middle maiden given family legal preferred my his her")
_PARTS = ("first ", "last ", "first-", "last-")
_AS_A_THING = re.compile(r" (?:\d{1,2}\b(?![ -]?y)|(?:out|in place|removed|placed|care|catheter|score|of)\b)")
_WORD_BEFORE = re.compile(r"[a-z][ _.-]$")
_OTHER_MEMBER = re.compile(r"\b(?:staff|team|crew|board|faculty|cast|band|council|committee) member\W*$")
_ADVERBS = (" how ", " very ", " super ", " extremely ")  # "I loved how patient Tom was"
_COMMA = re.compile(r", ?")
_SPOKEN_TO = re.compile(r" (?:how|good|nice|so|it|i|what)\b")

_IN_FORM = re.compile(r"\n\W{0,8}(?:dob|date of birth|birth ?date|mrn|ssn|age|sex|gender|member id)\b")


class _Cued(Struct, gc=False):
    """A name after a cue word, and how much it looks like one."""

    name: Name
    labelled: bool
    """A colon or an equals sign stands between."""
    closed: bool
    listed: bool
    unlisted: bool
    """It holds words that no dictionary does."""


def name_after(view: View, cue: str, start: int) -> list[Candidate]:
    """As in "Patient: Okafor, Ada", "a 54-year-old male, Tom Reed" and "hi Martha"."""
    gap = _AFTER_CUE.match(view.lower, start + len(cue))
    if not gap or (gap["by"] and cue in PATIENTS):  # "insured by" names the insurer
        return []
    declared = cue in _NAME_LABELS and bool(gap["label"] or gap["is"] or cue == "named")
    declared |= _is_newborn(view, cue, start)
    name = read_name(view, gap.end(), trusted=declared)
    if gap["label"] and not (name and name.is_listed) and (declared or cue in PATIENTS):
        name = read_shouted_name(view, gap.end()) or name
    if not name and gap["label"] and cue in PATIENTS:
        name = read_unusual_name(view, gap.end())
    if not name or (gap[0][-1] == "=" and _is_variable(view, name)):
        return []
    parts = [name]
    if (gap["label"] or cue in PATIENTS) and (given := _given_after_comma(view, name)):
        words = given.words + name.words
        whole = Name(name.start, given.end, words, name.capitalised, is_listed(words, name.capitalised))
        parts, name = [whole] if given.start > name.end + 1 else [name, given], whole
    if names_a_thing(view, name):
        return []
    first, closed = name.words[0], ends_phrase(view, name)
    listed = name.is_listed or (
        first.distinct and (first.given or first.common or (first.surname and name.capitalised))
    )
    is_part = cue == "name" and name.capitalised and view.lower.endswith(_PARTS, 0, start)
    complete = (closed or name.capitalised) if len(name.words) > 1 else (closed and declared) or is_part
    unlisted = complete and any([word.distinct for word in name.words])
    cued = _Cued(name, bool(gap["label"]), closed, listed, unlisted)
    if cue in _GREETINGS:
        weight = _after_greeting(view, cued)
    elif cue in _NAME_LABELS:
        rare = name.capitalised and (first.listed or _is_in_form(view, cue, start, name))
        is_name = listed or unlisted or (declared and closed and (first.common or rare))
        weight = _after_label(view, cue, start, cued) if is_name else None
    else:
        weight = _after_person(view, cue, start, cued)
    return (
        [Candidate(part.start, part.end, "NAME", weight, f"after_{cue}") for part in parts] if weight else []
    )


def _is_variable(view: View, name: Name) -> bool:
    """As in a call's `name=param,`."""
    word = name.words[0]
    if len(name.words) > 1 or word.common or word.surname:
        return False
    return view.text[name.start].islower() and view.text.startswith((",", ")", "._"), name.end)


def _is_newborn(view: View, cue: str, start: int) -> bool:
    """As a nursery writes it: "Baby Girl Okafor"."""
    return cue in ("boy", "girl") and view.text.endswith(("Baby ", "BABY "), 0, start)


def _given_after_comma(view: View, surname: Name) -> Name | None:
    if len(surname.words) > 2 or (len(surname.words) == 2 and surname.words[0].given):
        return None
    comma = _COMMA.match(view.text, surname.end)
    given = read_name(view, comma.end()) if comma else None
    return given if given and ((first := given.words[0]).given or first.distinct or first.common) else None


def _is_in_form(view: View, cue: str, start: int, name: Name) -> bool:
    """Any word is a name under "First name" or in a form that goes on to a date of birth. So is a nickname."""
    if not fits("NAME", view.text[name.start : name.end]):
        return False
    if cue not in _ANYTHINGS_LABELS or view.words_before(start, 12)[-1:] in (["first"], ["last"], ["middle"]):
        return True
    is_nickname = name.end - name.start < 5 and not name.words[0].everyday and _opens_line(view, start)
    return is_nickname or bool(_IN_FORM.search(view.lower, name.end, name.end + 60))


def _opens_line(view: View, start: int) -> bool:
    """As a form's "Name:" does, and not the "name:" of a config file."""
    return view.shape[start] == "A" and not view.before(start, 4).rpartition("\n")[2].strip(" *-")


def _is_called_so(view: View, relation: int, cued: _Cued) -> bool:
    """As in "his wife Peg" and "roommate Priyanka". A family history has "Mother: Sjogren" and "Son Will Drive"."""
    word = cued.name.words[0]
    if not cued.name.capitalised or cued.labelled or word.function_word:
        return False
    return word.distinct or (word.given and view.shape[relation] == "a")


def _is_disease(view: View, name: Name) -> bool:
    """A family history has "father Parkinson's"."""
    word = name.words[0]
    return not (word.given or word.common) and view.lower[name.start : name.end] in PROPER_NOUNS


def _after_greeting(view: View, cued: _Cued) -> Weight | None:
    first = cued.name.words[0]
    addressed = cued.closed or _SPOKEN_TO.match(view.lower, cued.name.end)
    if cued.listed or (addressed and first.given and first.common):
        return LIKELY
    return IN_RECORD if cued.unlisted else None


def _after_label(view: View, cue: str, start: int, cued: _Cued) -> Weight | None:
    before = view.before(start, 24).replace("'s", "")
    owner = cue.removesuffix("name") or "".join(key_words(before.rpartition("(")[2])[-1:])
    if owner in PATIENT_ROLES:
        return PERSONAL if _OTHER_MEMBER.search(before) else SURE
    if owner in PROVIDER_ROLES:
        return LIKELY
    of_someone = owner in _KINDS_OF_NAME or owner in _RELATIONS or view.lower.endswith("child's ", 0, start)
    if cue == "name" and not of_someone and _WORD_BEFORE.search(before):
        return None  # "drug name", "tool_name"
    if EXAMPLE.before(view, start):
        return IN_RECORD
    if of_someone or cue not in _ANYTHINGS_LABELS or cued.name.is_listed:
        return PERSONAL
    fills_line = cued.labelled and view.text[cued.name.end : cued.name.end + 1] in "\r\n"
    return HIGH_IN_CASE if fills_line and cued.name.capitalised and _opens_line(view, start) else ONLY_IN_CASE


def _after_person(view: View, cue: str, start: int, cued: _Cued) -> Weight | None:
    if is_eponym(view, start) or (cue in _RELATIONS and _is_disease(view, cued.name)):
        return None
    if not (cued.listed or cued.unlisted):
        word = cued.name.words[0]
        is_surname = cue == "pt" and word.surname and word.distinct and not word.short  # "pt okafor"
        return CONTEXTUAL if is_surname or (cue in _RELATIONS and _is_called_so(view, start, cued)) else None
    is_scale = not cued.labelled and view.lower[cued.name.start : cued.name.end] in SINGLE_EPONYMS
    if is_scale and (cue not in PATIENTS or _AS_A_THING.match(view.lower, cued.name.end)):
        return LIKELY  # "male Gleason 7", "pt Foley out"
    capitalised = cued.name.capitalised
    if cue in _SIGNERS:
        return LIKELY if cued.listed and cue != "re" else CONTEXTUAL
    if cue == "member" and _OTHER_MEMBER.search(view.before(start + len(cue), 24)):
        return PERSONAL
    if cue == "patient" and len(cued.name.words) == 1 and view.lower.endswith(_ADVERBS, 0, start):
        return LIKELY
    if cue in PATIENTS and not EXAMPLE.before(view, start):
        return (
            SURE if cued.labelled or (cue in ("patient", "pt") and (cued.listed or capitalised)) else PERSONAL
        )
    if cued.listed or _is_newborn(view, cue, start):
        return PERSONAL
    return ONLY_IN_CASE if capitalised else CONTEXTUAL
