"""ICD-10-CM codes: finding them in text, and what they mean. The code set is that of April 2026."""

import re
import zlib
from functools import cache, lru_cache
from pathlib import Path

import msgspec

_SHAPE = re.compile(r"[A-Z](?<![\w./-].)(?:\d[\dA-Z]|A\d)(?:\.[\dA-Z]{1,5}|[\dA-Z]{0,4})(?![\w-]|\.\d)")
# "ICD-10 codes are E11.9, ", '"primary_dx": ["': a cue, then only filler and other codes.
_CUE = re.compile(
    r"(?:icd|diagnos|(?<![a-z])dx)\w*+"
    r"(?:[\W_]++|(?:10|cm|codes?|is|are|was|of|as|and|or|primary|secondary|[a-z]\d[\w.]*+)(?![a-z]))*+$",
    re.IGNORECASE,
)
_CUE_REACH = 80
_MORE_WORDS = re.compile(r" (?!and\b|or\b|is\b|for\b)[a-z]")
_LONG_WORD = re.compile(r"[a-z]{5,}")


def describe(code: str) -> str | None:
    """The official description of a code or category, with or without its dot; None if there is none."""
    return next(iter(names(code)), None)


@lru_cache(maxsize=2048)  # under 1 MB
def _names(code: str) -> tuple[str, ...]:
    packed = _table().get(code[:3])
    if packed is None:
        return ()
    _, found, rest = f"\n{zlib.decompress(packed).decode()}".partition(f"\n{code}\t")
    return tuple(rest.partition("\n")[0].split("\t")) if found else ()


def names(code: str) -> tuple[str, ...]:
    """The description, then the other names that the code set lists ("Stroke NOS" for I63.9)."""
    code = code.strip().upper()
    if code[3:4] == ".":
        code = code[:3] + code[4:]
    return _names(code) if len(code) <= 7 and code.isalnum() else ()


def find_codes(text: str) -> list[str]:
    """What is meant as an ICD-10-CM code, as written, whether or not it exists."""
    return [match[0] for match in _SHAPE.finditer(text) if _is_meant(match)]


def _is_meant(match: re.Match[str]) -> bool:
    # Without its dot a code looks like a gate, a vitamin, a vertebra or a booking, so it needs a reason.
    code, text = match[0], match.string
    before = text[max(0, match.start() - _CUE_REACH) : match.start()]
    if "." in code:
        return not before.lower().endswith(("version ", "section ", "table ", "figure ", "appendix "))
    if _CUE.search(before):
        return bool(names(code)) or (code[1:3].isdigit() and not _MORE_WORDS.match(text, match.end()))
    if not code[1:3].isdigit() or not names(code):
        return False
    if len(text) < 16 and text.strip(" \n.\"'`*[]") == code:
        return True
    nearby = (before + text[match.end() : match.end() + _CUE_REACH]).lower()
    if before.lower().endswith(("code ", "code is ", "code: ", 'code": "', "assign ")) and len(code) == 3:
        return True
    return "icd" in nearby or any(word in nearby for word in _LONG_WORD.findall(names(code)[0].lower()))


@cache
def _table() -> dict[str, bytes]:
    packed = (Path(__file__).parent / "data" / "icd10cm.msgpack").read_bytes()
    return msgspec.msgpack.decode(packed, type=dict[str, bytes])
