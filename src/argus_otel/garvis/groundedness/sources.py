"""What the sources hold. A text's words and values are each read once, when an answer first needs them.

The cache keeps hashes and numbers, and no text.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from argus_otel.cache import Cache, lazy
from argus_otel.garvis import icd10
from argus_otel.garvis.groundedness.material import Material, find_material, stated_in
from argus_otel.garvis.groundedness.polarity import unset_fields, with_polarity
from argus_otel.garvis.groundedness.regimens import Regimen, find_regimens
from argus_otel.garvis.groundedness.values import find_values
from argus_otel.garvis.groundedness.words import encode, meanings, wording

CACHE_BYTES = 8_000_000

_cache: Cache[Any] = Cache(CACHE_BYTES)

_Part = TypeVar("_Part", bound="Words | Values | list[Row] | list[Regimen] | Material | str")
_GLANCE_CHARS = 8000
_QUESTION_CHARS = 300
_QUESTION = re.compile(r"(?<![^.?!\n])[^.?!\n]*+(?=\?)")
_ROW_END = re.compile(r"\n(?!\s*[\"}])|\\n|}|\. (?=[A-Z])")
_QUANTITIES = ("number", "money")
_DIAGNOSIS = re.compile(r"([A-Z]\d[\dA-Z])\.?[\dA-Z]{0,4}\b")
_VALUE_END = re.compile(r"[.,;)]?(?:[\s\"]|$)")
# "does the plan cover it" affirms nothing, though it has no question mark.
_BARE_QUESTION = re.compile(
    r"(?:(?:question|q): ?)?(?:does|did|is|are|was|can|should) [^.]{0,200}+\Z", re.IGNORECASE
)


class Words(NamedTuple):
    """The strings are coded as `words.py` describes."""

    coded: str
    polar: str
    unset: str


class Values(NamedTuple):
    keys: frozenset[int]
    """Hashes of the keys that a text's values give."""
    series: dict[int, "array[float]"]
    """Its quantities, by the hash of their JSON field or else of their kind."""
    days: "array[int]"
    """The ordinals of its dates that have a year."""


class Row(NamedTuple):
    """A line, sentence or JSON object that holds numbers."""

    words: str
    numbers: "array[float]"


class Evidence:
    """All of one call's sources."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def has_material(self, answer: str) -> bool:
        unsure = []
        for text in self._texts:
            material = _read(find_material, text)
            if material.is_sure:
                return True
            if material.asides:
                unsure.append(material)
        if not unsure:
            return False
        questions = _QUESTION.findall(self._texts[-1][-_QUESTION_CHARS:])
        said = set(meanings(encode(" ".join([answer, *questions]))))
        return any(material.bears_on(said) for material in unsure)

    @lazy
    def words(self) -> Words:
        coded, polar, unset = zip(*self._each, strict=True)
        return Words(".".join(coded), ".".join(polar), "".join(unset))

    @property
    def coded_texts(self) -> list[str]:
        return [f".{words.coded}" for words in self._each]

    @lazy
    def _each(self) -> list[Words]:
        return [_read(_read_words, text) for text in self._texts]

    @lazy
    def stated(self) -> str:
        return ".".join([_read(stated_in, text) for text in self._texts])

    @lazy
    def rows(self) -> list[Row]:
        return [row for text in self._texts for row in _read(_read_rows, text)]

    @lazy
    def regimens(self) -> list[Regimen]:
        return [regimen for text in self._texts for regimen in _read(find_regimens, text)]

    @lazy
    def values(self) -> list[Values]:
        return [_read(_read_values, text) for text in self._texts]

    @lazy
    def series(self) -> list[Sequence[float]]:
        return [row for values in self.values for row in values.series.values()]

    def gives(self, keys: Iterable[str]) -> bool:
        """Does a source give any of the keys?"""
        return not self._keys.isdisjoint(map(hash, keys))

    @lazy
    def _keys(self) -> frozenset[int]:
        return frozenset().union(*[values.keys for values in self.values])

    def lately_wrote(self, spelling: str) -> bool:
        """Is it in the latest sources, letter for letter? Most values are, and then none need be parsed."""
        for text in self._texts[:-4:-1]:
            start = text.rfind(spelling, -_GLANCE_CHARS)
            if start > 0 and text[start - 1] in ' "(' and _VALUE_END.match(text, start + len(spelling)):
                return True
        return False


def _read_words(text: str) -> Words:
    asks = text[-1:].isalnum() and _BARE_QUESTION.match(text, text.rfind("\n") + 1)
    coded = encode(text + "?" if asks else text)
    if "@" in coded:  # a code says what its description says
        coded += "." + encode(
            " . ".join([icd10.describe(code) or "" for code in dict.fromkeys(icd10.find_codes(text))])
        )
    return Words(coded, with_polarity(coded), unset_fields(coded))


def _read_values(text: str) -> Values:
    keys: list[str] = []
    series: dict[str, list[float]] = {}
    days = array("l")
    for value in find_values(text):
        keys += value.gives
        if value.number:
            label = text[max(0, value.start - 12) : value.start].rstrip('$" ')
            field = label[:-2].rpartition('"')[2][-6:] if label.endswith(('":', "':")) else ""
            series.setdefault(field or value.kind, []).append(value.number)
        elif value.kind == "date" and value.needs[0].count("/") == 2 and (day := value.day):
            days.append(day.toordinal())
        elif value.kind == "id" and (code := _DIAGNOSIS.match(text, value.start)):
            keys.append(f"category {code[1]}")
    rows = {hash(field): array("d", row) for field, row in series.items()}
    return Values(frozenset(map(hash, keys)), rows, days)


def _read_rows(text: str) -> list[Row]:
    rows = []
    for line in _ROW_END.split(text):
        if numbers := [value.number for value in find_values(line) if value.kind in _QUANTITIES]:
            rows.append(Row(wording(encode(line)), array("d", numbers)))
    return rows


def _nbytes(part: Words | Values | list[Row] | list[Regimen] | Material | str) -> int:
    if isinstance(part, str):
        return 200 + 4 * len(part)
    if isinstance(part, Words):
        return 500 + 4 * sum(map(len, part))
    if isinstance(part, Values):
        numbers = len(part.days) + sum(map(len, part.series.values()))
        return 800 + 100 * (len(part.keys) + len(part.series)) + 8 * numbers
    if isinstance(part, list):
        sizes = [
            250 + 4 * len(row.words) + 8 * len(row.numbers) if isinstance(row, Row) else 800 for row in part
        ]
        return 200 + sum(sizes)
    return 200 + sum([100 + 4 * len(aside) for aside in part.asides])


def _read(reader: Callable[[str], _Part], text: str) -> _Part:
    key = hash(text) ^ id(reader)
    part: _Part | None = _cache.get(key)
    if part is None:
        part = reader(text)
        _cache.keep(key, part, _nbytes(part))
    return part
