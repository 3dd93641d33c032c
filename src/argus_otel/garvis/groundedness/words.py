"""Text as a string of one character a word, so that `str` methods do the comparing and no text is kept.

A word's character is a 19-bit hash of its meaning, and the lowest bit is its polarity: "approved" and
"denied" differ only there. Light words vanish. ASCII characters are marks:

    .  sentence end   ;  clause end   ,  comma    :  label end   ?  question   &  and   |  or
    N  not            n  no           ~  if       0  null        #  number    +  drug or disease
    @  shaped like a diagnosis code
"""

import re
import unicodedata
from collections import defaultdict
from datetime import date
from operator import itemgetter
from zlib import crc32

from argus_otel.garvis.groundedness.lexicon import table, word_list

WORD = "[\U00010000-\U0010ffff]"
BREAK = "\U00010000"
"""Stands between statements. No word has this code."""
MAX_REMEMBERED = 40_000  # tokens: 7 MB as a rule, 10 MB at most

_UNKNOWN = "_"
_TITLES = (b"Dr.", b"Mr.", b"Mrs.", b"Ms.")
_INFLECTIONS = ("s", "ed", "ing", "ly")
_ASCII = bytes(range(128))
_EVEN = bytes(byte & ~1 for byte in range(256))
_TURNED = bytes(byte ^ 1 for byte in range(256))
_NAME = re.compile(r" (?<=[a-z,.] )[A-Z][a-z]+")
# "Newark (EWR)": the name only spells out the abbreviation.
_GLOSS = re.compile(r"[A-Z][\w'/]{1,20} (?:(?:[A-Z][\w'/]{1,20}|of|and) ){0,5}(?=\([A-Z]{2,6}\))")
_MARKED_CLINICAL = re.compile(r"\+(.)")
_NUMBER = re.compile("#.")
_CODE_SHAPE = re.compile(rb"(?<![^\W_])[A-Z]A?\d")
_LINE_END = re.compile(rb"\n(?![a-z]+[ .,])")  # a wrapped sentence goes on
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_IDIOM = re.compile(
    rb"denied(?:(?<=\b[Hh]e denied)|(?<=\b[Ss]he denied)|(?<=\b[Pp]t denied)|(?<=ient denied))(?! (?:the|it|that)\b)"
)
_PIECE = re.compile(
    r"[A-Z_]{2,24}_TOKEN_[0-9A-F]{16}|\\[nrt]|[A-Za-z]{1,8}n't|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?|^\.\d+"
    r"|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[\u3040-\u9fff]|[^\W\d_]+|[.!?](?!\w)|[,;:}(|=\u2014\u3002]"
)
_SUFFIX = re.compile(
    r"(?:(?<=...)(?:ness|ingly|ings?|edly|ed|ly|ments?|(?<![su])s)|(?<=....)(?:(?:at)?ion|er|or)s?)$"
)
_DENYING_PREFIX = re.compile(r"un(?!der|i)(?=.{3,}(?:ed|ble|ful|ary|ly|ant|al|ain|y)$)|non(?=.{4})")
_MARKS = {
    spelling: mark
    for mark, spellings in {
        ".": ". ! } \\n \\r \u3002",
        "?.": "?",
        ";": "; ( | \u2014 but however although though because while whereas which",
        "~;": "except",
        ",": ",",
        ":": ": =",
        "&": "and",
        "|": "or nor",
        "N": "not never cannot unable unavailable absent missing false",
        "n": "no non none neither without denies denying lack lacks lacking lacked",
        "~": "if unless whether avoid avoiding",
        ";~": "when until once rather instead",
        "0": "null unknown",
        "": "\\t",
        BREAK: "\0",
    }.items()
    for spelling in spellings.split()
}
_ALONE = {"\0": "\0", **dict.fromkeys("-*\u2022\u2013", ";")}  # a dash or bullet ends a clause
NUMBER_WORDS = {word: number for number, word in enumerate(word_list("ones"))}
NUMBER_WORDS |= {
    tens + (ones if number else ""): 10 * ten + number
    for ten, tens in enumerate(word_list("tens"), 2)
    for number, ones in enumerate(word_list("ones")[:10])
}


def encode(text: str) -> str:
    return _encode(text.replace("\0", " "))


def encode_each(texts: list[str]) -> list[str]:
    return _encode(" \0 ".join([text.replace("\0", " ") for text in texts])).split(BREAK)


def _encode(text: str) -> str:
    raw = text.encode(errors="replace")
    if " denied" in text:  # a patient denies a symptom; a payer's denial is a fact
        raw = _IDIOM.sub(b"denies", raw)
    raw = raw.replace(b"egative for", b"o").replace(b"ruled out", b"absent")
    raw = raw.replace(b" at no c", b" , no c")  # "covered at no cost" does not put "covered" in doubt
    if '"' in text:
        raw = raw.replace(b', "', b" ; ").replace(b',"', b" ; ").replace(b'"', b" ")
    if "{" in text and "':" in text:
        raw = raw.replace(b", '", b" ; ").replace(b"None", b"null")
    if not (tokens := (_LINE_END.sub(b" . ", raw) if "\n" in text else raw).split()):
        return ""
    # Fetching codes from memory is the dearest step of scoring, and one call overlaps the waits.
    codes = itemgetter(*map(hash, tokens))(_remembered)
    coded = "".join(codes)
    if _UNKNOWN in coded:
        codes, position = list(codes), 0
        for _ in range(coded.count(_UNKNOWN)):
            position = codes.index(_UNKNOWN, position)
            codes[position] = _learn(tokens[position])
        coded = "".join(codes)
        if len(_remembered) > MAX_REMEMBERED:
            _remembered.clear()
    return coded.replace(_NOT_ONLY, "").replace(_ONCE_DAILY, _ONCE_DAILY[-1])


def unmarked(coded: str) -> str:
    return coded.encode().translate(None, _ASCII).decode()


def listed(name: str) -> str:
    """The words of one of the lexicon's lists, coded and without marks."""
    return unmarked(encode(" ".join(word_list(name))))


def opening(sentence: str, length: int) -> str:
    """Its first characters, as patterns read them: in lower case, with plain apostrophes."""
    return sentence[:length].lower().replace("\u2019", "'")


def wording(coded: str) -> str:
    """Without marks and numbers."""
    return unmarked(_NUMBER.sub("", coded) if "#" in coded else coded)


def names(text: str, coded: str) -> str:
    """The words of a text that are proper names, drugs or diseases."""
    label_end = text.find(": ", 0, 40)  # "Remaining Balance: " has capitals, but names nothing
    found = _NAME.findall(_GLOSS.sub("", text) if "(" in text else text, max(label_end, 0))
    proper = unmarked(encode("".join(found))) if found else ""
    return proper + "".join(_MARKED_CLINICAL.findall(coded)) if "+" in coded else proper


def number_code(key: str | int) -> str:
    return "#" + _character(str(key))


def date_codes(day: date) -> list[str]:
    """The ways in which a coded text may hold the month and the day."""
    number, month = number_code(day.day), MONTHS[day.month - 1]
    return [month + number, number_code(day.month) + number, number + month]


def opposite(word: str) -> str:
    return chr(ord(word) ^ 1)


def meanings(coded: str) -> str:
    """The words alone, without polarity."""
    return _change_low_bytes(coded, _EVEN)


def opposites(coded: str) -> str:
    return _change_low_bytes(coded, _TURNED)


def _change_low_bytes(coded: str, change: bytes) -> str:
    """Without the marks, each word is four bytes of UTF-8, and its polarity is in the last."""
    raw = bytearray(coded.encode().translate(None, _ASCII))
    raw[3::4] = raw[3::4].translate(change)
    return raw.decode()


def number_key(digits: str) -> str:
    """One spelling for one value: "1,250.50" and "1250.5" agree."""
    if digits.isdigit():
        return digits.lstrip("0") or "0"
    whole, _, fraction = digits.replace(",", "").partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").rstrip(".")


def _learn(token: bytes) -> str:
    if (code := _remembered[hash(token)]) == _UNKNOWN:
        bare = token.rstrip(b".,;:")
        if len(token) - len(bare) == 1 and bare.isalpha():  # most new tokens are a known word and a mark
            code = "" if token in _TITLES else _learn(bare) + chr(token[-1])
        elif token == b"May":
            code = MONTHS[4]
        elif token.isalpha() and token[1:].islower() and (word := token.decode().lower()) not in _SHORT:
            code = _encode_piece(word) if token.islower() else _learn(token.lower())
        else:
            pieces = [piece for part in token.decode().split() for piece in _pieces(part)]
            code = "@" * bool(_CODE_SHAPE.search(token)) + "".join(map(_encode_piece, pieces))
        if len(code) < 16:
            _remembered[hash(token)] = code
    return code


def _pieces(token: str) -> list[str]:
    if token in _ALONE:
        return [_ALONE[token]]
    if "\\u" in token:
        token = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), token)
    if not token.isascii():
        letters = unicodedata.normalize("NFKD", token.replace("\u2019", "'"))
        token = "".join(letter for letter in letters if not unicodedata.combining(letter))
    bare = token.rstrip(".,;:)").lstrip("(")
    plain = bare.lower().replace("-", "")
    if plain in _SHORT or plain in NUMBER_WORDS:
        return [*_SHORT.get(plain, [plain]), *token.rpartition(bare)[2].replace(")", "")]
    return _PIECE.findall(token)


def _encode_piece(piece: str) -> str:
    word = piece.lower()
    if word in _MARKS:
        return _MARKS[word]
    if word in _LIGHT:
        return ""
    if word[-1].isdecimal() or "_" in word:
        return number_code(word if "_" in word else number_key(word))
    if word in NUMBER_WORDS:
        return number_code(NUMBER_WORDS[word])
    if word.endswith("n't"):
        return "N"
    if prefix := _DENYING_PREFIX.match(word):
        stem = _stem(word[prefix.end() :])
        return opposite(_MEANINGS.get(stem) or _character(stem[:6]))
    stem = _stem(word)
    if stem in _MEANINGS:
        return _MEANINGS[stem]
    # "offers" is light, but not "providers".
    if word[:-1] in _LIGHT if word.endswith("ers") else stem in _LIGHT_STEMS and word.endswith(_INFLECTIONS):
        return ""
    # Six letters join most derived forms. Long words are mostly medical, and share longer prefixes.
    code = _character(stem[: 6 if len(stem) < 11 else 9])
    return "+" + code if word.endswith(_CLINICAL) and len(word) > 5 else code


def _stem(word: str) -> str:
    if word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    suffix = word[-1:] in "sgydtnr" and _SUFFIX.search(word, len(word) - len("ations"))
    stem = word[: suffix.start()] if suffix else word
    if len(stem) > 3 and stem[-1] in (stem[-2], "e"):
        stem = stem[:-1]
    return stem[:-2] if len(stem) > 6 and stem.endswith("at") else stem


def _character(stem: str) -> str:
    return chr(0x10002 + 2 * (crc32(stem.encode(errors="replace")) % 0x77FFF))


def _synonyms() -> dict[str, str]:
    found: dict[str, str] = {}
    for same, opposed in table("meanings", "|"):
        code = _character(_stem(same.split()[0])[:6])
        found |= dict.fromkeys(map(_stem, same.split()), code)
        found |= dict.fromkeys(map(_stem, opposed.split()), opposite(code))
    return found


_LIGHT = frozenset(word_list("light"))
_LIGHT_STEMS = _LIGHT | {_stem(word) for word in _LIGHT if len(word) > 2}
_CLINICAL = tuple(word_list("clinical_endings"))
_MEANINGS = _synonyms()
_SHORT = {short: long.split() for shorts, long in table("short", ":") for short in shorts.split()}
_NOT_ONLY = "N" + _encode_piece("only")
_ONCE_DAILY = _encode_piece("once") + _encode_piece("daily")
MONTHS = "".join([_encode_piece(name) or _character(name) for name in word_list("months")])
# By the token's hash, so that it holds no text.
_remembered: defaultdict[int, str] = defaultdict(_UNKNOWN.__str__)
