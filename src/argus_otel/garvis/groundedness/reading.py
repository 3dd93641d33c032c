"""Compares each statement with the evidence, and counts what is missing."""

import re
from collections.abc import Container, Sequence

from msgspec import Struct

from argus_otel.garvis.groundedness.facts import Facts
from argus_otel.garvis.groundedness.flips import FLIPPED, STATUSES, disagreement, has_other_status
from argus_otel.garvis.groundedness.polarity import firm, with_polarity
from argus_otel.garvis.groundedness.sources import Evidence, Words
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.values import answer_values
from argus_otel.garvis.groundedness.words import (
    BREAK,
    encode,
    encode_each,
    opposite,
    opposites,
    wording,
)

MAX_NEGATIONS = 200
"""How many words are looked up in context because a source has their opposite."""

_NAME = re.compile(r" (?<=[a-z,.] )[A-Z][a-z]+")
# "Newark (EWR)": the name only spells out the abbreviation.
_GLOSS = re.compile(r"[A-Z][\w'/]{1,20} (?:(?:[A-Z][\w'/]{1,20}|of|and) ){0,5}(?=\([A-Z]{2,6}\))")
_CLINICAL = re.compile(r"\+(.)")


class Reading(Struct, gc=False):
    """What was found for one statement. "New" is what no source has."""

    statement: Statement
    coded: str
    words: int = 0
    new_words: int = 0
    new_names: int = 0
    """Proper names, drugs and diseases, for which no paraphrase exists."""
    new_ending: int = 0
    """How many new words it ends with."""
    values: int = 0
    doubts: int = 0
    partly: bool = False
    """Holds a diagnosis code that is more specific than the sources."""
    unset: int = 0
    """Mentions of what a field of a source gives as false or null."""
    opposed: float = 0.0
    wrong: tuple[str, ...] = ()
    """Quotes of the hard facts that are wrong."""


def read(statements: Sequence[Statement], evidence: Evidence) -> list[Reading]:
    """A reading for each statement that holds something to check."""
    # All statements are coded at once, since each call costs more than its work.
    codes = encode_each([item.quote if item.is_flag else item.text for item in statements])
    readings = list(map(Reading, statements, codes))
    vouched = _read_values(readings, evidence)
    if claims := [item for item in readings if item.statement.worded or item.statement.is_flag]:
        source = evidence.words
        _read_words(claims, source, vouched)
        _read_polarity(claims, source)
    return [reading for reading in readings if reading.words or reading.values or reading.wrong]


def _read_values(readings: list[Reading], evidence: Evidence) -> str:
    """Returns the coded words that the supported values account for."""
    found = []
    for reading in readings:
        statement = reading.statement
        may_have = "#" in reading.coded or statement.field or "@" in statement.text
        if may_have and (values := answer_values(statement.text, statement.field)):
            found.append((reading, values))
    if not found:
        return ""
    facts = Facts(evidence, [(value, reading.statement) for reading, values in found for value in values])
    for reading, values in found:
        wrong = []
        for value in values:
            verdict = facts.judge(value, reading.statement)
            reading.values += verdict != "left out"
            if verdict == "wrong":
                wrong.append(reading.statement.text[value.start : value.end])
            elif verdict == "doubtful":
                reading.doubts += 1
            elif verdict == "partly":
                reading.partly = True
        reading.wrong = tuple(wrong)
    return encode(" ".join(facts.vouched)) if facts.vouched else ""


def _read_words(claims: list[Reading], source: Words, vouched: str) -> None:
    said = wording(BREAK.join([reading.coded for reading in claims]))
    known = _searchable(source.coded + vouched, said)
    for reading, words in zip(claims, said.split(BREAK), strict=True):
        statement = reading.statement
        if statement.is_flag:  # a boolean counts only where the sources speak of its field
            reading.values += bool(words) and (words[-1] in known or opposite(words[-1]) in known)
            continue
        reading.words = len(words)
        if new := {word for word in words if word not in known and opposite(word) not in known}:
            reading.new_words = len(new)
            reading.new_ending = len(words) - len(words.rstrip("".join(new.intersection(words[-40:]))))
            reading.new_names = len(new.intersection(_names(statement.text, reading.coded)))
            if not STATUSES.isdisjoint(new) and has_other_status(statement.text, new, source.polar):
                reading.wrong += (statement.quote,)


def _names(text: str, coded: str) -> str:
    names = _NAME.findall(_GLOSS.sub("", text) if "(" in text else text)
    return (encode("".join(names)) if names else "") + (
        "".join(_CLINICAL.findall(coded)) if "+" in coded else ""
    )


def _read_polarity(claims: list[Reading], source: Words) -> None:
    polar = with_polarity(f".{BREAK}.".join([reading.coded for reading in claims]))
    certain = firm(polar)
    stated = _searchable(source.polar, certain)
    opposed = {opposite(word) for word in opposites(certain) if word in stated}
    if not opposed and not source.unset:
        return
    unset = set(source.unset + opposites(source.unset))
    never_firm = {word for word in unset.intersection(certain) if word not in stated}
    suspects = opposed | never_firm
    budget = MAX_NEGATIONS
    for reading, statement, words in zip(claims, polar.split(BREAK), certain.split(BREAK), strict=True):
        for word in sorted(suspects.intersection(words)):
            match = 0.0
            if word in opposed and budget and opposite(word) not in words:
                budget -= 1
                match = disagreement(word, statement, source.polar)
            if word in unset:
                reading.unset += match > 0 or word in never_firm
            else:
                reading.opposed = max(reading.opposed, match)
            if match >= FLIPPED and reading.statement.quote not in reading.wrong:
                reading.wrong += (reading.statement.quote,)


def _searchable(text: str, wanted: str) -> Container[str]:
    """A search for each word is fastest for a few, and quadratic for many."""
    return set(text) if len(wanted) > 1000 else text
