"""Values whose label is in the question before them: "What is your MRN?", and then "998877"."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from argus_otel.phi.context import HIGH_IN_CASE, LIKELY, SURE, Candidate
from argus_otel.phi.decoding import plain
from argus_otel.phi.labels import PATIENT_ROLES, Label, fits, label_of, may_end_label
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose import spoken
from argus_otel.phi.prose.cues import CODE, EXAMPLE
from argus_otel.phi.prose.ids import QUANTITY
from argus_otel.phi.prose.names.reader import read_name
from argus_otel.phi.prose.names.surroundings import names_a_thing
from argus_otel.phi.prose.numbers import TOLL_FREE, digits_of
from argus_otel.phi.view import View, Words, words_of

REACH = 400
"""A question stands within this many characters of its turn's end, and the answer of the next turn's start."""
ASKED_WORDS = terms(
    "mrn ssn social dob birth birthdate birthday born name surname id number zip address speaking"
)

_REQUESTS = terms("please need provide enter confirm verify give tell share send spell type what")
_OWNERS = PATIENT_ROLES | terms("your his her their child son daughter")
_KEPT_IN = ("file", "account")  # "your zip code", or "the zip code on file"
_SENTENCE = re.compile(r"(?:[^.?!]|(?<=\d)\.|\.(?![ \n])|[.?](?=\s+(?:[-*]|1\.) ))+[.?!]?")
_ASKS = re.compile(r"\?|:\s*$")
_WANTS_HELP = re.compile(r"what(?: is|'s) an? |\b(?:why|how|where|my)\b")
_ASKS_WHO = re.compile(r"whom? (?:am i|i'm|i am) (?:speaking|talking|chatting)")
_ENDS_QUESTION = re.compile(
    r'(?:[^\n\d\0?"]|(?<!\.)"){0,120}+(?:\?|(?<=\.)(?=\n|"\s*\})|(?<=\.\r))[\s*]{0,8}+'
)
_SPEAKER = re.compile(
    r"(?:[\[(]?\d\d?:[\d:]{2,5}[\])]? )?(?:\[[\w ]{1,24}\]:?|\**[a-z][a-z_ .]{0,24}\d?:\**)\s*"
)
_JSON_SPEAKER = re.compile(r"""["']\s*+\},\s*+\{\s*+["']\w++["']: ?["']\w++["'],\s*+["']\w++["']: ?(["'])""")
_NUMBER = re.compile(r"(?<![\w$.,/:-])(?:[a-z]{1,5}-?)?\d[a-z\d]*+(?:[ ./-]\d++\b(?![/:]| ?y)|-[a-z\d]++)*+")
_FILLERS = "sure yes yeah ok okay hi hello um uh oh and it's its it is this i'm i am my name name's that's"
_CLAUSE = re.compile(
    rf"(?:^|[,;.!:\n]| and )\s{{0,8}}+(?:(?:{'|'.join(_FILLERS.split())})[,.!]? ){{0,6}}+"
    r"((?:(?:[a-z]\.|[a-z][a-z'-]{0,40}+) ){0,5}?[a-z][a-z'-]{0,40}+)(?=[,;.!\r\n]|\s*$| (?:and|dob|born)\b| \d)"
)
_SHORT_ANSWER = 6  # words before a number; one that is further in may be about something else
_START = attrgetter("start")
_DATES = ("DOB", "DATE")
_KNOWN_BY_SHAPE = terms("ADDRESS EMAIL PHONE")
_NO_NUMBERS = terms("NAME ADDRESS EMAIL LOCATION AGE IP_ADDRESS")


def asked_for(turn: str) -> tuple[Label, ...]:
    """The identifiers that the end of a turn asks for."""
    labels: dict[str, Label] = {}
    for sentence in _SENTENCE.findall(plain(turn[-REACH:]).lower()):
        words = words_of(sentence.replace("'s", "").replace("#", " no "))
        asks = _ASKS.search(sentence) or not _REQUESTS.isdisjoint(words)
        if _ASKS_WHO.search(sentence):
            labels["NAME"] = Label("NAME", HIGH_IN_CASE)
        if asks and ("your" in words or not _WANTS_HELP.search(sentence)):
            labels |= {label.kind: label for label in _labels_in(words)}
    return tuple(labels.values())


def _labels_in(words: list[str]) -> Iterator[Label]:
    for index, word in enumerate(words):
        owned = index > 0 and words[index - 1] in _OWNERS
        if word == "name" and (owned or index == 0):
            yield Label("NAME", HIGH_IN_CASE)
        elif word == "social" and owned and words[index + 1 :] in ([], ["please"]):
            yield Label("SSN", SURE)
        elif may_end_label(word) and (label := label_of(words[max(0, index - 4) : index + 1])):
            if label.weight.alone:
                yield label
            elif not _OWNERS.isdisjoint(words[max(0, index - 3) : index]) or words[-1] in _KEPT_IN:
                yield Label(label.kind, HIGH_IN_CASE)


def find_in_transcript(view: View, words: Words, found: list[Candidate]) -> Iterator[Candidate]:
    """`words` must include `ASKED_WORDS`."""
    done = 0
    in_order: list[Candidate] = []
    for start, word in words:
        if word in ASKED_WORDS and start >= done and (question := _ENDS_QUESTION.match(view.lower, start)):
            done = question.end()
            line = view.before(start, 120).rpartition("\n")[2] + question[0]
            if ("?" in line or "please" in line) and (labels := asked_for(line)):
                first, end = _next_turn(view, done)
                in_order = in_order or sorted(found, key=_START)
                within = in_order[
                    bisect_left(in_order, first, key=_START) : bisect_left(in_order, end, key=_START)
                ]
                yield from find_in_answer(view, first, end, labels, within)


def _next_turn(view: View, position: int) -> tuple[int, int]:
    """What the next speaker says: the rest of a line, or the content of a message in JSON."""
    in_json = _JSON_SPEAKER.match(view.lower, position)
    speaker = in_json or _SPEAKER.match(view.lower, position)
    start = speaker.end() if speaker else position
    return start, start + len(
        view.lower[start : start + REACH].partition(f"{in_json[1]}}}" if in_json else "\n")[0]
    )


def find_in_answer(
    view: View, start: int, end: int, labels: tuple[Label, ...], found: list[Candidate]
) -> Iterator[Candidate]:
    """`found` is what the other rules made of the text. The question makes some of that surer."""
    if view.text.startswith(("{", '["'), start):  # a tool's result has labels of its own
        return
    asked = {"DATE" if label.kind in _DATES else label.kind: label for label in labels}
    shaped = [c for c in found if start <= c.start < end and (c.kind == "DATE" or c.kind in _KNOWN_BY_SHAPE)]
    for candidate in shaped:
        if label := asked.get(candidate.kind):
            yield Candidate(candidate.start, candidate.end, *label, "answer")
    for candidate in found:
        if candidate.rule == spoken.RULE and start <= candidate.start < end:
            for label in labels:
                if label.kind == candidate.kind or (candidate.kind == "ID" and label.kind not in _NO_NUMBERS):
                    yield Candidate(candidate.start, candidate.end, *label, "answer")
    if label := asked.get("NAME"):
        yield from (Candidate(*span, *label, "answer") for span in _names(view, start, end))
    taken = sorted((c.start, c.end) for c in shaped if c.kind in asked or c.kind != "PHONE")
    for number in _numbers(view, start, end, taken):
        before = view.lower[start : number.start()]
        fitting = [label for label in labels if _fits(label.kind, number[0])]
        if fitting and not _is_something_else(view, number, before):
            kind, weight = max(fitting, key=lambda label: label.kind not in _DATES)
            direct = len(before.split()) <= _SHORT_ANSWER
            yield Candidate(*number.span(), kind, weight if direct else LIKELY, "answer")


def _numbers(view: View, start: int, end: int, taken: list[tuple[int, int]]) -> Iterator[re.Match[str]]:
    """Those between the spans that are taken: "3/14/2001 998877" is a date and a number."""
    for first, last in [*taken, (end, end)]:
        yield from _NUMBER.finditer(view.lower, start, first)
        start = max(start, last)


def _is_something_else(view: View, number: re.Match[str], before: str) -> bool:
    return bool(
        QUANTITY.match(view.lower, number.end())
        or EXAMPLE.before(view, number.start())
        or TOLL_FREE.match(number[0])
        or (CODE.before(view, number.start()) and "zip code" not in view.before(number.start(), 28))
        or (len(number[0]) == 4 and before.endswith((" in ", "since ")) and number[0][:2] in ("19", "20"))
    )


def _fits(kind: str, number: str) -> bool:
    digits = len(digits_of(number))
    if kind in _DATES:
        return 4 <= digits <= 8 and len(number) > 5 and number[0].isdigit()
    return kind not in _NO_NUMBERS and digits > 3 and fits(kind, number.replace(" ", ""))


def _names(view: View, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The clauses that hold a name and nothing else."""
    for clause in _CLAUSE.finditer(view.lower[start:end]):
        name = read_name(view, start + clause.start(1), trusted=True)
        if not name or name.end < start + clause.end() or names_a_thing(view, name):
            continue
        if any(word.distinct or word.common for word in name.words):
            yield name.start, name.end
