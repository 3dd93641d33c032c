"""What the word lists and its case say of one word."""

import re
from functools import cache

from msgspec import Struct

from argus_otel.phi import lexicon
from argus_otel.phi.prose.dates import MONTHS
from argus_otel.phi.prose.vocabulary import (
    CITIES,
    COMMON,
    EVERYDAY,
    GIVEN_NAMES,
    JARGON,
    NAMED_THINGS,
    REGIONS,
)

_MAX_DESCRIBED = 16_384  # by the hash of each word, so no text is kept: under 1.5 MB

_NAME_CASE = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|[OD]')?[A-Z][a-z]*(?:['-][A-Za-z][a-z]*)*")
_VOWEL = re.compile("[aeiouy]")
_MEDICAL_ENDINGS = tuple(
    "itis osis emia pathy ectomy plasty scopy amab imab umab inib tion ology ment ness".split()
)
_NEVER = (
    JARGON - {"ana", "ed", "ada", "tia", "ami", "claude", "molina", "asa", "alexa"}
    | lexicon.TITLES
    | {"md", "rn", "np"}
)
_ALSO_SURNAMES = ("law", "ring", "block")


class Word(Struct, frozen=True, gc=False):
    case: str = ""
    """One of "title", "upper" or "lower"; empty where no name is written so."""
    initial: bool = False
    given: bool = False
    surname: bool = False
    listed: bool = False
    """It is a given name or a surname."""
    common: bool = False
    in_dictionary: bool = False
    ordinary: bool = False
    """It is in the dictionary, or is unlisted and looks like no name."""
    everyday: bool = False
    distinct: bool = False
    """More likely a name than a word."""
    short: bool = False
    """It has under four letters."""
    particle: bool = False
    function_word: bool = False
    modal: bool = False
    """It is "will" or "may"."""
    only_month: bool = False
    medical: bool = False
    place_or_thing: bool = False
    """It is a given name, and a month, a state, a country or an eponym too."""
    city: bool = False
    """It is a given name and a city."""
    names_thing: bool = False
    """As "syndrome" does."""


INITIAL = Word(initial=True, short=True)
described: dict[int, Word] = {}
"""A plain dict, since a reader asks it for every word."""


def describe(written: str) -> Word:
    word = described.get(hash(written))
    if word is None:
        if len(described) >= _MAX_DESCRIBED:
            described.clear()
        word = described[hash(written)] = _shared(_look_up(written))
    return word


def are_one_name(one: str, other: str) -> bool:
    """A given name and a surname, in either order. "Austin" and "Texas" are not."""
    if " " in one + other or other.lower() in REGIONS or min(len(one), len(other)) < 3:
        return False
    first, second = describe(one), describe(other)
    alike = bool(first.case) and first.case == second.case
    return alike and (_is_given_and_surname(first, second) or _is_given_and_surname(second, first))


def _is_given_and_surname(given: Word, surname: Word) -> bool:
    if not (given.given and (given.common or given.distinct)):
        return False
    return surname.common or (surname.distinct and (surname.listed or given.common))


@cache  # a few hundred descriptions serve all words, and so stay in the CPU's cache
def _shared(word: Word) -> Word:
    return word


def _look_up(written: str) -> Word:
    text = written.lower()
    if "-" in text:
        parts = [describe(part) for part in text.split("-")]
        given, common = all(part.given for part in parts), all(part.common for part in parts)
        listed = [part.listed for part in parts]
        surname = any(listed) and all(part.listed or not part.ordinary for part in parts)
        ordinary = not all(listed) and any(part.ordinary and not part.common for part in parts)
        everyday = in_dictionary = False
    else:
        plain = text.replace("'", "")
        everyday, given, common = plain in EVERYDAY, plain in GIVEN_NAMES, plain in COMMON
        ordinary = in_dictionary = everyday or plain in lexicon.DICTIONARY
        surname = (common and not given) or plain in lexicon.SURNAMES
        if not (ordinary or given or surname):
            odd = len(plain) < 3 or not _VOWEL.search(plain) or plain.endswith(_MEDICAL_ENDINGS)
            ordinary = odd or plain in lexicon.PROPER_NOUNS
    return Word(
        case=_name_case(written, text),
        given=given,
        surname=surname,
        listed=given or surname,
        common=common,
        in_dictionary=in_dictionary and "'" not in text,
        ordinary=ordinary,
        everyday=everyday,
        distinct=not everyday and (common or not ordinary),
        short=len(text) < 4,
        particle=text in lexicon.PARTICLES,
        function_word=text in lexicon.FUNCTION_WORDS,
        modal=text in ("will", "may"),
        only_month=text in MONTHS and not common,
        medical=text.endswith(_MEDICAL_ENDINGS),
        place_or_thing=given and (text in MONTHS or text in REGIONS or text in lexicon.PROPER_NOUNS),
        city=given and text in CITIES,
        names_thing=text in NAMED_THINGS and text not in _ALSO_SURNAMES,
    )


def _name_case(written: str, text: str) -> str:
    if text in _NEVER:
        return ""
    if written != text and not written.isupper():
        return "title" if _NAME_CASE.fullmatch(written) else ""
    return "" if text in EVERYDAY and text not in COMMON else "lower" if written == text else "upper"
