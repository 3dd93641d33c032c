"""Does a text state anything, or does it only instruct, ask and greet?"""

import re

from msgspec import Struct

from argus_otel.garvis.groundedness.lexicon import word_list
from argus_otel.garvis.groundedness.words import encode, meanings, opening, wording

MAX_ASIDES = 4

_OPENING_CHARS = 200
_COMMANDS = frozenset(word_list("commands"))
_MANNER = frozenset(word_list("manner"))
_WORD = re.compile("[a-z]+")
# Tags, headings, the keys that hold a prompt, and the template in 'Reply in JSON: {"code": "..."}'.
_FRAME = re.compile(
    r"[</][\w -]{1,40}>|(?<=#) .{0,60}$"
    r"|[\"'](?:question|query|task|prompt|instructions?|request|input|message|content)[\"']:"
    r"|(?:respond|reply|answer|return|output)(?:(?! from| using| on| about)[^\n{]){0,60}"
    r"(?:json|format|form|with|like|as|object|schema):?\s{0,4}\{[^{}]{0,600}\}",
    re.MULTILINE | re.IGNORECASE,
)
# A colon, dash or quote also ends a piece: what follows "Summarize:" is material.
_PIECE = re.compile(r"[^\W_](?:[^\n.!?:<\"{-]++|[.:-](?=\w))*+[.!?:]?")
_SENTENCE = re.compile(r"[^\W_](?:[^\n.!?]++|\.(?=\w))*+[.!?]?")
# A briefing gives the model a role. It goes on about the task until a label, a tag or a new paragraph.
_ROLE = re.compile(
    r"\byou(?:'re| are) (?:an? |the |my |now |going |\w+, |$)|\b(?:act|acting|serve|behave) (?:as|like) "
    r"|\bpretend\b|\byou are \{|\b(?:the|your) role\b|\byour (?:task|job)\b|^let's "
    r"|^(?:i )?(?:want|need|require) (?:you|some)"
    r"|^(?:rules|guidelines|instructions|tone|style|format|constraints):"
)
_END_OF_BRIEFING = re.compile(
    r"(?:(?:context|document|doc|passage|source|text|article|note|record|data|knowledge|fact|information|policy"
    r"|chart|following|below)s?(?: \w+)?[:>]\W*|[^:\s] ?\r?\n\r?\n)\Z"
)
# There, only a label or JSON ends a piece early: examples, {placeholders} and <tags> belong to their sentence.
_BRIEFING_PIECE = re.compile(
    r'[^\W_](?:[^\n.!?:<"{]++|[.:](?=\w)|(?<=\.\w)\.|(?<=[\w"\]] )<\w{1,30}>(?=[ ,.])|\{(?!\s*")|"[^"\n]{1,24}"(?!:)'
    r'|(?<!ize )(?<!ise )(?<=[a-z,] )"[^"]{1,600}"|:(?= ?[{<\[][a-z]|\*\*))*+[.!?:]?'
)
_FIRST_REQUEST = re.compile(
    r"(?:first|initial) (?:request|inquiry|prompt|command|code|question|thought|sentence)\b.{0,12}$"
)
_ABOUT_THE_TASK = re.compile(
    r"\b(?:you|your|users?|should|must|please|let's|when i|once i"
    r"|i(?:'ll| will| need| want| require| would| expect| ask)"
    r"|i(?:'m| am) going to|make sure|for (?:example|instance)|(?:my|the) first \w+(?: \w+)? (?:is|are)"
    r"|(?:goal|task|aim|objective) (?:of .{1,40} )?is to|(?:first|initial) (?:request|command|question))\b"
    r"|^(?:but )?(?:if|when \w+ing|while \w+ing|(?:it|this|they) (?:can|could|may|will))\b"
    # A verb of command that is on no list: "Weigh the plot".
    r"|^(?!\w+(?:s|ed|day)\b|(?:in|on|at|of|for|after|before|since|during)\b)"
    r"\w+ (?:(?:the|an?|me|them|it|this|all|any|how) |\")"
    r"(?!.*\b(?:is|are|was|were|has|have|had)\b)"
)
_DATA = re.compile(r"\d\d(?!\d* (?:words|sentences|characters))")
_RECORD = re.compile(r"your [\w -]{1,30} (?:was|were|has been|have been) |.*(?:\$\d|\d(?:%| days| mg))")
_PREMISE = re.compile(r"(?:given|remember|assume|suppose|know) that ")
_FIGURE = re.compile(r" (?:is|was|are|were) (?:an? )?\$?\d")
_OPENER = (
    r"(?:hi|hello|hey)(?: there| world| \w+(?=[.!]$))?|thanks|thank you|so much|that's all|good \w+"
    r"|ok|okay|yes|no|sure|ping|test|now|then|also|first|additionally|finally|and|but|or|so|again"
)
_ABOUT_THE_MODEL = (
    r"you(?:'re| are| will| must| should| can| may| need| only| always| never| help| answer| write| work| excel)\b"
    r"|your (?:\w+ )?(?:task|job|role|goal|name|answers?|responses?|repl|output|tone)"
    r"|(?:the )?(?:answers?|responses?|replies|output) (?:should|must|will)"
    r"|(?:if|when|unless) (?:you|i |asked|unsure|the (?:user|answer|question))"
    r"|(?:this|it) (?:could|may|can|will|might) (?:include|involve)"
)
# These state something after all when they hold a figure: "It must be filed in 30 days".
_REQUEST = (
    r"(?:(?:need|want) some\w+|i(?: need| require| want| would like|'d like| have a question|'ll| will)"
    r"|(?:this|it|they)(?: \w+){0,2} (?:should|must)"
    r"|my first (?:\w+ )?(?:request|question|command|sentence)"
    r"|.{0,120}\b(?:want you|you (?:will|should|must)|your (?:task|job|role|goal)))\b(?!.*\d)"
)
_QUESTION = r"(?:what|which|who|why|how|where|can|could|would|is|are|does|did|should)\b"
_SEARCH = (  # "side effects of metformin"
    r"(?:(?:benefit|side effect|cause|difference|example|idea|tip|way|treatment|use)s?|meaning|definition)"
    r" (?:of|for|between|to)(?: (?!(?:is|are|was|were|has|have|include)\b)[a-z-]+){1,5}$"
)
_NO_STATEMENT = re.compile(
    rf"(?:\d{{1,2}}[.)] ?)?(?:(?:{_OPENER})\b[ ,.!]*)*+(?:$|{_ABOUT_THE_MODEL}|{_REQUEST}|{_QUESTION}|{_SEARCH}"
    r"|(?:(?:in|as|using|given|based on|for) [^,]{1,60}, )?(?P<first>[\w']+)(?P<rest>.*))"
)
# "Review of systems is negative", "Code 99213 was billed": the first word is a noun after all.
_NOUN = re.compile(r" (?:of|is|was|were|has|date)\b| (?!wh|it |th|how|who)\S+ (?:is|are|was|were|has|have)\b")


class Material(Struct, frozen=True, gc=False):
    is_sure: bool
    asides: tuple[str, ...] = ()
    """The coded words of a role prompt's few plain statements, such as "Members may be upset"."""

    def bears_on(self, said: set[str]) -> bool:
        """An aside may be a fact or an instruction, so it counts for a question or an answer that speaks of it."""
        return any(3 * len(said.intersection(aside)) >= len(aside) for aside in self.asides)


_SURE = Material(True)


def find_material(text: str) -> Material:
    asides: list[str] = []
    position, has_role, briefing, previous = 0, False, False, ""
    while piece := (_BRIEFING_PIECE if briefing else _PIECE).search(text, position):
        if briefing and _END_OF_BRIEFING.search(text[max(0, position - 30) : piece.start()].lower()):
            briefing = False
            continue
        if frame := _frame_at(text, piece.start()):
            position = frame.end()
            briefing |= has_role and bool(_ROLE.search(frame[0].strip("< >").lower() + ":"))
            continue
        lowered = opening(piece[0], _OPENING_CHARS)
        if _states(piece[0], lowered):
            if not has_role or _FIGURE.search(lowered) or _RECORD.match(lowered) or _PREMISE.search(lowered):
                return _SURE
            if not (briefing and (_ABOUT_THE_TASK.search(lowered) or _FIRST_REQUEST.search(previous))):
                is_aside = briefing or not _MANNER.isdisjoint(_WORD.findall(lowered)[:4])
                if not is_aside or len(asides) == MAX_ASIDES or len(piece[0]) > 200 or _DATA.search(piece[0]):
                    return _SURE
                asides += meanings(wording(encode(piece[0]))).split()
        if not briefing and _ROLE.search(lowered):
            has_role = briefing = True
            piece = _BRIEFING_PIECE.match(text, piece.start()) or piece
        position, previous = piece.end(), lowered
    return Material(False, tuple(asides))


def stated_in(text: str) -> str:
    """Coded, without its questions and instructions: "Tell me her A1c" does not give one."""
    sentences = [found[0].strip() for found in _SENTENCE.finditer(text)]
    return encode(" . ".join([one for one in sentences if _states(one, opening(one, _OPENING_CHARS))]))


def _frame_at(text: str, start: int) -> re.Match[str] | None:
    if start and text[start - 1] in "</ \"'" and (frame := _FRAME.match(text, start - 1)):
        return frame
    return _FRAME.match(text, start) if "{" in text[start : start + 90] else None


def _states(piece: str, lowered: str) -> bool:
    if piece[-1] != "?" and (piece[-1] != ":" or len(piece) >= 200):
        parts = _NO_STATEMENT.match(lowered)
        if not parts or (parts["first"] and (parts["first"] not in _COMMANDS or _NOUN.match(parts["rest"]))):
            return True
        if _FIGURE.search(lowered) and not lowered.startswith(("what is", "how much")):
            return True
    return bool(_PREMISE.search(lowered))
