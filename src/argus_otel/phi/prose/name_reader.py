"""Read the words at an offset as far as they can be one person's name."""

import re
from typing import NamedTuple

from argus_otel.phi import lexicon
from argus_otel.phi.prose.dates import MONTHS
from argus_otel.phi.prose.vocabulary import COMMON, EVERYDAY, GIVEN_NAMES, JARGON, PROPER_NOUNS
from argus_otel.phi.view import View

MAX_WORDS = 5
_MAX_PARTICLE_CHARS = len(" van der")
_MAX_MEMO = 1000

_WORD = re.compile(
    r"(?:[OoDd]')?[A-Za-z]{1,30}+(?:(?:-|'(?![sS]\b|(?i:ll|re|ve|[dmt])\b))[A-Za-z]{2,30}+){0,2}(?![\w(=]|\.[a-z]{2}|://)"
)
_PLAIN_WORD = re.compile(r"([a-z]{2,20}+)(?![-'])")
_NAME_CASE = re.compile(r"(?:Ma?c|D[aeiu]|L[ae]|Van|[OD]')?[A-Z][a-z]*(?:['-][A-Za-z][a-z]*)*")
_VOWEL = re.compile("[aeiouy]")
_MEDICAL_ENDING = re.compile(
    r"(?:itis|osis|emia|pathy|ectomy|plasty|scopy|[aiu]mab|inib|tion|ology|ment|ness)$"
)
_SUFFIX = re.compile(r",? (?:jr|sr|ii|iii)\b")
_NEVER = (
    JARGON - {"ana", "ed", "ada", "tia", "ami", "claude", "molina", "asa", "alexa"}
    | lexicon.TITLES
    | {"md", "rn", "np"}
)
_NOT_FIRST = (EVERYDAY - COMMON) | (lexicon.FUNCTION_WORDS - {"s"})


class Word(NamedTuple):
    text: str
    end: int
    initial: bool = False
    given: bool = False
    surname: bool = False
    common: bool = False
    ordinary: bool = False
    """It is in the dictionary."""
    everyday: bool = False

    @property
    def listed(self) -> bool:
        return self.given or self.surname

    @property
    def distinct(self) -> bool:
        """More likely a name than a word."""
        return not self.initial and not self.everyday and (self.common or not self.ordinary)


class Name(NamedTuple):
    start: int
    end: int
    words: list[Word]
    capitalised: bool
    """Written as "Smith". In "SMITH" and "smith", case tells nothing."""

    @property
    def is_listed(self) -> bool:
        """A given name with a surname or an initial."""
        first, last = self.words[0], self.words[-1]
        if len(self.words) < 2 or not (first.given or first.initial):
            return False
        if last.initial:
            return first.common or (first.distinct and self.capitalised)
        if first.initial:
            return last.distinct and last.common
        if self.capitalised:
            return last.common or (first.common and last.distinct) or (first.distinct and last.listed)
        if first.common and (last.common or (last.distinct and last.listed)):
            return True
        return first.distinct and last.distinct and (last.common or (last.surname and len(first.text) > 3))


def read_name(view: View, start: int, trusted: bool = False) -> Name | None:
    """`trusted` says that a name must start here, as after "Mrs.", so any capitalised word will do."""
    if not trusted and (word := _PLAIN_WORD.match(view.text, start)) and word[1] in _NOT_FIRST:
        return None
    if (start, trusted) not in view.memo:
        if len(view.memo) > _MAX_MEMO:
            view.memo.clear()
        view.memo[start, trusted] = _read(view, start, trusted)
    name: Name | None = view.memo[start, trusted]
    return name


def _read(view: View, start: int, trusted: bool) -> Name | None:
    text, position = view.text, start
    words: list[Word] = []
    case = ""
    while len(words) < MAX_WORDS and (match := _WORD.match(text, position)):
        written, end = match[0], match.end()
        lower = written.lower()
        if len(written) == 1:
            dotted = text.startswith(".", end)
            if not _is_initial(view, written, end, case, dotted):
                break
            words.append(Word(lower, end, initial=True))
            position = end + dotted + text.startswith(" ", end + dotted)
            continue
        if not (lower in lexicon.PARTICLES and _is_particle(view, lower, end, opens=not (words or trusted))):
            own_case = "lower" if written == lower else "upper" if written.isupper() else "title"
            if not _is_written_as_name(written, lower, own_case):
                break
            word = describe(lower, end)
            shouted_surname = own_case == "upper" and case == "title" and word.surname and len(lower) > 3
            next_label = words and word.ordinary and text.startswith(":", end)
            if next_label or (case not in ("", own_case) and not shouted_surname):
                break
            if not _can_follow(words, word, own_case == "title", trusted, text[position - 2] == "."):
                break
            words.append(word)
            case = case or own_case
        if not text.startswith(" ", end) or end > (words[-1].end if words else start) + _MAX_PARTICLE_CHARS:
            break
        position = end + 1
    if not case:
        return None
    suffix = _SUFFIX.match(view.lower, words[-1].end)
    return Name(start, suffix.end() if suffix else words[-1].end, words, case == "title")


def _is_particle(view: View, word: str, end: int, opens: bool) -> bool:
    """The "de" of "de Souza". "Al" may open a name, and "Le" close one."""
    if not view.text.startswith(" ", end) or (opens and word not in ("van", "von", "de")):
        return False
    return word not in ("le", "du", "di") or view.shape.startswith(" Aa", end)


def _is_written_as_name(written: str, lower: str, case: str) -> bool:
    if case == "title":
        return lower not in _NEVER and bool(_NAME_CASE.fullmatch(written))
    return lower not in _NEVER and (lower not in EVERYDAY or lower in COMMON)


def describe(word: str, end: int = 0) -> Word:
    if "-" in word:
        parts = [describe(part) for part in word.split("-")]
        return Word(
            word,
            end,
            given=all(part.given for part in parts),
            surname=all(part.listed or not part.ordinary for part in parts)
            and any(part.listed for part in parts),
            common=all(part.common for part in parts),
            ordinary=any(part.ordinary and not part.common for part in parts)
            and not all(part.listed for part in parts),
        )
    plain = word.replace("'", "")
    everyday = plain in EVERYDAY
    ordinary = everyday or plain in lexicon.DICTIONARY
    given, common = plain in GIVEN_NAMES, plain in COMMON
    surname = (common and not given) or plain in lexicon.SURNAMES
    if not (ordinary or given or surname):
        ordinary = (
            len(plain) < 3
            or not _VOWEL.search(plain)
            or bool(_MEDICAL_ENDING.search(plain))
            or plain in PROPER_NOUNS
        )
    return Word(word, end, False, given, surname, common, ordinary, everyday)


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


def _can_follow(words: list[Word], word: Word, capitalised: bool, trusted: bool, after_dot: bool) -> bool:
    """The longer a name is already, and the more ordinary the word, the better it must be known as a name."""
    full_words = sum(not earlier.initial for earlier in words)
    may_open_sentence = bool(full_words) and after_dot  # "Anna S. Started on ..."
    if words and word.text in MONTHS and not word.common:
        return False
    if word.text in lexicon.FUNCTION_WORDS:
        is_name = word.text in ("will", "may") or (trusted and not words and word.surname)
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
    return after_given_name and not word.everyday and not _MEDICAL_ENDING.search(word.text)
