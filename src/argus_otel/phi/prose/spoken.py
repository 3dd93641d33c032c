"""Numbers and names as a caller dictates them: "five one two ...", "Y T H 8 4 9 ..." and "W-R-E-N-N"."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from argus_otel.phi.context import IN_RECORD, LIKELY, Candidate
from argus_otel.phi.prose.cues import label_before
from argus_otel.phi.prose.numbers import NOT_IDS, TOLL_FREE
from argus_otel.phi.view import View, words_of

RULE = "dictated"

_DIGITS = dict(
    zip("zero oh one two three four five six seven eight nine".split(), "00123456789", strict=True)
)
_PAIRS = """ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty
    sixty seventy eighty ninety""".split()
NUMBER_WORDS = frozenset([*_DIGITS, *_PAIRS])
_NUMBER = rf"(?:{'|'.join([*_DIGITS, *_PAIRS])})\b"
_IN_WORDS = re.compile(rf"[a-z]++(?:(?:,? (?:dash |double |triple )?|-){_NUMBER}){{3,24}}")
_GOES_ON = re.compile(rf"\b{_NUMBER}(?:,? (?:dash |double |triple )?|-)$")
_DOMAIN = re.compile(r"dot (?:com|org|net|edu|gov)\b")
_MAILBOX = re.compile(
    r"\b(?!(?:us|me|it|them|online|website|site) at)(?:\w+ (?:dot|underscore) ){0,3}\w+ at \w+ $"
)
_ONE_BY_ONE = re.compile(r"0(?<![\w.]0)(?:[ -][0A]\b(?![.,]0)){3,24}")
_LETTERS_FIRST = re.compile(r"(?:\bA[ -]){1,5}$")
_SPELLED = re.compile(r"-A-A(?<=\bA-A-A)(?:-A){1,24}\b")
_PHONE_DIGITS = 9  # as many as a phone number or an SSN, which need no label


def number_in_words(view: View, word: str, start: int) -> list[Candidate]:
    run = _IN_WORDS.match(view.lower, start)
    if not run or _GOES_ON.search(view.lower, start - 20, start):
        return []
    digits = "".join([_DIGITS.get(word, "") for word in words_of(run[0])])
    return _weighed(view, start, run.end(), digits, is_sure=len(digits) >= _PHONE_DIGITS)


def email(view: View, dot: str, start: int) -> list[Candidate]:
    """As in "ada dot okafor at example dot com"."""
    domain = _DOMAIN.match(view.lower, start)
    mailbox = domain and _MAILBOX.search(view.lower, start - 80, start)
    return [Candidate(mailbox.start(), domain.end(), "EMAIL", LIKELY, RULE)] if domain and mailbox else []


def find_spaced_digits(view: View) -> Iterator[Candidate]:
    for run in _ONE_BY_ONE.finditer(view.shape):
        letters = _LETTERS_FIRST.search(view.shape, run.start() - 10, run.start())
        digits = view.text[run.start() : run.end() : 2]
        yield from _weighed(view, (letters or run).start(), run.end(), digits, is_sure=False)


def find_spelled_names(view: View) -> list[Candidate]:
    return [
        Candidate(run.start() - 1, run.end(), "NAME", IN_RECORD, RULE)
        for run in _SPELLED.finditer(view.shape)
        if view.lower[run.start() - 1 : run.end() : 2] not in ascii_lowercase
    ]


def _weighed(view: View, start: int, end: int, digits: str, is_sure: bool) -> list[Candidate]:
    label = label_before(view, start, looks_like_id=len(digits) > 5)
    if TOLL_FREE.match(f"{digits[:-7]} ") and len(digits) > _PHONE_DIGITS:
        return []
    if label and label.kind not in NOT_IDS:
        return [Candidate(start, end, label.kind, label.weight, RULE)]
    is_counting = len(digits) > 3 and (digits in "01234567890" or digits in "9876543210")
    if is_counting or (len(digits) > 3 and not digits.strip("01")):
        return []
    return [Candidate(start, end, "ID", LIKELY if is_sure else IN_RECORD, RULE)]
