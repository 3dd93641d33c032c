"""Compares each statement with the evidence, and counts what is missing."""

from collections.abc import Container, Sequence

from msgspec import Struct

from argus_otel.garvis.groundedness.facts import Facts
from argus_otel.garvis.groundedness.flips import FLIPPED, STATUS_WORD, disagreement
from argus_otel.garvis.groundedness.mentions import is_given
from argus_otel.garvis.groundedness.placement import Placement
from argus_otel.garvis.groundedness.polarity import firm, with_polarity
from argus_otel.garvis.groundedness.schedules import check_frequencies
from argus_otel.garvis.groundedness.sources import Evidence, Words
from argus_otel.garvis.groundedness.statements import Statement, prepare
from argus_otel.garvis.groundedness.words import (
    BREAK,
    encode,
    names,
    opposite,
    opposites,
    wording,
)

MAX_NEGATIONS = 200
"""How many words are looked up in context because a source has their opposite."""


class Reading(Struct, gc=False):
    """What was found for one statement. "New" is what no source has."""

    statement: Statement
    words: int = 0
    new_words: int = 0
    new_names: int = 0
    """Proper names, drugs and diseases, for which no paraphrase exists. Each counts at its first mention."""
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
    prepare(statements)
    readings = list(map(Reading, statements))
    placement, vouched = Placement(evidence, statements), ""
    for statement, written, is_right in check_frequencies(statements, evidence):
        readings[statement.number].values += 1
        readings[statement.number].wrong += () if is_right else (written,)
        vouched += encode(written)
    if valued := [statement for statement in statements if statement.values]:
        facts = Facts(evidence, valued, placement)
        for statement in valued:
            _read_values(readings[statement.number], facts)
        vouched += encode(" ".join(facts.vouched)) if facts.vouched else ""
    for statement in [statement for statement in statements if statement.lacking][:MAX_NEGATIONS]:
        if not statement.values and is_given(statement.lacking, evidence):  # not "none since 2022"
            readings[statement.number].wrong += (statement.quote,)
    if claims := [item for item in readings if item.statement.worded or item.statement.is_flag]:
        coded = f".{BREAK}.".join([reading.statement.coded for reading in claims])
        _read_words(claims, wording(coded), evidence.words.coded + vouched)
        _read_polarity(claims, with_polarity(coded), evidence.words)
        for reading in claims if STATUS_WORD.search(coded) else ():
            statement = reading.statement
            if (
                not reading.wrong
                and STATUS_WORD.search(statement.coded)
                and placement.has_other_status(statement)
            ):
                reading.wrong = (statement.quote,)
    return [reading for reading in readings if reading.words or reading.values or reading.wrong]


def _read_values(reading: Reading, facts: Facts) -> None:
    statement, wrong = reading.statement, []
    for value in statement.values:
        verdict = facts.judge(value, statement)
        reading.values += verdict != "left out"
        if verdict == "wrong":
            wrong.append(statement.text[value.start : value.end])
        elif verdict == "doubtful":
            reading.doubts += 1
        elif verdict == "partly":
            reading.partly = True
    reading.wrong += tuple(wrong)


def _read_words(claims: list[Reading], said: str, source: str) -> None:
    known = _searchable(source, said)
    mentioned: set[str] = set()
    for reading, words in zip(claims, said.split(BREAK), strict=True):
        statement = reading.statement
        new = {word for word in words if word not in known and opposite(word) not in known}
        if statement.is_flag:  # a boolean counts only where the sources speak of its field
            reading.values += bool(words) and words[-1] not in new
            continue
        reading.words = len(words)
        if new:
            reading.new_words = len(new)
            while reading.new_ending < len(words) and words[~reading.new_ending] in new:
                reading.new_ending += 1
            if found := names(statement.text, statement.coded):
                reading.new_names = len(new.intersection(found) - mentioned)
            mentioned |= new


def _read_polarity(claims: list[Reading], polar: str, source: Words) -> None:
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
