"""What the sources hold. Each text is read once; the cache keeps hashes and numbers, and no text."""

import os
import re
import threading
from array import array
from collections.abc import Sequence
from typing import NamedTuple

from xxhash import xxh3_128_intdigest

from argus_otel.garvis import icd10
from argus_otel.garvis.groundedness.material import has_material
from argus_otel.garvis.groundedness.polarity import firm, unset_fields, with_polarity
from argus_otel.garvis.groundedness.values import find_values
from argus_otel.garvis.groundedness.words import encode, meanings, pairs

CACHE_BYTES = 8_000_000

_ID_LIKE_CODE = re.compile(r"[A-Z]\d[\dA-Z](?:\.[\dA-Z]{1,4}|\d{0,4})")


class Source(NamedTuple):
    """One message. The strings are coded as `words.py` describes."""

    material: bool
    coded: str
    meanings: str
    pairs: str
    polar: str
    firm: str
    unset: str
    keys: frozenset[int]
    """Hashes of the keys that its values give."""
    series: dict[int, "array[float]"]
    """Its quantities, by the hash of their JSON field or else of their kind."""

    @property
    def nbytes(self) -> int:
        words = len(self.coded) + len(self.meanings) + len(self.pairs) + 2 * len(self.polar) + len(self.unset)
        return (
            900 + 4 * words + 100 * len(self.keys) + sum(100 + 8 * len(row) for row in self.series.values())
        )


class Evidence:
    """All of one call's sources."""

    def __init__(self, texts: Sequence[str]) -> None:
        sources = [_cache.read(text) for text in texts if text]
        columns = zip(*sources, strict=True) if sources else [()] * len(Source._fields)
        material, *coded, self._keys, self._series = columns
        self.material = any(material)
        self.has_values = any(self._keys)
        self.coded, self.meanings, self.pairs, self.polar, self.firm, self.unset = map(".".join, coded)

    @property
    def series(self) -> list[tuple[int, Sequence[float]]]:
        return [row for rows in self._series for row in rows.items()]

    def given(self, keys: set[str]) -> set[str]:
        """Those of the keys that a source gives."""
        hashes = set(map(hash, keys))
        found = set().union(*map(hashes.intersection, self._keys))
        return {key for key in keys if hash(key) in found}


def _read(text: str) -> Source:
    keys: list[str] = []
    series: dict[str, list[float]] = {}
    has_codes = False
    coded = encode(text)
    for value in find_values(text) if "#" in coded else ():
        keys += value.gives
        if value.number:
            label = text[max(0, value.start - 12) : value.start].rstrip('$" ')
            field = label[:-2].rpartition('"')[2][-6:] if label.endswith(('":', "':")) else ""
            series.setdefault(field or value.kind, []).append(value.number)
        elif value.kind == "id" and not has_codes:
            has_codes = bool(_ID_LIKE_CODE.fullmatch(text, value.start, value.end))
    descriptions = []
    # A diagnosis code says what its description says.
    for code in dict.fromkeys(icd10.find_codes(text) if has_codes else ()):
        keys.append(f"category {code[:3]}")
        descriptions.append(icd10.describe(code) or "")
    if descriptions:
        coded += "." + encode(" . ".join(descriptions))
    words, polar = meanings(coded), with_polarity(coded)
    return Source(
        has_material(text),
        coded,
        words,
        pairs(words, 1) + pairs(words, 2),
        polar,
        firm(polar),
        unset_fields(coded),
        frozenset(map(hash, keys)),
        {hash(field): array("d", row) for field, row in series.items()},
    )


class _Cache:
    """Two generations: what was not used while the newer one filled is dropped. A hit takes no lock."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._new: dict[int, Source] = {}
        self._old: dict[int, Source] = {}
        self._nbytes = 0
        self._lock = threading.Lock()

    def read(self, text: str) -> Source:
        key = xxh3_128_intdigest(text.encode(errors="surrogatepass"))
        if source := self._new.get(key):
            return source
        source = self._old.get(key) or _read(text)
        if (nbytes := source.nbytes) <= CACHE_BYTES // 2:
            with self._lock:
                if self._nbytes + nbytes > CACHE_BYTES // 2:
                    self._old, self._new, self._nbytes = self._new, {}, 0
                self._new[key] = source
                self._nbytes += nbytes
        return source


_cache = _Cache()
os.register_at_fork(after_in_child=_cache.reset)
