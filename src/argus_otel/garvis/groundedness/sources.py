"""What the sources hold. A text's words and values are each read once, when an answer first needs them.

The cache keeps hashes and numbers, and no text.
"""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from string import ascii_uppercase, digits, punctuation, whitespace
from typing import Any, NamedTuple, TypeVar

from xxhash import xxh3_128_intdigest

from argus_otel.cache import Cache, lazy
from argus_otel.garvis import icd10
from argus_otel.garvis.groundedness.material import has_material
from argus_otel.garvis.groundedness.polarity import firm, unset_fields, with_polarity
from argus_otel.garvis.groundedness.values import find_values
from argus_otel.garvis.groundedness.words import encode, meanings, pairs

CACHE_BYTES = 8_000_000

_cache: Cache[Any] = Cache(CACHE_BYTES)

_Part = TypeVar("_Part", bound="Words | Values | bool")
_GLANCE_CHARS = 8000
# "does the plan cover it" affirms nothing, though it has no question mark.
_BARE_QUESTION = re.compile(
    r"(?:^|\n)(?:(?:question|q): ?)?(?:does|did|is|are|was|can|should) [^\n.]*+\Z", re.IGNORECASE
)
_SHAPES = bytes.maketrans(
    (ascii_uppercase + digits + punctuation + whitespace).encode(), b"A" * 26 + b"0" * 10 + b" " * 38
)


class Words(NamedTuple):
    """The strings are coded as `words.py` describes."""

    coded: str
    meanings: str
    pairs: str
    polar: str
    firm: str
    unset: str


class Values(NamedTuple):
    keys: frozenset[int]
    """Hashes of the keys that a text's values give."""
    series: dict[int, "array[float]"]
    """Its quantities, by the hash of their JSON field or else of their kind."""


class Evidence:
    """All of one call's sources."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def has_material(self) -> bool:
        return any(_read(has_material, text) for text in self._texts)

    @lazy
    def words(self) -> Words:
        each = [_read(_read_words, text) for text in self._texts]
        return Words._make(map(".".join, zip(*each, strict=True)))

    @lazy
    def values(self) -> list[Values]:
        return [_read(_read_values, text) for text in self._texts]

    @property
    def series(self) -> list[tuple[int, Sequence[float]]]:
        return [row for values in self.values for row in values.series.items()]

    def given(self, keys: set[str]) -> set[str]:
        """Those of the keys that a source gives."""
        hashes = set(map(hash, keys))
        found = set().union(*[hashes & values.keys for values in self.values])
        return {key for key in keys if hash(key) in found}

    def lately_wrote(self, spellings: Iterable[str]) -> bool:
        """Is each in the latest sources, letter for letter? Most values are, and then none need be parsed."""
        latest = " |".join([text[-_GLANCE_CHARS:] for text in self._texts[-3:]]) + " "
        return all(
            f" {value} " in latest or f" {value}. " in latest or f" {value}, " in latest
            for value in spellings
        )


def _read_words(text: str) -> Words:
    asks = text[-1:].isalnum() and _BARE_QUESTION.search(text, len(text) - 200)
    coded = encode(text + "?" if asks else text)
    if "#" in coded and (codes := _diagnosis_codes(text)):  # a code says what its description says
        coded += "." + encode(" . ".join([icd10.describe(code) or "" for code in codes]))
    words, polar = meanings(coded), with_polarity(coded)
    return Words(coded, words, pairs(words, 1, 2), polar, firm(polar), unset_fields(coded))


def _read_values(text: str) -> Values:
    keys: list[str] = []
    series: dict[str, list[float]] = {}
    has_ids = False
    for value in find_values(text):
        keys += value.gives
        if value.number:
            label = text[max(0, value.start - 12) : value.start].rstrip('$" ')
            field = label[:-2].rpartition('"')[2][-6:] if label.endswith(('":', "':")) else ""
            series.setdefault(field or value.kind, []).append(value.number)
        elif value.kind == "id":
            has_ids = True
    if has_ids:
        keys += [f"category {code[:3]}" for code in _diagnosis_codes(text)]
    return Values(frozenset(map(hash, keys)), {hash(field): array("d", row) for field, row in series.items()})


def _diagnosis_codes(text: str) -> list[str]:
    may_have = b" A0" in b" " + text.encode("ascii", "replace").translate(_SHAPES)  # faster than a pattern
    return list(dict.fromkeys(icd10.find_codes(text))) if may_have else []


def _nbytes(part: Words | Values | bool) -> int:
    if isinstance(part, Words):
        return 700 + 4 * sum(map(len, part))
    if isinstance(part, Values):
        return 700 + 100 * (len(part.keys) + len(part.series)) + 8 * sum(map(len, part.series.values()))
    return 150


def _read(reader: Callable[[str], _Part], text: str) -> _Part:
    key = xxh3_128_intdigest(text.encode(errors="surrogatepass"), id(reader))
    part: _Part | None = _cache.get(key)
    if part is None:
        part = reader(text)
        _cache.keep(key, part, _nbytes(part))
    return part
