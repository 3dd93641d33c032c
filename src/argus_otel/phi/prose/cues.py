"""What the words just before a value say about it."""

import re

from argus_otel.phi.context import ONLY_BESIDE_PATIENT
from argus_otel.phi.labels import ORGANISATIONS, Label, label_of, may_end_label
from argus_otel.phi.lexicon import terms
from argus_otel.phi.view import BLANK, LETTERS, View, once_per_text

_LINKS = terms("is was of on as at being reads ending ends in with last four digits are timestamp")
_ONE_BREAK = bytes.maketrans(f"0123456789,?!|{{}}{BLANK}".encode(), b";" * 17)
_SENTENCE_BREAK = re.compile(r"(?s).*(?:\. (?<=[a-z]{5}\. )|\n\s*\n|\n(?=.*[a-z]))")
_SOFTWARE = terms("""
    request req trace span parent session run job task process thread message call tool user order transaction
    correlation event commit build model file response error node tenant project issue ticket payer tax product
""")
_EXAMPLE = re.compile(
    r"(?:e\.g\b\.?|eg(?<!\weg)\b|examples?['\"]?:|format(?<!\wformat)\b|placeholder)[^\n.;)]{0,20}$|for example\W{1,3}$"
)
_AFTER_LAST_NUMBER = re.compile(r"\d{3}(?:[ -]?[a-z]{3,6}\W*\n)?")
_COLLECTION = re.compile(r"/(patient|member|claim|encounter|subscriber)s?/$")
_OURS = ORGANISATIONS | terms("our us center institute foundation line staff team questions information")

_ASIDE = r" ?\([^()\n\0]{1,40}\)| \[[^\[\]\n\0]{1,40}\]"
_TAG = r"</?(?!tr\b|(?<=<)th\b)[a-z][^<>]{0,100}+>"  # not into another row or heading
_BAR = r"\|(?![^\n]{0,400}+\n[ |:]{0,4}--)"  # not in the headings of a Markdown table
MARKUP = rf"(?:{_ASIDE})?(?:[ :*]{{0,40}}+(?:{_TAG}\s{{0,40}}+|{_BAR})){{0,8}}+[ :*=#]{{0,40}}+"
"""What a form puts between a label and its value: " (from card): ", ":</b> " or " | "."""
_MARKUP_AT_END = re.compile(rf"(?<=[a-z#.])(?=[ (:*<|]){MARKUP}\s{{0,12}}+$")


def label_before(view: View, start: int, looks_like_id: bool = False) -> Label | None:
    before = view.before(start, 48)
    end = before.rstrip(" \r\n:*=#")[-1:]  # a bar is markup in a table's row, and not in HL7
    if end in (")", "]", ">") or (end == "|" and (" |" in before or "\n|" in before or view.text[0] == "|")):
        line = view.before(start, 200)
        markup = _MARKUP_AT_END.search(line)
        if markup and (label := _label_at_end(view, line[: markup.start()][-48:], looks_like_id)):
            return label
    return _label_at_end(view, before, looks_like_id)


def _label_at_end(view: View, before: str, looks_like_id: bool) -> Label | None:
    if before.endswith(("^", "~", "&", "|", ",")):
        return None
    if before.endswith("/") and (path := _COLLECTION.search(before[-16:])):
        return label_of([path[1], "id"])
    last_word = before.encode().translate(LETTERS).rstrip().rpartition(b" ")[2].decode()
    if not (last_word in _LINKS or may_end_label(last_word) or "#" in before):
        return None
    clause = before.encode().translate(_ONE_BREAK).rpartition(b";")[2].decode()
    return _label_ending(view, (clause, looks_like_id))


@once_per_text
def _label_ending(view: View, question: tuple[str, bool]) -> Label | None:
    before, looks_like_id = question
    if (". " in before or "\n" in before) and (sentence := _SENTENCE_BREAK.match(before)):
        before = before[sentence.end() :]
    words = before.replace("#", " no ").encode().translate(LETTERS).decode().split()
    while words and words[-1] in _LINKS:
        words.pop()
    if not words:
        return None
    label = label_of(words, looks_like_id)
    if not label and words[-1] in ("id", "identifier", "no") and _SOFTWARE.isdisjoint(words[-3:]):
        in_prose = '"' not in before[-6:] and not before.rstrip(" :=").endswith("_id")
        return Label("ID", ONLY_BESIDE_PATIENT) if in_prose and (looks_like_id or words[-1] != "no") else None
    return label


def is_example(view: View, start: int) -> bool:
    """As in a tool's description: "the member id, e.g. XYZ123456"."""
    return bool(_EXAMPLE.search(view.lower, start - 44 if start > 44 else 0, start))


def in_instructions(view: View, start: int) -> bool:
    """In a system prompt, a labelled phone number is more likely the front desk's than a patient's."""
    before = view.before(start, 1000)
    return "you are a" in before or "assistant" in before


def belongs_to_organisation(view: View, start: int) -> bool:
    """As in "call our office at": such a phone number or address is no patient's."""
    words = (
        _AFTER_LAST_NUMBER.split(view.before(start, 60))[-1].encode().translate(LETTERS).decode().split()[-7:]
    )
    return not _OURS.isdisjoint(words) and not {"patient", "home", "my", "his", "her", "cell"} & set(
        words[-4:]
    )
