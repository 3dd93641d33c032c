"""Read the words at an offset as far as they can be one person's name."""

import re
from string import ascii_lowercase

from msgspec import Struct

from argus_otel.phi import lexicon
from argus_otel.phi.prose.dates import MONTHS
from argus_otel.phi.prose.vocabulary import COMMON, EVERYDAY, GIVEN_NAMES, JARGON, PROPER_NOUNS
from argus_otel.phi.view import View

MAX_WORDS = 5
_MAX_PARTICLE_CHARS = len(" van der")
_MAX_DESCRIBED = 16_384  # by the hash of each word, so no text is kept: under 3 MB

_WORD = re.compile(
    r"[A-Za-z]{1,30}+(?=[ ,])|"  # the usual case of the line below, and twice as quick
    r"(?:[OoDd]')?[A-Za-z]{1,30}+(?:(?:-|'(?![sS]\b|(?i:ll|re|ve|[dmt])\b))[A-Za-z]{2,30}+){0,2}"
    r"(?![\w(=]|://|\.(?!(?:pdf|docx?|txt|rtf|tiff?|jpe?g|dcm)\b)[a-z]{2})"  # not code or a host, but "Ann Lee.pdf"
)
_NAME_CASE = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|[OD]')?[A-Z][a-z]*(?:['-][A-Za-z][a-z]*)*")
_VOWEL = re.compile("[aeiouy]")
_MEDICAL_ENDING = re.compile(
    r"(?:itis|osis|emia|pathy|ectomy|plasty|scopy|[aiu]mab|inib|tion|ology|ment|ness)$"
)
_SUFFIX = re.compile(r"(?:, | )(?:jr|sr|ii|iii)\b")
_NEVER = (
    JARGON - {"ana", "ed", "ada", "tia", "ami", "claude", "molina", "asa", "alexa"}
    | lexicon.TITLES
    | {"md", "rn", "np"}
)
_NOT_IN_LOWER_CASE = ((EVERYDAY - COMMON) | lexicon.FUNCTION_WORDS).difference(
    ascii_lowercase, lexicon.PARTICLES
)


class Word(Struct, frozen=True, gc=False):
    """What the lists and its case say of a word."""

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


class Name(Struct, gc=False):
    start: int
    end: int
    words: list[Word]
    texts: list[str]
    """The words in lower case."""
    capitalised: bool
    """Written as "Smith". In "SMITH" and "smith", case tells nothing."""
    is_listed: bool = False
    """A given name with a surname or an initial."""


_INITIAL = Word(initial=True)
_described: dict[int, Word] = {}


def read_name(view: View, start: int, trusted: bool = False) -> Name | None:
    """`trusted` says that a name must start here, as after "Mrs.", so any capitalised word will do."""
    text, position, name_end = view.text, start, start
    words: list[Word] = []
    texts: list[str] = []
    case, full_words = "", 0
    while (match := _WORD.match(text, position)) and (written := match[0]) not in _NOT_IN_LOWER_CASE:
        end, lower = position + len(written), written.lower()
        if len(written) == 1:
            dotted = text[end : end + 1] == "."
            if not _is_initial(view, written, end, case, dotted):
                break
            word, position = _INITIAL, end + dotted + text.startswith(" ", end + dotted)
        elif lower in lexicon.PARTICLES and _is_particle(view, lower, end, opens=not (words or trusted)):
            if end > name_end + _MAX_PARTICLE_CHARS:
                break
            position = end + 1
            continue
        else:
            word = describe(written)
            if not word.case or (words and not _goes_with(word, lower, case, text[end : end + 1])):
                break
            if not _can_follow(words, full_words, word, lower, trusted, text[position - 2] == "."):
                break
            case, full_words, position = case or word.case, full_words + 1, end + 1
        words.append(word)
        texts.append(lower)
        name_end = end
        if len(words) == MAX_WORDS or not (word.initial or text[end : end + 1] == " "):
            break
    if not case:
        return None
    if suffix := _SUFFIX.match(view.lower, name_end):
        name_end = suffix.end()
    capitalised = case == "title"
    return Name(
        start, name_end, words, texts, capitalised, len(words) > 1 and is_listed(words, texts, capitalised)
    )


def read_unusual_name(view: View, start: int) -> Name | None:
    """Where a name is expected, it may open with a rare word of the dictionary, as "Zed Okonkwo" does."""
    name = read_name(view, start, trusted=True)
    if name and len(name.words) > 1 and name.words[-1].distinct:
        return name if name.words[-1].surname or not name.words[0].everyday else None
    return None


def is_listed(words: list[Word], texts: list[str], capitalised: bool) -> bool:
    first, last = words[0], words[-1]
    if not (first.given or first.initial):
        return False
    if last.initial:
        return first.common or (first.distinct and capitalised)
    if first.initial:
        return last.distinct and last.common
    if capitalised:
        return last.common or (first.common and last.distinct) or (first.distinct and last.listed)
    if first.common and (last.common or (last.distinct and last.listed)):
        return True
    return first.distinct and last.distinct and (last.common or (last.surname and len(texts[0]) > 3))


def _goes_with(word: Word, text: str, case: str, following: str) -> bool:
    """It is written like the words before it, or is a surname in capitals, and it is not the next label."""
    if word.ordinary and following == ":":
        return False
    return case in ("", word.case) or (
        word.case == "upper" and case == "title" and word.surname and len(text) > 3
    )


def _is_particle(view: View, word: str, end: int, opens: bool) -> bool:
    """The "de" of "de Souza". "Al" may open a name, and "Le" close one."""
    if not view.text.startswith(" ", end) or (opens and word not in ("van", "von", "de")):
        return False
    return word not in ("le", "du", "di") or view.shape.startswith(" Aa", end)


def describe(written: str) -> Word:
    word = _described.get(hash(written))
    if word is None:
        if len(_described) >= _MAX_DESCRIBED:
            _described.clear()
        word = _described[hash(written)] = _look_up(written)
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
            odd = len(plain) < 3 or not _VOWEL.search(plain) or _MEDICAL_ENDING.search(plain)
            ordinary = bool(odd) or plain in PROPER_NOUNS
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
    )


def _name_case(written: str, text: str) -> str:
    if text in _NEVER:
        return ""
    if written != text and not written.isupper():
        return "title" if _NAME_CASE.fullmatch(written) else ""
    return "" if text in EVERYDAY and text not in COMMON else "lower" if written == text else "upper"


def _is_initial(view: View, letter: str, end: int, case: str, dotted: bool) -> bool:
    if view.text[end : end + 1] in ("/", "'", "-", "&") and not view.lower.startswith("'s", end):
        return False  # "w/", "I'm", "x-ray"
    if letter.islower() and case in ("title", "upper"):
        return False
    return (
        dotted
        or (letter not in "aAiI" and bool(case))
        or (case == "title" and view.shape.startswith(" Aa", end))
    )


def _can_follow(
    words: list[Word], full_words: int, word: Word, text: str, trusted: bool, after_dot: bool
) -> bool:
    """The longer a name is already, and the more ordinary the word, the better it must be known as a name."""
    capitalised = word.case == "title"
    may_open_sentence = after_dot and full_words > 0  # "Anna S. Started on ..."
    if words and text in MONTHS and not word.common:
        return False
    if text in lexicon.FUNCTION_WORDS:
        is_name = text in ("will", "may") or (trusted and not words and word.surname)
        return is_name and capitalised and not may_open_sentence
    if not word.ordinary:
        return capitalised or full_words < 2 or word.listed
    if word.everyday and full_words > 1:
        return capitalised and word.common
    if not capitalised:
        return word.common or (word.listed and not word.everyday and full_words < 2)
    if word.listed or (trusted and not full_words):
        return True
    after_given_name = full_words == 1 and words[0].given and not words[0].ordinary and not may_open_sentence
    return after_given_name and not word.everyday and not _MEDICAL_ENDING.search(text)
