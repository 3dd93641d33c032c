"""The text as rules see it: escapes decoded, ASCII only, our own tokens blanked out."""

import codecs
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Set
from functools import lru_cache, wraps
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, TypeVar

from argus_otel.phi.finding import TOKEN, Finding

BLANK = "\0"
_MAX_MEMO = 1000
_K = TypeVar("_K")
_T = TypeVar("_T")

# A Windows path is left as it is: "C:\Users\nancy" has no line break. "S:\nNancy" in a JSON string has one.
# Each group is the rest of the backslashes that divide it, which double in each JSON string around it.
_DRIVE = r"(?<=\b[A-Za-z]:\\)(\\*+)(?=[^bfnrtu/]|temp|tmp|records|reports|files|backup|notes|users)"
_SHARE = r"""(?<![^\s"'(=]\\)(\\{0,3})\\\2(?![nrtu])"""
_FOLDER = r"""[^\\\n"<>|:*?\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]{1,120}+"""
_PATH = rf"{_DRIVE}{_FOLDER}(?:\\\1{_FOLDER})*+|{_SHARE}[\w.-]{{2,63}}+(?:\\\2{_FOLDER})++"
# Any number of backslashes, so that JSON inside a JSON string reads like JSON.
_ESCAPE = re.compile(rf"""\\(?<!\\\\)(?:{_PATH}|\\*+(?:u[0-9a-fA-F]{{4}}|[bfnrt"'/]))""")
_PERCENT = re.compile(r"%(?:2[07CFcf]|3[Aa]|40)")
_ENTITIES = {"&nbsp;": " ", "&#160;": " ", "&#39;": "'", "&#x27;": "'", "&apos;": "'"}
_ENTITY = re.compile(f"&(?:{'|'.join(entity[1:] for entity in _ENTITIES)})")
_MARK = re.compile(r"[\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]")  # accents and what has no width
_SHORTENED = re.compile(f"{_ESCAPE.pattern}|{_PERCENT.pattern}|{_ENTITY.pattern}|{_MARK.pattern}")
_SHORTENED_IN_ASCII = re.compile(
    f"{_ESCAPE.pattern}|{_PERCENT.pattern}|{_ENTITY.pattern}"
)  # ten times as fast
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_BETWEEN_TOKENS = re.compile(r"\w(?:[^\0]*\w)?")
_PADDING = " \t\r\n*"
_FOLD = "argus_otel.fold"
_CONTROLS = {"b": " ", "f": "\n", "n": "\n", "r": "\r", "t": "\t"}
_LOOKALIKES = dict(zip("øØłŁđĐıßæÆ\u2212\u2018\u2019\u02bc\u201c\u201d", "oOlLdDisaA-'''''", strict=True))


def keeping(characters: str) -> bytes:
    """A table for `bytes.translate` that turns everything else into spaces."""
    return bytes(code if chr(code) in characters else 32 for code in range(256))


LETTERS = keeping(ascii_lowercase)
LETTERS_AND_DIGITS = keeping(ascii_lowercase + digits)
_SHAPES = bytes.maketrans(
    (ascii_uppercase + ascii_lowercase + digits).encode(), b"A" * 26 + b"a" * 26 + b"0" * 10
)


def plain(text: str) -> str:
    """Only decoding an escape or dropping a mark changes the length."""
    if ("%" in text and _PERCENT.search(text)) or ("&" in text and _ENTITY.search(text)):
        text = _SHORTENED.sub(_decode, text)
    elif "\\" in text:
        text = _ESCAPE.sub(_decode, text)
    if not text.isascii():
        text = text.encode("ascii", _FOLD).decode()
    return _blank_tokens(text) if "[" in text else text


def offsets(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


def located(words: list[str], wanted: Set[str], spaced: str) -> tuple[list[str], list[int]]:
    """The wanted among the words of `spaced`, and their offsets."""
    words, offset = list(filter(wanted.__contains__, words)), -1
    return words, [offset := spaced.find(f" {word} ", offset + 1) for word in words]


def _blank_tokens(text: str) -> str:
    return TOKEN.sub(lambda token: BLANK * len(token[0]), text)


class View:
    """`text`, `lower` and `shape` share their offsets. "Bed 12" has the shape "Aaa 00".

    A pattern that starts with a literal is searched ten times faster than one that starts with a class,
    so rules look for digits and capitals in `shape`.
    """

    __slots__ = ("_letters", "_shifts", "lower", "memo", "shape", "source", "text")

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = text = plain(source)
        self.lower = text.lower()
        self.shape = text.encode().translate(_SHAPES).decode()
        self.memo: dict[object, Any] = {}
        """What rules have worked out about this text. It lives no longer than the text."""
        self._letters = ""
        self._shifts: tuple[list[int], list[int]] | None = None

    def unfolded(self) -> str:
        """Like `text` and at the same offsets, but with its accents and other scripts."""
        if self.source.isascii() and "\\u" not in self.source:
            return self.text
        whole = len(self.text) == len(self.source)
        return _blank_tokens(
            _SURROGATE.sub("?", self.source if whole else _SHORTENED.sub(_decode, self.source))
        )

    def before(self, offset: int, length: int = 40) -> str:
        return self.lower[offset - length if offset > length else 0 : offset]

    def trimmed(self, start: int, end: int) -> tuple[str, int, int]:
        """A field's value and its offsets, without padding or Markdown's emphasis."""
        value = self.text[start:end].lstrip(_PADDING)
        start = end - len(value)
        value = value.rstrip(_PADDING)
        return value, start, start + len(value)

    def has_capitals_near(self, offset: int) -> bool:
        """Where the writer uses capitals, a word without one is no name."""
        return "A" in self.shape[offset - 100 if offset > 100 else 0 : offset + 100]

    def spaced(self, alphabet: bytes) -> str:
        """The words alone, with a space before the first, so that `find(" word ")` gives the word's offset."""
        return f" {self.lower} ".encode().translate(alphabet).decode()

    def words(self, wanted: frozenset[str]) -> list[str]:
        """The runs of letters that are wanted, in order. The loop over all others stays in C."""
        self._letters = self.spaced(LETTERS)
        return list(filter(wanted.__contains__, self._letters.split()))

    def located(self, words: list[str], wanted: Set[str]) -> tuple[list[str], list[int]]:
        """The wanted among what `words` gave, and their offsets."""
        return located(words, wanted, self._letters)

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
        if not self._shifts:
            ends, shifts = [0], [0]
            for escape in (_SHORTENED_IN_ASCII if self.source.isascii() else _SHORTENED).finditer(
                self.source
            ):
                shifts.append(shifts[-1] + len(escape[0]) - len(_decode(escape)))
                ends.append(escape.end() - shifts[-1])
            self._shifts = ends, shifts
        ends, shifts = self._shifts

        def moved(offset: int) -> int:
            return offset + shifts[bisect_right(ends, offset) - 1]

        return [Finding(moved(f.start), moved(f.end), f.kind, f.confidence, f.rule) for f in findings]


def once_per_text(read: Callable[[View, _K], _T]) -> Callable[[View, _K], _T]:
    """For what several rules ask, or a record asks on each row."""

    @wraps(read)
    def remembered(view: View, question: _K) -> _T:
        memo, key = view.memo, (read, question)
        if key not in memo:
            if len(memo) > _MAX_MEMO:
                memo.clear()
            memo[key] = read(view, question)
        result: _T = memo[key]
        return result

    return remembered


def _decode(escape: re.Match[str]) -> str:
    return escape[0] if escape.lastindex else _decoded(escape[0][-6:])  # only a path has groups


@lru_cache(maxsize=1024)  # escapes of up to 6 characters: under 200 KB
def _decoded(escape: str) -> str:
    if escape[0] == "&":
        return _ENTITIES[escape]
    if escape[0] == "%":
        return chr(int(escape[1:], 16))
    if escape[0] == "\\":
        code = escape.lstrip("\\")
        escape = chr(int(code[1:], 16)) if code[0] == "u" else _CONTROLS.get(code, code)
    return "" if _MARK.match(escape) else escape


@lru_cache(maxsize=4096)  # single characters: under 700 KB
def _folded(character: str) -> str:
    """One ASCII character for any other. A letter of another script stays a letter."""
    if _MARK.match(character):
        return ""
    category = unicodedata.category(character)
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if category == "Nd":
        return str(unicodedata.digit(character))
    base = unicodedata.normalize("NFKD", character)[0]
    if base.isascii() and category[0] in "LPZ" and base != '"':
        return base
    return {"Pd": "-", "Lu": "X", "Ll": "x", "Zl": "\n", "Zp": "\n"}.get(category, "?")


def _fold_run(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_folded, error.object[error.start : error.end])), error.end


codecs.register_error(_FOLD, _fold_run)  # the codec skips over ASCII far faster than a pattern can
