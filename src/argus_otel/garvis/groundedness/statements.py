"""An answer and its tool arguments, cut into the statements that a source could support."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from msgspec import Struct

from argus_otel.garvis.groundedness.remarks import (
    clauses_of,
    gives_no_answer,
    is_comment,
    lacking,
    may_remark,
)
from argus_otel.garvis.groundedness.values import Value, answer_values
from argus_otel.garvis.groundedness.words import date_codes, encode, encode_each, number_code, opening
from argus_otel.garvis.output import NOT_JSON, parse_json


class Statement(Struct, gc=False):
    text: str
    field: str = ""
    """The JSON field that held it."""
    worded: bool = True
    """False where only the values count: in tool arguments, offers, advice and judgements."""
    is_flag: bool = False
    """A JSON boolean, which affirms or denies its field."""
    is_argument: bool = False
    topic: int = 0
    """Shared by the fields of one object, and by a list's items and the line before them."""
    is_caveat: bool = False
    """A clause of a sentence that remarks on what the sources lack."""
    lacking: str = ""
    """What it says that the sources do not hold."""
    number: int = 0
    coded: str = ""
    values: Sequence[Value] = ()

    @property
    def quote(self) -> str:
        return f"{self.field[-80:]}: {self.text}" if self.field else self.text

    def codes_of(self, value: Value) -> list[str]:
        """The ways in which a coded text may hold one of its values."""
        if value.number:
            return [number_code(value.needs[0].lstrip("-"))]
        if value.kind == "date" and (day := value.day):
            return date_codes(day)
        if value.kind == "time":
            times = [map(int, key.split(":")) for key in value.needs]
            clocks = {(shown, minute) for hour, minute in times for shown in (hour, hour % 12 or 12)}
            return [f"{number_code(hour)}:{number_code(minute)}" for hour, minute in sorted(clocks)]
        return encode(self.text[value.start : value.end]).lstrip("@").split()

    def ids(self) -> list[str]:
        """Coded. A long number is one too, unless it is part of a sum or a query in an argument."""
        ids = []
        for value in self.values:
            written = self.text[value.start : value.end]
            is_long = (
                len(written) > 4 and written.isdigit() and (written == self.text or not self.is_argument)
            )
            if value.kind == "id" or is_long:
                ids += self.codes_of(value)
        return ids

    def before(self, value: Value) -> str:
        """In lower case, as are the next two."""
        return f"{self.field[-80:]} {self.text[max(0, value.start - 80) : value.start]}".lower()

    def after(self, value: Value) -> str:
        return self.text[value.end : value.end + 40].lower()

    def around(self, value: Value) -> str:
        return self.before(value) + self.text[value.start : value.end + 40].lower()


_OPENING_CHARS = 300
_FENCE = re.compile(r"```(?:json)?\s*+([\[{][^`]*+)```")
_SENTENCE_END = re.compile(
    r"[.!?](?:(?<=[a-z ]{4}.) +"
    r"|(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|No|vs|\.[gem])\.)(?<!Mrs\.)[\"')*]{0,3} +(?![a-z\d]))"
)
_BULLET = re.compile(r"(\s*+)(?:([-*\u2022>])|\d{1,2}[.)]|(?i:step) \d{0,2}[.:])\s++")
# "passage 2", "[3]", "in 100 words": numbers that claim nothing.
_CITATION = re.compile(
    r"[0-9](?:(?:(?<=assage .)|(?<=assages .)|(?<=ource .)|(?<=ption .)|(?<=tep .)|(?<=ocument .))"
    r"\d?\b(?:(?:,| and|, and| &) \d\b)*|(?<=\[.)\d?(?=])|(?<!\d\d)\d{0,3}(?=[ -]words?\b))"
)
_CAPITALS = re.compile(r"(?!NOT? )[A-Z]+(?: [A-Z]+){1,4}")  # "CURRENT MEDICATIONS"
_ASKS = re.compile(
    r"please (?:provide|confirm|let|tell|share|reply|give|specify|send)|(?:i|we)(?:'ll| will)? need"
    r"|(?:could|can|would) you|let me know|you can:|would you like"
)
_ADVISES = re.compile(
    r"\W*(?:(?:recommended|suggested) (?:actions?|next steps)|next steps|(?:i|we) (?:recommend|suggest))\W*$"
)
_OPENERS = (
    "hi|hello|hey|great news|great|perfect|excellent|sure|ok|okay|yes|no problem|no worries|no|of course|certainly"
    r"|absolutely|however|unfortunately|therefore|otherwise|now|first|good \w+|got it|understood|alright"
)
_COURTESY = (
    r"thank|you're (?:\w+ )?(?:welcome|all set)|have a [\w ]{1,30}[.!]?$|take care|safe travels|goodbye|bye"
    r"|(?:happy|glad|nice) to|my pleasure|sorry|looking forward|hope |feel free|don't hesitate|please"
    r"|(?:i|we) (?:\w+ly )?(?:hope|wish|understand|apologi|appreciate|need|want to|don't know|know you|hear you)"
)
_OFFER = (
    r"let me|let's|here(?:'s| is| are) [^:]*:?$|if (?:you|there's|there is|everything) |once (?:you|i) "
    r"|to (?:help|assist|proceed|get started)|this will help|you (?:may|might) (?:want|wish|need)"
    r"|(?:i|we)(?:'ll| will|'d| would| can| could|'m| am)? (?:\w+ ){0,3}?(?:help|assist|happy|glad|sorry|check|look"
    r"|need|do my|search|retrieve|proceed|process|transfer|recommend|suggest|unable|cannot|can't)"
)
_TALK = re.compile(
    rf"(?:(?:{_OPENERS})\b[ ,.!]*)*+(?:$|{_COURTESY}|{_OFFER})"
    r"|(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b[ ,.\w]{0,20}[,.!]?$"
)
# A page size is the model's to choose.
_SETTING = re.compile(r"limit$|page|timeout|max_|top_|offset|radius|seconds")
JUDGEMENT = re.compile(
    r"probab|confiden|likel|chance|certainty|(?<!at.)risk|priority|severity|urgency|sentiment|recommend|suggest"
    r"|(?<!trans)(?<!re)(?<!fr)action|next_?step"
)
_topics = count(1)


def statements_of(answer: str) -> list[Statement]:
    statements: list[Statement] = []
    for part in _FENCE.split(answer) if "```" in answer else (answer,):
        document = parse_json(bare) if (bare := part.lstrip("\ufeff \r\n\t"))[:1] in ("{", "[") else NOT_JSON
        statements += _prose(part) if document is NOT_JSON else _fields(document, worded=True)
    return statements


def arguments_of(arguments: str) -> list[Statement]:
    """Only their values count: words there are names of options, from a schema that is no source."""
    document = parse_json(arguments)
    statements = []
    for statement in _fields({"arguments": arguments} if document is NOT_JSON else document, worded=False):
        if not (statement.text.replace(".", "").isdigit() and _SETTING.search(statement.field[-80:].lower())):
            statement.is_argument = True
            statements.append(statement)
    return statements


def prepare(statements: Sequence[Statement]) -> None:
    """Numbers and codes them, and finds their values. One call codes all, since a call costs more than its work."""
    codes = encode_each([item.quote if item.is_flag else item.text for item in statements])
    for number, statement in enumerate(statements):
        statement.number, statement.coded = number, codes[number]
        if "#" in statement.coded or statement.field or "@" in statement.text:
            statement.values = answer_values(statement.text, statement.field)


def _fields(document: Any, worded: bool) -> Iterator[Statement]:
    stack = [("", document, next(_topics))]
    while stack:
        field, value, topic = stack.pop()
        if isinstance(value, dict):
            topic = next(_topics)
            stack += [(key, item, topic) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            stack += [(field, item, topic) for item in reversed(value)]
        elif isinstance(value, bool):
            if worded and not JUDGEMENT.search(field.lower()):
                yield Statement(str(value).lower(), field, worded=False, is_flag=True)
        elif isinstance(value, str) and worded and not JUDGEMENT.search(field.lower()):
            yield from _prose(value, field, topic)
        elif value is not None:
            yield Statement(str(value), field, worded=False, topic=topic)


def _prose(text: str, field: str = "", topic: int = 0) -> Iterator[Statement]:
    # The items of a list state nothing after "Please provide:", and only advise after "Next steps:".
    asking = advising = False
    depth, has_lines = 0, "\n" in text.strip()
    for line in _CITATION.sub("", text.replace("**", "")).splitlines():
        if not line:
            continue
        continues = False
        if bullet := _BULLET.match(line):
            last, depth = depth, len(bullet[1])
            continues = bool(bullet[2]) and depth >= last
            if asking:
                continue
            line = line[bullet.end() :]
        else:
            depth = 0
        for sentence in _sentences(line):
            lowered = opening(sentence, _OPENING_CHARS)
            question = sentence.rstrip("\"') ").endswith("?")
            heading = (
                sentence[-1] == ":" or sentence[0] == "#" or (has_lines and bool(_CAPITALS.fullmatch(line)))
            )
            if not bullet:
                asking = question or (heading and bool(_ASKS.search(lowered)))
                advising = heading and bool(_ADVISES.match(lowered))
            if not (field or continues):
                topic = next(_topics)
            if question:
                continue
            if (
                not (heading or advising)
                and may_remark(lowered)
                and (parts := _remarks(sentence, field, topic))
            ):
                yield from parts
            else:
                yield Statement(
                    sentence, field, not (heading or advising or _TALK.match(lowered)), topic=topic
                )


def _remarks(sentence: str, field: str, topic: int) -> list[Statement]:
    """The sentence's clauses, if one of them is a remark on what the sources lack."""
    clauses = [Statement(clause, field, topic=topic, is_caveat=True) for clause in clauses_of(sentence)]
    for clause in clauses:
        if may_remark(lowered := opening(clause.text, _OPENING_CHARS)):
            clause.lacking = lacking(lowered)
            clause.worded = not (clause.lacking or gives_no_answer(lowered))
    if all(clause.worded for clause in clauses):
        return []
    for clause in clauses:
        lowered = opening(clause.text, _OPENING_CHARS)
        clause.worded &= not (is_comment(lowered) or _TALK.match(lowered))
    return clauses


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(line):
        yield line[start : end.end()].strip()
        start = end.end()
    if rest := line[start:].strip():
        yield rest
