"""Values that were found once, and so are found wherever else they appear."""

import re
import struct
from array import array
from collections.abc import Iterable, Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.finding import Confidence, Finding, merge
from argus_otel.phi.view import LETTERS_AND_DIGITS, View, offsets, plain

MAX_WORDS = 16
"""A longer value is known by its first words."""

_WORD = re.compile(r"[a-z0-9]+")
# What may stand between the words of one value. Not the end of a sentence, nor a delimiter of
# JSON, CSV, HL7 or X12.
_NEXT_WORD = re.compile(r"(?!(?<=[a-z]{4})\. )(?:[ .'/()@_+#:=?-]|, ){1,4}([a-z0-9]+)")
_NAME_PART = re.compile(r"(?:\b[od]')?[a-z][a-z0-9]+")
_IN_DECIMAL = re.compile(r"(?<=\d\.)\d|(?<=\$)\d|\d+\.\d")
_OTHER_SCRIPT = re.compile(r"(?=[^\W\d])[\u0370-\u1dff\u2c00-\ufeff]")
_pack = struct.Struct("q").pack
_SHORT = 16_384
_FEW = 24  # up to here, a substring search for each value is cheaper than splitting the text

_Words = tuple[str, ...]
_Entry = tuple[Confidence, str]


class KnownValues:
    """Matches on word boundaries, whatever the case, accents or punctuation.

    A learnt value keeps the confidence of its finding, so repeating a doctor's name pages nobody.
    """

    __slots__ = ("_fingerprint", "_longest", "_values", "_verbatim")

    def __init__(self) -> None:
        self._values: dict[_Words, _Entry] = {}
        self._longest: dict[str, int] = {}
        """For each first word, the most words that a value with it has."""
        self._verbatim: set[str] = set()
        """The words in other scripts. They are searched as written, as many of those have no spaces."""
        self._fingerprint: frozenset[object] | None = None

    def __len__(self) -> int:
        return len(self._values)

    @property
    def fingerprint(self) -> frozenset[object]:
        if self._fingerprint is None:
            self._fingerprint = frozenset(self._values.items())
        return self._fingerprint

    def learn(self, text: str, findings: Iterable[Finding]) -> None:
        for value, kind, confidence in {(text[f.start : f.end], f.kind, f.confidence) for f in findings}:
            self._learn(value, kind, confidence)

    def add(self, value: str, kind: str) -> None:
        """A value that the user declared. It counts however short it is."""
        self._learn(value, kind, "high")
        if not _other_script(value):
            self._keep(tuple(_WORD.findall(plain(value).lower())), ("high", kind))

    def update(self, other: "KnownValues") -> None:
        for words, entry in other._values.copy().items():
            if self._values.get(words) != entry:
                self._keep(words, entry)

    def copy(self) -> "KnownValues":
        twin = KnownValues()
        twin._values, twin._longest = self._values.copy(), self._longest.copy()
        twin._verbatim, twin._fingerprint = self._verbatim.copy(), self._fingerprint
        return twin

    def beyond(self, other: "KnownValues") -> "KnownValues":
        """The values that `other` lacks, or is less sure of."""
        more = KnownValues()
        for words, entry in self._values.copy().items():
            if (had := other._values.get(words)) is None or entry < had:
                more._keep(words, entry)
        return more

    def may_be_in(self, index: bytes) -> bool:
        """False only when `find` would find nothing in the text that gave this `word_index`."""
        return bool(self._verbatim) or any(
            all(_pack(hash(word)) in index for word in words) for words in tuple(self._values)
        )

    def find(self, text: str) -> list[Finding]:
        if not self._values:
            return []
        view = View(text)
        return view.in_source(merge(self.find_in(view)))

    def find_in(self, view: View) -> Iterator[Finding]:
        """Findings at the view's offsets, which may overlap."""
        lower = view.lower
        for word, start in self._first_words(view):
            words, end = (word,), start + len(word)  # type: _Words, int
            while True:
                if (entry := self._values.get(words)) and _stands_alone(view, words, start, end):
                    yield Finding(start, end, entry[1], entry[0], "known_value")
                if len(words) >= self._longest[word] or not (following := _NEXT_WORD.match(lower, end)):
                    break
                words, end = (*words, following[1]), following.end()
        written = view.unfolded() if self._verbatim else ""
        for word in () if written.isascii() else tuple(self._verbatim):
            confidence, kind = self._values[word,]
            for start in offsets(word, written):
                yield Finding(start, start + len(word), kind, confidence, "known_value")

    def _first_words(self, view: View) -> Iterator[tuple[str, int]]:
        if len(self._longest) > _FEW:
            yield from view.words(self._longest.__contains__, LETTERS_AND_DIGITS)
            return
        lower = view.lower
        for word in tuple(self._longest):
            for start in offsets(word, lower):
                end = start + len(word)
                if not lower[start - 1 : start].isalnum() and not lower[end : end + 1].isalnum():
                    yield word, start

    def _learn(self, value: str, kind: str, confidence: Confidence) -> None:
        if not _other_script(value):
            for words in _spellings(plain(value).lower(), kind):
                self._keep(words, (confidence, kind))
            return
        written = View(value).unfolded()
        for part in re.findall(r"\w{2,}", written) if kind == "NAME" else [written]:
            if _other_script(part):
                for cased in {part, part.lower(), part.upper(), part.title()}:
                    self._keep((cased,), (confidence, kind))
            else:
                self._learn(part, kind, confidence)

    def _keep(self, words: _Words, entry: _Entry) -> None:
        if not words:
            return
        words = words[:MAX_WORDS]
        self._values[words] = min(entry, self._values.get(words, entry))  # "high" sorts first
        if words[0].isascii():
            self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))
        else:
            self._verbatim.add(words[0])
        self._fingerprint = None


def word_index(text: str) -> bytes:
    """The hashes of a text's words, which a cache can keep instead of the text. Valid in this process only."""
    words = plain(text).lower().encode().translate(LETTERS_AND_DIGITS).decode().split()
    return array("q", set(map(hash, words))).tobytes()


def repeats(view: View, findings: list[Finding]) -> Iterator[Finding]:
    """Where the values of these findings, which are merged, stand again in the same text."""
    lower = view.lower
    if len(lower) < _SHORT:  # few values recur, and that is quicker to see than to learn them all
        edges = [0, *(edge for finding in findings for edge in finding[:2]), len(lower)]
        rest = " ".join(lower[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        findings = [f for f in findings if _may_recur(lower[f.start : f.end], f.kind, rest)]
    if findings:
        known = KnownValues()
        known.learn(view.unfolded(), findings)
        yield from known.find_in(view)


def _may_recur(value: str, kind: str, rest: str) -> bool:
    words = _WORD.findall(value)
    if kind == "NAME":
        return not words or any(
            word in rest for word in words if len(word) > 1 and word not in lexicon.TITLES
        )
    return all(word in rest for word in words[:MAX_WORDS])


def _other_script(value: str) -> bool:
    return (not value.isascii() or "\\u" in value) and bool(_OTHER_SCRIPT.search(View(value).unfolded()))


def _spellings(value: str, kind: str) -> Iterator[_Words]:
    words = tuple(_WORD.findall(value))
    joined = "".join(words)
    if kind == "NAME":
        parts = [part for part in _NAME_PART.findall(value) if part not in lexicon.NOT_A_NAME_PART]
        yield from (tuple(part.split("'")) for part in parts)
        if parts and len(words) > 1:
            yield tuple(word for word in words if word not in lexicon.TITLES) or words
    elif kind != "AGE" and len(joined) >= (5 if joined.isdigit() else 4):  # less recurs by chance
        yield words
        if joined.isdigit():
            yield (joined,)


def _stands_alone(view: View, words: _Words, start: int, end: int) -> bool:
    """False where a single word is more likely the ordinary word, or part of an amount."""
    if len(words) > 1:
        return True
    word, written = words[0], view.text[start:end]
    if word.isdigit():
        return not _IN_DECIMAL.match(view.text, start)
    if word in lexicon.FUNCTION_WORDS:  # "Will" and "May", but not as they open a question
        return written.istitle() and not lexicon.OPENS_CLAUSE.match(view.lower, end)
    if len(word) == 2:  # "Li" and "Ed", but not "LI" or "ED"
        return written.istitle()
    return not (written.islower() and word in lexicon.EVERYDAY)
