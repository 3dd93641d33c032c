"""Does a text state anything, or does it only instruct, ask and greet?"""

import re

from argus_otel.garvis.groundedness.lexicon import word_list

_COMMANDS = frozenset(word_list("commands"))
# A colon, quote or tag also ends a piece: what follows "Summarize:" is material.
_PIECE = re.compile(r"[^\W_](?:[^\n.!?:<\"{]|[.:](?=\w))*+[.!?:]?")
_TAG = re.compile(r"</?[\w -]{1,40}>|^#+ .{0,60}$", re.MULTILINE)
_NO_STATEMENT = re.compile(
    r"(?:\d{1,2}[.)] ?)?(?:(?:hi|hello|hey|thanks|thank you|good \w+|ok|okay|yes|no|sure|now|then|also|first"
    r"|there|again|so much)\b[ ,.!]*)*+(?:$"
    r"|you(?:'re| are| will| must| should| can| may| need| only| always| never| help| answer| write| work)\b"
    r"|your (?:\w+ )?(?:task|job|role|goal|name|answers?|responses?|repl|output|tone)"
    r"|(?:the )?(?:answers?|responses?|replies|output) (?:should|must)"
    r"|i(?: need| want| would like|'d like| have a question)\b(?!.*\d)"
    r"|(?:if|when|unless) (?:you|asked|unsure|the (?:user|answer|question))"
    r"|(?:what|which|who|why|how|where)\b|(?:can|could|would|is|are|does|did|should) (?:you|i|it|there|the|a)\b"
    r"|(?:(?:in|as|using|given|based on|for) [^,]{1,60}, )?(?P<first>[\w']+)(?P<rest>.*))"
)
# "Review of systems is negative", "Code 99213 was billed": the first word is a noun after all.
_NOUN = re.compile(r" (?:of|is|was|were|has)\b| [\w.-]*\d\S* (?:is|was|were|has)\b")


def has_material(text: str) -> bool:
    if "<" in text or "#" in text:
        text = _TAG.sub("\n", text)
    for match in _PIECE.finditer(text):
        piece = match[0]
        if piece.endswith("?") or (piece.endswith(":") and len(piece) < 200):
            continue
        parts = _NO_STATEMENT.match(piece[:200].lower().replace("\u2019", "'"))
        if not parts:
            return True
        if parts["first"] and (parts["first"] not in _COMMANDS or _NOUN.match(parts["rest"])):
            return True
    return False
