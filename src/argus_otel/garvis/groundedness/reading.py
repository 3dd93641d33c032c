"""Compares each statement with the evidence, and counts what is missing."""

import re
from collections.abc import Sequence

from msgspec import Struct

from argus_otel.garvis.groundedness.facts import Facts
from argus_otel.garvis.groundedness.flips import FLIPPED, disagreement
from argus_otel.garvis.groundedness.polarity import with_polarity
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.values import find_values, spelled_numbers
from argus_otel.garvis.groundedness.words import WORD, encode, meanings_and_pairs, opposite, unmarked

MAX_NEGATIONS = 200
"""How many words are looked up in context because a source has their opposite."""

_FEW = 1000
_NAME = re.compile(r"[A-Z](?<=[a-z,.] [A-Z])[a-z]+")
# "Newark (EWR)": the name only spells out the abbreviation.
_GLOSS = re.compile(r"[A-Z][\w'/]{1,20} (?:(?:[A-Z][\w'/]{1,20}|of|and) ){0,5}(?=\([A-Z]{2,6}\))")
_CLINICAL = re.compile(
    r"(?:pril|olol|statin|sartan|dipine|[cm]ycin|cillin|formin|azole|oxacin|semide|thiazide|[xg]aban|farin|parin"
    r"|sulin|olone|isone|codone|phine|pam|xetine|mab|pentin|itis|emia|osis|oma|pathy|ectomy|onia)\b"
)
_NUMBER = re.compile(f"#{WORD}")


class Reading(Struct, gc=False):
    """What was found for one statement. "New" is what no source has."""

    quote: str
    words: int = 0
    new_words: int = 0
    new_names: int = 0
    """Proper names, drugs and diseases, for which no paraphrase exists."""
    new_pairs: int = 0
    """Neighbouring words that the sources have, but never together."""
    values: int = 0
    doubts: int = 0
    unset: int = 0
    """Mentions of what a field of a source gives as false or null."""
    opposed: float = 0.0
    wrong: tuple[str, ...] = ()
    """Quotes of the hard facts that are wrong."""


class Reader:
    def __init__(self, statements: Sequence[Statement], evidence: Evidence) -> None:
        self._statements = statements
        self._evidence = evidence
        self._negations = 0

    def read(self) -> list[Reading]:
        """A reading for each statement that holds something to check."""
        statements, evidence = self._statements, self._evidence
        readings = [Reading(item.quote) for item in statements]
        vouched = self._read_values(readings)
        coded = [encode(item.text) if item.worded else "" for item in statements]
        known: str | set[str] = evidence.meanings + (vouched and meanings_and_pairs(vouched, 0)[0])
        pairs: str | set[str] = evidence.pairs
        polar: str | set[str] = evidence.polar
        if sum(map(len, coded)) > _FEW:  # searching a string for each word would take quadratic time
            known, pairs, polar = set(known), set(pairs), set(polar)
        for reading, statement, words in zip(readings, statements, coded, strict=True):
            if words:
                _read_words(reading, statement.text, _NUMBER.sub("", words), known, pairs)
                self._read_polarity(reading, words, polar)
            elif statement.field and statement.text in ("true", "false"):
                self._read_polarity(reading, encode(statement.quote), polar)
        return [reading for reading in readings if reading.words or reading.values or reading.wrong]

    def _read_values(self, readings: list[Reading]) -> str:
        found = [(item, [*find_values(item.text), *spelled_numbers(item.text)]) for item in self._statements]
        values = [value for _, row in found for value in row]
        if not values:
            return ""
        facts = Facts(self._evidence, values)
        for reading, (statement, row) in zip(readings, found, strict=True):
            wrong = []
            for value in row:
                verdict = facts.judge(value, statement)
                reading.values += verdict != "left out"
                reading.doubts += verdict == "doubtful"
                if verdict == "wrong":
                    wrong.append(statement.text[value.start : value.end])
            reading.wrong = tuple(wrong)
        return encode(" ".join(facts.vouched))

    def _read_polarity(self, reading: Reading, coded: str, known: str | set[str]) -> None:
        polar = with_polarity(coded)
        said = set(unmarked(polar))
        unset = self._evidence.unset
        for word in sorted(said):
            other = opposite(word)
            if other in said:
                continue
            match = 0.0
            if other in known and self._negations < MAX_NEGATIONS:
                self._negations += 1
                match = disagreement(word, polar, self._evidence.polar)
            if unset and (word in unset or other in unset):
                reading.unset += match > 0 or word not in known
            else:
                reading.opposed = max(reading.opposed, match)
            if match >= FLIPPED and reading.quote not in reading.wrong:
                reading.wrong += (reading.quote,)


def _read_words(reading: Reading, text: str, coded: str, known: str | set[str], near: str | set[str]) -> None:
    words, pairs = meanings_and_pairs(coded, 1)
    distinct = set(words)
    new = {word for word in distinct if word not in known}
    reading.words, reading.new_words = len(distinct), len(new)
    reading.new_pairs = len(
        [
            pair
            for pair, left, right in zip(pairs, words, words[1:], strict=False)
            if pair not in near and left not in new and right not in new
        ]
    )
    if new:
        names = _NAME.findall(_GLOSS.sub("", text) if "(" in text else text)
        names += [text[max(0, end.start() - 20) : end.end()].split()[-1] for end in _CLINICAL.finditer(text)]
        if names:
            reading.new_names = len(new.intersection(meanings_and_pairs(encode(" ".join(names)), 0)[0]))
