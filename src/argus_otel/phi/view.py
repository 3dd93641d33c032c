"""The text as rules see it: decoded, split into words once, and with a way back to the original's offsets."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Set
from operator import add, neg
from string import ascii_lowercase, ascii_uppercase, digits

from argus_otel.phi import decoding
from argus_otel.phi.decoding import BLANK
from argus_otel.phi.finding import Finding

Words = list[tuple[int, str]]
"""Words in the order of the text, each after its offset."""

_BETWEEN_TOKENS = re.compile(r"\w(?:[^\0]*\w)?")
_PADDING = " \t\r\n*"
_FEW = 12  # up to here, a search for each word is cheaper than splitting the text


def _keeping(characters: str) -> bytes:
    """A table for `bytes.translate` that turns everything else into spaces."""
    return bytes(code if chr(code) in characters else 32 for code in range(256))


LETTERS = _keeping(ascii_lowercase)
LETTERS_AND_DIGITS = _keeping(ascii_lowercase + digits)
_SHAPES = bytes.maketrans(
    (ascii_uppercase + ascii_lowercase + digits).encode(), b"A" * 26 + b"a" * 26 + b"0" * 10
)


def words_of(lower: str, alphabet: bytes = LETTERS) -> list[str]:
    return lower.encode().translate(alphabet).decode().split()


def offsets(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


class View:
    """`text`, `lower` and `shape` share their offsets. "Bed 12" has the shape "Aaa 00".

    A pattern that starts with a literal is searched ten times faster than one that starts with a class,
    so rules look for digits and capitals in `shape`.
    """

    __slots__ = ("_keywords", "_letters", "_shifts", "_words", "lower", "said", "shape", "source", "text")

    said: set[str]
    """The keywords that the text holds. A rule whose words are not among them is never entered."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = text = decoding.plain(source)
        self.lower = text.lower()
        self.shape = text.encode().translate(_SHAPES).decode()
        self._words: list[str] | None = None
        self._shifts: tuple[list[int], list[int]] | None = None

    def split(self, keywords: Set[str]) -> None:
        """The one pass over all words. `keywords` are those that some rule asks for."""
        self._letters = letters = self.spaced(LETTERS)
        self._words = letters.split()
        self._keywords = list(filter(keywords.__contains__, self._words))  # keeps the loop in C
        self.said = set(self._keywords)

    def keywords(self, wanted: Set[str]) -> Words:
        """Each place of these keywords. A call goes over the whole text, so callers ask for all that they need."""
        return _placed(self._keywords, wanted, self._letters)

    def located(self, wanted: Set[str], alphabet: bytes) -> Words:
        """Each place of these words, which are runs of the alphabet, in order."""
        if alphabet is LETTERS and self._words is not None:
            return _placed(self._words, wanted, self._letters)
        spaced = self.spaced(alphabet)
        if len(wanted) > _FEW:
            return _placed(spaced.split(), wanted, spaced)
        found = []
        for word in tuple(wanted):
            start, padded = -1, f" {word} "
            while (start := spaced.find(padded, start + 1)) >= 0:
                found.append((start, word))
        return sorted(found)

    def spaced(self, alphabet: bytes) -> str:
        """The words alone, with a space before the first, so that `find(" word ")` gives the word's offset."""
        return f" {self.lower} ".encode().translate(alphabet).decode()

    def unfolded(self) -> str:
        """Like `text` and at the same offsets, but with its accents and other scripts."""
        if self.source.isascii() and "\\u" not in self.source:
            return self.text
        return decoding.unfolded(self.source)

    def before(self, offset: int, length: int = 40) -> str:
        return self.lower[offset - length if offset > length else 0 : offset]

    def words_before(self, offset: int, length: int) -> list[str]:
        """The runs of letters in `before`, of a text that is split."""
        return self._letters[offset - length + 1 if offset > length else 0 : offset + 1].split()

    def trimmed(self, start: int, end: int) -> tuple[str, int, int]:
        """A field's value and its offsets, without padding or Markdown's emphasis."""
        value = self.text[start:end].lstrip(_PADDING)
        start = end - len(value)
        value = value.rstrip(_PADDING)
        return value, start, start + len(value)

    def has_capitals_near(self, offset: int) -> bool:
        """Where the writer uses capitals, a word without one is no name."""
        return "A" in self.shape[offset - 100 if offset > 100 else 0 : offset + 100]

    def outside_tokens(self, findings: list[Finding]) -> Iterator[Finding]:
        """The parts of findings that lie between our tokens, which are never found again."""
        for finding in findings:
            if self.text.find(BLANK, finding.start, finding.end) < 0:
                yield finding
                continue
            for part in _BETWEEN_TOKENS.finditer(self.text, finding.start, finding.end):
                yield finding._replace(start=part.start(), end=part.end())

    def in_source(self, findings: list[Finding]) -> list[Finding]:
        """The same findings at offsets of the original text, with no escape split."""
        if not findings or len(self.text) == len(self.source):
            return findings
        ends, behind = self._shifts = self._shifts or decoding.shifts(self.source)
        return _moved(findings, ends, behind)

    def from_source(self, findings: list[Finding]) -> list[Finding]:
        """Undoes `in_source`."""
        if not findings or len(self.text) == len(self.source):
            return findings
        ends, behind = self._shifts = self._shifts or decoding.shifts(self.source)
        return _moved(findings, list(map(add, ends, behind)), list(map(neg, behind)))


def _moved(findings: list[Finding], edges: list[int], by: list[int]) -> list[Finding]:
    return [
        Finding(
            start + by[bisect_right(edges, start) - 1],
            end + by[bisect_right(edges, end) - 1],
            kind,
            sure,
            rule,
        )
        for start, end, kind, sure, rule in findings
    ]


def _placed(words: list[str], wanted: Set[str], spaced: str) -> Words:
    offset = -1
    return [(offset := spaced.find(f" {word} ", offset + 1), word) for word in words if word in wanted]
