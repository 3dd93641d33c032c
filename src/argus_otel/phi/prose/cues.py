"""What the words just before a value say about it."""

import re

from argus_otel.cache import Cache, lazy
from argus_otel.phi.context import ONLY_BESIDE_PATIENT
from argus_otel.phi.decoding import BLANK
from argus_otel.phi.labels import ORGANISATIONS, PATIENT_ROLES, Label, label_of, may_end_label
from argus_otel.phi.lexicon import any_word, terms
from argus_otel.phi.prose.vocabulary import INSURERS, INSURERS_TOO
from argus_otel.phi.view import View, words_of

LABEL_CACHE_BYTES = 500_000
_ENTRY_BYTES = 200
_REACH = 48  # of a label


class Cue:
    """A pattern that ends where a value starts. It is tried only after one of its words."""

    def __init__(self, words: str, pattern: str, reach: int) -> None:
        """In the pattern, WORD stands for any of the words."""
        self.words, self._reach = terms(words), reach
        self._source = f"(?:{pattern.replace('WORD', any_word(words))})$"

    @lazy
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(self._source)

    def before(self, view: View, start: int) -> bool:
        if self.words.isdisjoint(view.said) or self.words.isdisjoint(view.words_before(start, self._reach)):
            return False
        return bool(self._pattern.search(view.lower, start - self._reach, start))


EXAMPLE = Cue(
    "g eg example examples format placeholder",
    r"(?:e\.g\b\.?|eg(?<!\weg)\b|examples?['\"]?:|format(?<!\wformat)\b|placeholder)[^\n.;)]{0,20}|for example\W{1,3}",
    44,
)
"""As in a tool's description: "the member id, e.g. XYZ123456"."""
TODAY = Cue(
    "today current currentdate currenttime currentday cut cutoff now date version apiversion",
    r"(?:today(?:'s)?(?:[ _]date)?(?: is|['\"]?[:=])|current[ _]?(?:date|time|day)|date today|cut-?off|now(?<!\wnow) is"
    r"|the date is|version(?=\W{1,4}$)\W+)[a-z ,:='\"]{0,22}",
    40,
)
PUBLICATION = Cue(
    "effective published updated revised released issued guideline guidelines approved",
    r"WORD[^.\n]{0,16}",
    40,
)
CODE = Cue("ndc snomed sct loinc rxnorm rxcui pmid cpt icd code version doi isbn", r"WORD[^\n]{0,12}", 24)
CALL = Cue("call text reach reached contact message messages number", r"WORD(?: \w+){0,3}\W{1,3}", 40)
CARD = Cue("card cards cc", r"WORD(?s:.*)", 40)
INSURANCE = Cue(
    "insurance insurer insurers insured payer payers payor carrier covered coverage plan policy bill billed",
    r"WORD[^.\n]{0,60}",
    72,
)
SIGN_OFF = Cue(
    "regards sincerely cheers thanks best warmly", r"WORD,[ \r]*+\n(?:[^\n]{0,80}+\n){1,6}[^\n]{0,24}", 240
)
"""What follows is the writer's signature."""
WORDS = frozenset().union(
    *(cue.words for cue in (EXAMPLE, TODAY, PUBLICATION, CODE, CALL, CARD, INSURANCE, SIGN_OFF))
)

_LINKS = terms("is was of on as at being reads ending ends in with last four digits are timestamp")
_ONE_BREAK = bytes.maketrans(f"0123456789,?!|{{}}{BLANK}".encode(), b";" * 17)
_SENTENCE_BREAK = re.compile(r"(?s).*(?:\. (?<=[a-z]{5}\. )|\n\s*\n|\n(?=.*[a-z]))")
_SOFTWARE = terms("""
    request req trace span parent session run job task process thread message call tool user order transaction
    correlation event commit build model file response error node tenant project issue ticket payer tax product
""")
_AFTER_LAST_NUMBER = re.compile(r"\d{3}(?:[ -]?[a-z]{3,6}\W*\n)?")
_COLLECTION = re.compile(r"/(patient|member|claim|encounter|subscriber)s?/$")
_OURS = ORGANISATIONS | terms("our us center institute foundation line staff team questions information")
_TWO_WORDS = re.compile(r"([a-z']+) ([a-z]+)")
_THEIRS = terms("patient home my his her cell")

_ASIDE = r" ?\([^()\n\0]{1,40}\)| \[[^\[\]\n\0]{1,40}\]"
_TAG = r"</?(?!tr\b|(?<=<)th\b)[a-z][^<>]{0,100}+>"  # not into another row or heading
_BAR = r"\|(?![^\n]{0,400}+\n[ |:]{0,4}--)"  # not in the headings of a Markdown table
MARKUP = rf"(?:{_ASIDE})?(?:[ :*]{{0,40}}+(?:{_TAG}\s{{0,40}}+|{_BAR})){{0,8}}+[ :*=#]{{0,40}}+"
"""What a form puts between a label and its value: " (from card): ", ":</b> " or " | "."""
_MARKUP_AT_END = re.compile(rf"(?<=[a-z#.])(?=[ (:*<|]){MARKUP}\s{{0,12}}+$")
_labels: Cache[tuple[Label | None]] = Cache(LABEL_CACHE_BYTES)
"""By the hash of the words before a value, which a form or a tool's result says again and again."""


def label_before(view: View, start: int, looks_like_id: bool = False) -> Label | None:
    if view.text[start - 1 : start] in "^~&,":  # a delimiter, or the start of the text
        return None
    before = view.lower[start - _REACH if start > _REACH else 0 : start]
    end = before.rstrip(" \r\n:*=#")[-1:]  # a bar is markup in a table's row, and not in HL7
    if end in ")]>|" and (end != "|" or " |" in before or "\n|" in before or view.text[0] == "|"):
        markup = _MARKUP_AT_END.search(view.lower, start - 200, start)
        if markup and (
            label := _label_at(view, markup.start(), view.before(markup.start(), _REACH), looks_like_id)
        ):
            return label
    return _label_at(view, start, before, looks_like_id)


def _label_at(view: View, end: int, before: str, looks_like_id: bool) -> Label | None:
    if before[-1:] in "|":
        return None
    if before[-1] == "/" and (path := _COLLECTION.search(before[-16:])):
        return label_of([path[1], "id"])
    if "#" not in before and not may_end_label(_unlinked(view.words_before(end, _REACH))[-1]):
        return None
    clause = before.encode().translate(_ONE_BREAK).rpartition(b";")[2]
    if not (known := _labels.get(key := hash(clause) + looks_like_id)):
        _labels.keep(key, known := (_label_ending(clause.decode(), looks_like_id),), _ENTRY_BYTES)
    return known[0]


def _label_ending(before: str, looks_like_id: bool) -> Label | None:
    if (". " in before or "\n" in before) and (sentence := _SENTENCE_BREAK.match(before)):
        before = before[sentence.end() :]
    words = _unlinked(words_of(before.replace("#", " no ")))
    label = label_of(words, looks_like_id)
    if not label and words[-1] in ("id", "identifier", "no") and _SOFTWARE.isdisjoint(words[-3:]):
        in_prose = '"' not in before[-6:] and not before.rstrip(" :=").endswith("_id")
        return Label("ID", ONLY_BESIDE_PATIENT) if in_prose and (looks_like_id or words[-1] != "no") else None
    return label


def _unlinked(words: list[str]) -> list[str]:
    """Without the "is" or "ending in" that links a label to its value. Never empty."""
    while words and words[-1] in _LINKS:
        words.pop()
    return words or [""]


def is_of_writer(view: View, start: int) -> bool:
    """In a system prompt or a signature, a labelled phone number is more likely an office's than a patient's."""
    before = view.before(start, 1000)
    return "you are a" in before or "assistant" in before or SIGN_OFF.before(view, start)


def is_insurer(view: View, start: int) -> bool:
    words = _TWO_WORDS.match(view.lower, start)
    phrase = f"{words[1]}_{words[2]}" if words else ""
    return phrase in INSURERS or (phrase in INSURERS_TOO and INSURANCE.before(view, start))


def belongs_to_organisation(view: View, start: int) -> bool:
    """As in "call our office at": such a phone number or address is no patient's."""
    words = words_of(_AFTER_LAST_NUMBER.split(view.before(start, 60))[-1])[-7:]
    if words in (["or", "fax"], ["or", "by", "fax"]):  # "... Appeals, PO Box 14, or fax"
        words = view.words_before(start, 100)
    if "information" in words and not PATIENT_ROLES.isdisjoint(words):  # the heading of a form
        words.remove("information")
    return not _OURS.isdisjoint(words) and _THEIRS.isdisjoint(words[-4:])
