"""Compares each statement with the evidence, and counts what is missing."""

import re
from collections.abc import Callable, Sequence
from itertools import filterfalse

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
    meanings,
    opposite,
    opposites,
    pairs,
)

MAX_NEGATIONS = 200
"""How many words are looked up in context because a source has their opposite."""

_NAME = re.compile(r"[A-Z](?<=[a-z,.] [A-Z])[a-z]+")
# "Newark (EWR)": the name only spells out the abbreviation.
_GLOSS = re.compile(r"[A-Z][\w'/]{1,20} (?:(?:[A-Z][\w'/]{1,20}|of|and) ){0,5}(?=\([A-Z]{2,6}\))")
_NUMBER = re.compile("#.")


class Reading(Struct, gc=False):
    """What was found for one statement. "New" is what no source has."""

    quote: str
    words: int = 0
    new_words: int = 0
    new_names: int = 0
    """Proper names, drugs and diseases, for which no paraphrase exists."""
    new_pairs: int = 0
    """Neighbouring words that the sources have, but never together."""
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
    readings = [Reading(statement.quote) for statement in statements]
    # All statements are coded at once, since each call costs more than its work.
    coded = encode_each([item.quote if item.is_flag else item.text for item in statements])
    numbered = [
        (at, item) for at, item in enumerate(statements) if "#" in coded[at] or item.field or "@" in item.text
    ]
    vouched = _read_values(readings, numbered, evidence) if numbered else ""
    worded = [index for index, statement in enumerate(statements) if statement.worded]
    if worded:
        texts = [(readings[index], statements[index].text, coded[index]) for index in worded]
        _read_words(texts, evidence.words, vouched)
    if claims := worded + [index for index, statement in enumerate(statements) if statement.is_flag]:
        _read_polarity(
            [readings[index] for index in claims], [coded[index] for index in claims], evidence.words
        )
        for index in claims[len(worded) :]:  # a boolean counts only where the sources speak of its field
            reading = readings[index]
            reading.values += any(word in evidence.words.meanings for word in meanings(coded[index])[-1:])
    return [reading for reading in readings if reading.words or reading.values or reading.wrong]


def _read_values(readings: list[Reading], statements: list[tuple[int, Statement]], evidence: Evidence) -> str:
    """Returns the coded words that the supported values account for."""
    found = [answer_values(item.text, item.field) for _, item in statements]
    if not any(found):
        return ""
    spellings = [
        item.text[value.start : value.end]
        for (_, item), row in zip(statements, found, strict=True)
        for value in row
    ]
    facts = Facts(evidence, [value for row in found for value in row], spellings)
    for (index, statement), row in zip(statements, found, strict=True):
        reading, wrong = readings[index], []
        for value in row:
            verdict = facts.judge(value, statement)
            reading.values += verdict != "left out"
            reading.partly |= verdict == "partly"
            reading.doubts += verdict == "doubtful"
            if verdict == "wrong":
                wrong.append(statement.text[value.start : value.end])
        reading.wrong = tuple(wrong)
    return meanings(encode(" ".join(facts.vouched))) if facts.vouched else ""


def _read_words(texts: list[tuple[Reading, str, str]], source: Words, vouched: str) -> None:
    said = BREAK.join([coded for _, _, coded in texts])
    said = meanings(_NUMBER.sub("", said) if "#" in said else said)
    known = "".join(filter(_lookup(said, source.meanings + vouched + BREAK), said))
    neighbours = pairs(known, 1)
    together = _lookup(neighbours, source.pairs)
    start = 0
    for (reading, text, coded), words, old in zip(texts, said.split(BREAK), known.split(BREAK), strict=True):
        distinct = set(words)
        reading.words = len(distinct)
        if old:
            reading.new_pairs = len(set(filterfalse(together, neighbours[start : start + len(old) - 1])))
        start += len(old) + 1
        if len(old) < len(words):
            new = distinct.difference(old)
            reading.new_words = len(new)
            reading.new_ending = len(words) - 1 - words.rfind(old[-1]) if old else len(words)
            reading.new_names = _count_names(new, text, coded)
            if not STATUSES.isdisjoint(new) and has_other_status(text, new, source.firm):
                reading.wrong += (reading.quote,)


def _count_names(new: set[str], text: str, coded: str) -> int:
    names = _NAME.findall(_GLOSS.sub("", text) if "(" in text else text)
    terms = encode(" ".join(names)) if names else ""
    if "+" in coded:
        terms += "".join([part[:1] for part in coded.split("+")[1:]])
    return len(new.intersection(meanings(terms))) if terms else 0


def _read_polarity(readings: list[Reading], coded: list[str], source: Words) -> None:
    polar = with_polarity(f".{BREAK}.".join(coded))
    certain = firm(polar)
    found = "".join(filter(_lookup(certain, source.firm), opposites(certain)))
    if not found and not source.unset.strip("."):
        return
    opposed = set(opposites(found))
    unset = set(source.unset + opposites(source.unset)) - {"."}
    never_firm = (
        set(filterfalse(_lookup(certain, source.polar), unset.intersection(certain))) if unset else set()
    )
    if not (suspects := opposed | never_firm):
        return
    budget = MAX_NEGATIONS
    for reading, statement, words in zip(readings, polar.split(BREAK), certain.split(BREAK), strict=True):
        for word in sorted(suspects.intersection(words)):
            match = 0.0
            if word in opposed and budget and opposite(word) not in words:
                budget -= 1
                match = disagreement(word, statement, source.polar)
            if word in unset:
                reading.unset += match > 0 or word in never_firm
            else:
                reading.opposed = max(reading.opposed, match)
            if match >= FLIPPED and reading.quote not in reading.wrong:
                reading.wrong += (reading.quote,)


def _lookup(wanted: str, text: str) -> Callable[[str], bool]:
    """Tells whether the text has a character. A search for each is fastest for a few, and quadratic for many."""
    return (set(text) if len(wanted) > 1000 else text).__contains__
