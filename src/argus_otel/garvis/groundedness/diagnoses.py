"""Does a note support an ICD-10-CM code that it never spells out?"""

import re
from collections.abc import Iterator
from functools import cache

from argus_otel.garvis import icd10
from argus_otel.garvis.groundedness.flips import places
from argus_otel.garvis.groundedness.lexicon import table, word_list
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.words import encode, listed, unmarked

_ENOUGH = 0.75
_ASIDE = re.compile(r"\([^)]*\)|\[[^]]*]|\b(?:without|not) [^,]*|, (?:initial|subsequent) encounter.*")
_GRADE = re.compile(r"\b(type|stage) ([1-5])")
_NOT_SO = frozenset("Nn0~?" + listed("not_so"))
_ITEM_END = re.compile("[,&]")
# "Allergies: penicillin, aspirin" and "no aspirin, heparin or warfarin" reach past an item's end.
_RULES_OUT_LIST = re.compile(f"[Nn][^&]*[|]|[{encode('allergy stop')}]:")
_RIVALS = {"left": "right", "right": "left", "systolic": "diastolic", "diastolic": "systolic"}


def support(code: str, evidence: Evidence) -> float:
    """1 when the sources name the diagnosis, 0.5 when they name only the broader one above it, else 0."""
    code = code.replace(".", "")
    description = (icd10.describe(code) or "").lower()
    if not description or _is_ruled_out(description, evidence):
        return 0.0
    if any(_is_status(name, evidence.words.coded) for name in _statuses().get(code, ())):
        return 1.0
    for length in range(len(code), 2, -1):
        names = (wording for name in icd10.names(code[:length]) for wording in _wordings(name.lower()))
        if any(_share_stated(name, evidence.words.polar) >= _ENOUGH for name in names):
            return 1.0 if length == len(code) else 0.5
    # The disease without its cause or its site: "diverticulitis" for "Diverticulitis of intestine".
    disease, cause, _ = description.partition(" due to ")
    head = disease if cause else description.partition(" ")[0]
    if (cause or encode(head).startswith("+")) and _share_stated(
        _ASIDE.sub(" ", head), evidence.words.polar
    ) == 1:
        return 0.5
    return 0.0


def _is_ruled_out(description: str, evidence: Evidence) -> bool:
    """The sources give the other side, or another type or stage."""
    coded = evidence.words.coded
    for word in _RIVALS.keys() & re.findall("[a-z]+", description):
        if encode(word) not in coded and encode(_RIVALS[word]) in coded:
            return True
    for grade in _GRADE.finditer(description):
        noun = encode("diabetes" if "diabetes" in description else grade[1])
        near = {
            other
            for other in "12345"
            if noun and (noun + encode(other) in coded or encode(other) + noun in coded)
        }
        if near and grade[2] not in near:
            return True
    return False


def _is_status(name: str, coded: str) -> bool:
    """An item of a list has all of the name's words, and does not deny, end or merely advise it."""
    terms = unmarked(encode(name))
    against = _NOT_SO.difference(terms)
    for place in places(terms[-1], coded):
        before, word, after = place.clause.partition(terms[-1])
        item = _ITEM_END.split(before)[-1] + word + _ITEM_END.split(after)[0]
        ruled_out = _RULES_OUT_LIST.match(before + word + after[:2])
        if all(map(item.__contains__, terms)) and against.isdisjoint(item) and not ruled_out:
            return True
    return False


def _wordings(name: str) -> Iterator[str]:
    name = _GRADE.sub("", _ASIDE.sub(" ", name))
    yield name
    bare = " ".join(word for word in name.split() if word not in ("left", "right", "unspecified", "the"))
    for formal, others in _other_wordings():
        if formal in bare:
            yield from (bare.replace(formal, other) for other in others)


def _share_stated(name: str, polar: str) -> float:
    terms = set(unmarked(encode(name))) - _qualifiers()
    if len(terms) == 1 and "disease" in name:  # "kidney" alone is no chronic kidney disease
        terms.update(encode("chronic" if "chronic" in name else ""))
    # In one sentence: "knee pain" and "chest is clear" do not make chest pain.
    found = (len(terms.intersection(place.sentence)) for term in terms for place in places(term, polar))
    return max(found, default=0) / max(len(terms), 1)


@cache
def _other_wordings() -> list[tuple[str, list[str]]]:
    return [(formal, others.split(",")) for formal, others in table("diagnoses", ":")]


@cache
def _statuses() -> dict[str, list[str]]:
    return {code.replace(".", ""): names.split(",") for code, names in table("statuses", ":")}


@cache
def _qualifiers() -> set[str]:
    return set(encode(" ".join(word_list("qualifiers"))))
