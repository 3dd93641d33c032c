"""Read the words at an offset as far as they can be one person's name."""

import re
from string import ascii_lowercase

from msgspec import Struct

from argus_otel.phi import lexicon
from argus_otel.phi.prose.names.words import INITIAL, Word, describe, described
from argus_otel.phi.prose.vocabulary import COMMON, EVERYDAY
from argus_otel.phi.view import View

MAX_WORDS = 5
_MAX_PARTICLE_CHARS = len(" van der")

_WORD = re.compile(
    r"[A-Za-z]{1,30}+(?=[ ,])|"  # the usual case of the line below, and twice as quick
    r"(?:[OoDd]')?[A-Za-z]{1,30}+(?:(?:-|'(?![sS]\b|(?i:ll|re|ve|[dmt])\b))[A-Za-z]{2,30}+){0,2}"
    r"(?![\w(=]|://|\.(?!(?:pdf|docx?|txt|rtf|tiff?|jpe?g|dcm)\b)[a-z]{2})"  # not code or a host, but "Ann Lee.pdf"
)
_SHOUTED = re.compile(r"([A-Z]{2,30}+)(?:, ?| )([A-Z]{2,30}+)(?: [A-Z]\b)?(?=  |[\t\r\n,;]|$)")
_SUFFIX = re.compile(r"(?:, | )(?:jr|sr|ii|iii)\b")
NOT_IN_LOWER_CASE = ((EVERYDAY - COMMON) | lexicon.FUNCTION_WORDS).difference(
    ascii_lowercase, lexicon.PARTICLES
)


class Name(Struct, gc=False):
    start: int
    end: int
    words: list[Word]
    capitalised: bool
    """Written as "Smith". In "SMITH" and "smith", case tells nothing."""
    is_listed: bool = False
    """A given name with a surname or an initial."""


def read_name(view: View, start: int, trusted: bool = False) -> Name | None:
    """`trusted` says that a name must start here, as after "Mrs.", so any capitalised word will do."""
    text, position, name_end = view.text, start, start
    words: list[Word] = []
    case, full_words = "", 0
    while match := _WORD.match(text, position):
        written, end = match[0], match.end()
        if written >= "a" and written in NOT_IN_LOWER_CASE:
            break
        following = text[end : end + 1]
        if end == position + 1:
            dotted = following == "."
            if not _is_initial(view, written, end, case, dotted):
                break
            word, position = INITIAL, end + dotted + text.startswith(" ", end + dotted)
        else:
            word = described.get(hash(written)) or describe(written)
            if word.particle and _is_particle(view, written.lower(), end, opens=not (words or trusted)):
                if end > name_end + _MAX_PARTICLE_CHARS:
                    break
                position = end + 1
                continue
            if not word.case or (case and case != word.case and not _is_shouted_surname(word, case)):
                break
            if words and (word.only_month or (word.ordinary and following == ":")):  # or the next label
                break
            if word.ordinary or word.function_word:
                if not _can_follow(words, full_words, word, trusted, text[position - 2] == "."):
                    break
            elif full_words > 1 and word.case != "title" and not word.listed:
                break
            case, full_words, position = case or word.case, full_words + 1, end + 1
        words.append(word)
        name_end = end
        if (following != " " and not word.initial) or len(words) == MAX_WORDS:
            break
    if not case:
        return None
    if suffix := _SUFFIX.match(view.lower, name_end):
        name_end = suffix.end()
    capitalised = case == "title"
    return Name(start, name_end, words, capitalised, len(words) > 1 and is_listed(words, capitalised))


def read_unusual_name(view: View, start: int) -> Name | None:
    """Where a name is expected, it may open with a rare word of the dictionary, as "Zed Okonkwo" does."""
    name = read_name(view, start, trusted=True)
    if name and len(name.words) > 1 and name.words[-1].distinct:
        return name if name.words[-1].surname or not name.words[0].everyday else None
    return None


def read_shouted_name(view: View, start: int) -> Name | None:
    """Where a name is declared in capitals, it may be made of everyday words, as "BELL, RUSTY" is."""
    if not (match := _SHOUTED.match(view.text, start)):
        return None
    words = [describe(written.title()) for written in match.groups()]
    may_be_names = all(
        [word.case and (word.listed or word.distinct) and not word.function_word for word in words]
    )
    if may_be_names and any([word.given for word in words]):
        return Name(start, match.end(), words, capitalised=False, is_listed=True)
    return None


def is_listed(words: list[Word], capitalised: bool) -> bool:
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
    return first.distinct and last.distinct and (last.common or (last.surname and not first.short))


def _is_shouted_surname(word: Word, case: str) -> bool:
    """The one word that may differ in case from those before it, as in "Ada OKAFOR"."""
    return word.case == "upper" and case == "title" and word.surname and not word.short


def _is_particle(view: View, word: str, end: int, opens: bool) -> bool:
    """The "de" of "de Souza". "Al" may open a name, and "Le" close one."""
    if not view.text.startswith(" ", end) or (opens and word not in ("van", "von", "de")):
        return False
    return word not in ("le", "du", "di") or view.shape.startswith(" Aa", end)


def _is_initial(view: View, letter: str, end: int, case: str, dotted: bool) -> bool:
    if view.text[end : end + 1] in ("/", "'", "-", "&") and not view.lower.startswith("'s", end):
        return False  # "w/", "I'm", "x-ray"
    if letter.islower() and case in ("title", "upper"):
        return False
    return (
        dotted
        or (letter not in "aAiI" and bool(case))
        or (case == "title" and view.shape.startswith((" Aa", "\n", "\r", ","), end))
        or (case == "title" and end == len(view.text))
    )


def _can_follow(words: list[Word], full_words: int, word: Word, trusted: bool, after_dot: bool) -> bool:
    """The longer a name is already, the better an ordinary word must be known as a name."""
    capitalised = word.case == "title"
    may_open_sentence = after_dot and full_words > 0  # "Anna S. Started on ..."
    if word.function_word:
        is_name = word.modal or (trusted and not words and word.surname)
        return is_name and capitalised and not may_open_sentence
    if word.everyday and full_words > 1:
        return capitalised and word.common
    if not capitalised:
        return word.common or (word.listed and not word.everyday and full_words < 2)
    if word.listed or (trusted and not full_words):
        return True
    after_given_name = full_words == 1 and words[0].given and not words[0].ordinary and not may_open_sentence
    return after_given_name and not word.everyday and not word.medical
