"""Escapes, accents and other scripts, none of which may hide a value, and our own tokens, which hold none."""

import codecs
import re
import unicodedata
from functools import lru_cache

from argus_otel.phi.finding import ANY_TOKEN, TOKEN
from argus_otel.phi.lexicon import EVERYDAY, WordList

BLANK = "\0"

# A Windows path is left as it is: "C:\Users\nancy" has no line break. "S:\nNancy" in a JSON string has one.
# Each group is the rest of the backslashes that divide it, which double in each JSON string around it.
_DRIVE = r"(?<=\b[A-Za-z]:\\)(\\*+)(?=[^bfnrtu/]|temp|tmp|records|reports|files|backup|notes|users)"
_SHARE = r"""(?<![^\s"'(=]\\)(\\{0,3})\\\2(?![nrtu])"""
_FOLDER = r"""[^\\\n"<>|:*?\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]{1,120}+"""
_PATH = rf"{_DRIVE}{_FOLDER}(?:\\\1{_FOLDER})*+|{_SHARE}[\w.-]{{2,63}}+(?:\\\2(?![nrt][\d\\]){_FOLDER})++"
# A relative path has no mark of its own: "scans\nancy.jones" is known by the name that an escape would cut.
_NAME_IN_PATH = r"(?<=[\w.]\\)(\\*+)(?=([bfnrt][a-z]{2,20}+)[\w .-]{0,60}?(?:\\|\.[a-z]{3,4}\b))[bfnrt]"
# Any number of backslashes, so that JSON inside a JSON string reads like JSON.
_ESCAPE = re.compile(rf"""\\(?<!\\\\)(?:{_PATH}|{_NAME_IN_PATH}|\\*+(?:u[0-9a-fA-F]{{4}}|[bfnrt"'/]))""")
_PERCENT = re.compile(r"%(?:2[07CFcf]|3[Aa]|40)")
_ENTITIES = {"&nbsp;": " ", "&#160;": " ", "&#39;": "'", "&#x27;": "'", "&apos;": "'"}
_ENTITY = re.compile(f"&(?:{'|'.join(entity[1:] for entity in _ENTITIES)})")
_MARK = re.compile(r"[\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]")  # accents and what has no width
_SHORTENED = re.compile(f"{_ESCAPE.pattern}|{_PERCENT.pattern}|{_ENTITY.pattern}|{_MARK.pattern}")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_GIVEN_NAMES, _COMMON_NAMES = WordList("given_names"), WordList("common_names")  # read on first need
_BLANK_TO_FILL = re.compile("__+")
_JSON_REACH = 4000
_FOLD = "argus_otel.fold"
_CONTROLS = {"b": " ", "f": "\n", "n": "\n", "r": "\r", "t": "\t"}
_LOOKALIKES = dict(zip("øØłŁđĐıßæÆ\u2212\u2018\u2019\u02bc\u201c\u201d", "oOlLdDisaA-'''''", strict=True))


def plain(text: str) -> str:
    """In ASCII, with tokens blanked. Only decoding an escape or dropping a mark changes the length."""
    if escapes := _escapes_in(text):
        text = escapes.sub(_decode, text)
    if not text.isascii():
        text = text.encode("ascii", _FOLD).decode()
    if "_" not in text:
        return text
    text = _blank_tokens(text)
    return _BLANK_TO_FILL.sub(lambda line: " " * len(line[0]), text) if "__" in text else text


def unfolded(text: str) -> str:
    """Like `plain` and at the same offsets, but with its accents and other scripts."""
    return _blank_tokens(_SURROGATE.sub("?", _SHORTENED.sub(_decode, text)))


def shifts(text: str) -> tuple[list[int], list[int]]:
    """The offsets of `plain(text)` at which it falls further behind the text, and by how much."""
    ends, behind = [0], [0]
    escapes = _SHORTENED if not text.isascii() and _MARK.search(text) else _escapes_in(text)
    for escape in escapes.finditer(text) if escapes else ():
        behind.append(behind[-1] + len(escape[0]) - len(_decode(escape)))
        ends.append(escape.end() - behind[-1])
    return ends, behind


def _escapes_in(text: str) -> re.Pattern[str] | None:
    """The quickest pattern that finds them all."""
    if ("%" in text and _PERCENT.search(text)) or ("&" in text and _ENTITY.search(text)):
        return _SHORTENED
    return _ESCAPE if "\\" in text else None


def _blank_tokens(text: str) -> str:
    for pattern in (TOKEN, ANY_TOKEN):  # the first is far quicker, and seldom leaves any
        if "_TOKEN_" in text:
            text = pattern.sub(lambda token: BLANK * len(token[0]), text)
    return text


def _decode(escape: re.Match[str]) -> str:
    if escape.lastindex and (not escape[4] or _is_cut_name(escape)):  # only a path has groups
        return escape[0]
    return _decoded(escape[0][-6:])


def _is_cut_name(escape: re.Match[str]) -> bool:
    word, start = escape[4], escape.start()
    if not escape[3] and '":' in escape.string[max(0, start - _JSON_REACH) : start]:
        return False  # JSON would have doubled a path's backslash
    is_name = word in _GIVEN_NAMES or word in _COMMON_NAMES
    return is_name and (word[0] in "bf" or not (word[1:] in EVERYDAY or word[1:] in _COMMON_NAMES))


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
