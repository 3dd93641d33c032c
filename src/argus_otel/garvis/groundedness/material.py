"""Does a text state anything, or does it only instruct, ask and greet?"""

import re

from argus_otel.garvis.groundedness.lexicon import word_list

_COMMANDS = frozenset(word_list("commands"))
# Tags, headings, the keys that hold a prompt, and the template in 'Reply in JSON: {"code": "..."}'.
_FRAME = re.compile(
    r"[</][\w -]{1,40}>|(?<=#) .{0,60}$"
    r"|[\"'](?:question|query|task|prompt|instructions?|request|input|message|content)[\"']:"
    r"|(?:respond|reply|answer|return|output)(?:(?! from| using| on| about)[^\n{]){0,60}"
    r"(?:json|format|form|with|like|as|object|schema):?\s{0,4}\{[^{}]{0,600}\}",
    re.MULTILINE | re.IGNORECASE,
)
# A colon, dash or quote also ends a piece: what follows "Summarize:" is material.
_PIECE = re.compile(r"[^\W_](?:[^\n.!?:<\"{-]|[.:-](?=\w))*+[.!?:]?")
_PREMISE = re.compile(r"(?:given|remember|assume|suppose|know) that ")
_FIGURE = re.compile(r" (?:is|was|are|were) (?:an? )?\$?\d")
_OPENER = (
    r"(?:hi|hello|hey)(?: there| world)?|thanks|thank you|so much|that's all|good \w+|ok|okay|yes|no|sure|ping|test"
    r"|now|then|also|first|additionally|finally|and|but|or|so|again"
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
    r"(?:i(?: need| want| would like|'d like| have a question|'ll| will)"
    r"|(?:this|it|they)(?: \w+){0,2} (?:should|must)"
    r"|my first (?:\w+ )?(?:request|question|command|sentence)"
    r"|.{0,120}\b(?:want you|you (?:will|should|must)|your (?:task|job|role|goal)))\b(?!.*\d)"
)
_QUESTION = r"(?:what|which|who|why|how|where|can|could|would|is|are|does|did|should)\b"
_NO_STATEMENT = re.compile(
    rf"(?:\d{{1,2}}[.)] ?)?(?:(?:{_OPENER})\b[ ,.!]*)*+(?:$|{_ABOUT_THE_MODEL}|{_REQUEST}|{_QUESTION}"
    r"|(?:(?:in|as|using|given|based on|for) [^,]{1,60}, )?(?P<first>[\w']+)(?P<rest>.*))"
)
# "Review of systems is negative", "Code 99213 was billed": the first word is a noun after all.
_NOUN = re.compile(r" (?:of|is|was|were|has|date)\b| (?!wh|it |th|how|who)\S+ (?:is|are|was|were|has|have)\b")


def has_material(text: str) -> bool:
    position = 0
    while piece := _PIECE.search(text, position):
        if frame := _frame_at(text, piece.start()):
            position = frame.end()
        elif _states(piece[0]):
            return True
        else:
            position = piece.end()
    return False


def _frame_at(text: str, start: int) -> re.Match[str] | None:
    if start and text[start - 1] in "</ \"'" and (frame := _FRAME.match(text, start - 1)):
        return frame
    return _FRAME.match(text, start) if "{" in text[start : start + 90] else None


def _states(piece: str) -> bool:
    lowered = piece[:200].lower().replace("\u2019", "'")
    if _PREMISE.search(lowered):
        return True
    if piece.endswith("?") or (piece.endswith(":") and len(piece) < 200):
        return False
    parts = _NO_STATEMENT.match(lowered)
    if not parts or (_FIGURE.search(lowered) and not lowered.startswith(("what is", "how much"))):
        return True
    return bool(parts["first"]) and (parts["first"] not in _COMMANDS or bool(_NOUN.match(parts["rest"])))
