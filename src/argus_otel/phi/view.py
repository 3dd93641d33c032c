"""The text as rules see it: escapes decoded, ASCII only, our own tokens blanked out."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits

from argus_otel.phi.finding import TOKEN, Finding

BLANK = "\0"

# Any number of backslashes, so that JSON inside a JSON string reads like JSON.
_ESCAPE = re.compile(r"""\\(?<!\\\\)\\*+(?:u[0-9a-fA-F]{4}|[nrt"'/])""")
_ESCAPE_OR_MARK = re.compile(
    rf"{_ESCAPE.pattern}|%(?:2[07CFcf]|3[Aa]|40)|[\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_LOOKALIKES = dict(zip("øØłŁđĐıßæÆ\u2212\u2018\u2019\u02bc\u201c\u201d", "oOlLdDisaA-'''''", strict=True))  # noqa: RUF001


def keeping(characters: str) -> bytes:
    """A table for `bytes.translate` that turns everything else into spaces."""
    return bytes(code if chr(code) in characters else 32 for code in range(256))


LETTERS = keeping(ascii_lowercase)
LETTERS_AND_DIGITS = keeping(ascii_lowercase + digits)
_SHAPES = bytes.maketrans((ascii_uppercase + ascii_lowercase + digits).encode(), b"A" * 26 + b"a" * 26 + b"0" * 10)


class View:
    """`text`, `lower` and `shape` share their offsets. "Bed 12" has the shape "Aaa 00".

    A pattern that starts with a literal is searched ten times faster than one that starts with a class,
    so rules look for digits and capitals in `shape`.
    """

    __slots__ = ("_escapes", "_source", "lower", "shape", "text")

    def __init__(self, source: str) -> None:
        self._source = text = source
        self._escapes = None
        if "%" in text or not text.isascii():
            self._escapes = _ESCAPE_OR_MARK
        elif "\\" in text:
            self._escapes = _ESCAPE
        if self._escapes:
            text = self._escapes.sub(lambda escape: _decoded(escape[0][-6:]), text)
        if not text.isascii():
            text = _NOT_ASCII.sub(lambda run: "".join(map(_folded, run[0])), text)
        if "_TOKEN_" in text:
            text = TOKEN.sub(lambda token: BLANK * len(token[0]), text)
        self.text = text
        self.lower = text.lower()
        self.shape = text.encode().translate(_SHAPES).decode()

    def before(self, offset: int, length: int = 40) -> str:
        return self.lower[offset - length if offset > length else 0 : offset]

    def words(self, wanted: Callable[[str], object], alphabet: bytes = LETTERS) -> Iterator[tuple[str, int]]:
        """Each wanted word and its offset. The loop over all other words stays in C."""
        spaced = f" {self.lower} ".encode().translate(alphabet).decode()
        offset = -1
        for word in filter(wanted, spaced.split()):
            offset = spaced.find(f" {word} ", offset + 1)
            yield word, offset

    def in_source(self, findings: list[Finding]) -> list[Finding]:
        """The same findings at offsets of the original text, with no escape split."""
        if not findings or not self._escapes:
            return findings
        ends, shifts = [0], [0]
        for escape in self._escapes.finditer(self._source):
            shifts.append(shifts[-1] + len(escape[0]) - len(_decoded(escape[0][-6:])))
            ends.append(escape.end() - shifts[-1])
        return [
            Finding(
                start + shifts[bisect_right(ends, start) - 1],
                end + shifts[bisect_right(ends, end) - 1],
                *rest,
            )
            for start, end, *rest in findings
        ]


def outside_tokens(source: str, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The parts of findings that lie between our tokens, which are never found again."""
    blanked = TOKEN.sub(lambda token: BLANK * len(token[0]), source)
    for finding in findings:
        start = finding.start
        for part in blanked[start : finding.end].split(BLANK):
            if any(map(str.isalnum, part)):
                yield finding._replace(start=start, end=start + len(part))
            start += len(part) + 1


@lru_cache(maxsize=1024)  # escapes of up to 6 characters: under 200 KB
def _decoded(escape: str) -> str:
    if escape[0] == "%":
        return chr(int(escape[1:], 16))
    if escape[0] == "\\":
        code = escape.lstrip("\\")
        escape = chr(int(code[1:], 16)) if code[0] == "u" else _CONTROLS.get(code, code)
    return "" if unicodedata.category(escape) in ("Mn", "Cf") else escape


@lru_cache(maxsize=4096)  # single characters: under 700 KB
def _folded(character: str) -> str:
    """One ASCII character for any other. A letter of another script stays a letter."""
    category = unicodedata.category(character)
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if category == "Nd":
        return str(unicodedata.digit(character))
    base = unicodedata.normalize("NFKD", character)[0]
    if base.isascii() and category[0] in "LPZ" and base != '"':
        return base
    return {"Pd": "-", "Lu": "X", "Ll": "x", "Zl": "\n", "Zp": "\n"}.get(category, "?")
