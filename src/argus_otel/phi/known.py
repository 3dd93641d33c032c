"""Values that were found once, and so are found wherever else they appear."""

import re
from collections.abc import Iterable, Iterator

from argus_otel.phi import lexicon
from argus_otel.phi.finding import Confidence, Finding, merge
from argus_otel.phi.view import LETTERS_AND_DIGITS, View

MAX_WORDS = 16
"""A longer value is known by its first words."""

_WORD = re.compile(r"[a-z0-9]+")
# What may stand between the words of one value. Never a delimiter of JSON, CSV, HL7 or X12.
_NEXT_WORD = re.compile(r"(?:[ .'/()@_+#:=?-]|, ){1,4}([a-z0-9]+)")
_NAME_PART = re.compile(r"(?:\b[od]')?[a-z][a-z0-9]+")
_IN_DECIMAL = re.compile(r"(?<=\d\.)\d|(?<=\$)\d|\d+\.\d")
_FEW = 12  # up to here, a substring search for each value is cheaper than splitting the text

_Words = tuple[str, ...]


class KnownValues:
    """Matches on word boundaries, whatever the case, accents or punctuation.

    A learnt value keeps the confidence of its finding, so repeating a doctor's name pages nobody.
    """

    __slots__ = ("_fingerprint", "_longest", "_values")

    def __init__(self) -> None:
        self._values: dict[_Words, tuple[Confidence, str]] = {}
        self._longest: dict[str, int] = {}
        """For each first word, the most words that a value with it has."""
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
            for words in _spellings(View(value).lower, kind):
                self._keep(words, (confidence, kind))

    def add(self, value: str, kind: str) -> None:
        """A value that the user declared: it counts however short or ordinary it is."""
        self.learn(value, [Finding(0, len(value), kind, "high")])
        if words := tuple(_WORD.findall(View(value).lower)):
            self._keep(words, ("high", kind))

    def update(self, other: "KnownValues") -> None:
        for words, entry in other._values.copy().items():
            self._keep(words, entry)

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
                    yield Finding(start, end, entry[1], entry[0], "known value")
                if len(words) >= self._longest[word] or not (following := _NEXT_WORD.match(lower, end)):
                    break
                words, end = (*words, following[1]), following.end()

    def _first_words(self, view: View) -> Iterator[tuple[str, int]]:
        if len(self._longest) > _FEW:
            yield from view.words(self._longest.__contains__, LETTERS_AND_DIGITS)
            return
        lower = view.lower
        for word in tuple(self._longest):
            start = lower.find(word)
            while start >= 0:
                end = start + len(word)
                if not lower[start - 1 : start].isalnum() and not lower[end : end + 1].isalnum():
                    yield word, start
                start = lower.find(word, end)

    def _keep(self, words: _Words, entry: tuple[Confidence, str]) -> None:
        words = words[:MAX_WORDS]
        self._values[words] = min(entry, self._values.get(words, entry))  # "high" sorts first
        self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))
        self._fingerprint = None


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
