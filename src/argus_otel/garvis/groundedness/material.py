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
# A briefing gives the model a role. It goes on about the task until a label, a tag or a new paragraph.
_ROLE = re.compile(
    r"\byou(?:'re| are) (?:an? |the |my |now |going |$)|\b(?:act|acting|serve|behave) (?:as|like) "
    r"|\bpretend\b|\b(?:the|your) role\b|\byour (?:task|job)\b|^let's |^(?:i (?:want|need|require)|need) (?:you|some)"
    r"|^(?:rules|guidelines|instructions|tone|style|format|constraints):"
)
_END_OF_BRIEFING = re.compile(
    r"(?:(?:context|document|doc|passage|source|text|article|note|record|data|knowledge|fact|information|policy"
    r"|chart|following|below)s?(?: \w+)?[:>]\W*|[^:\s] ?\r?\n\r?\n)\Z"
)
# There, a quoted word, example or request, a {placeholder} and a <tag> belong to the sentence around them.
_BRIEFING_PIECE = re.compile(
    r'[^\W_](?:[^\n.!?:<"{-]|[.:-](?=\w)|(?<=\w )<\w{1,30}>(?= )|\{[^{}"\n]{1,80}\}|"[^"\n]{1,24}"(?!:)'
    r'|(?:(?<= is )|(?<= as )|(?<=like )|(?<= say )|(?<= with ))"[^"]{1,600}")*+[.!?:]?'
)
_ABOUT_THE_TASK = re.compile(
    r"\b(?:you|your|users?|should|must|please|let's|i(?:'ll| will| need| want| require| would| expect| ask)"
    r"|i(?:'m| am) going to|make sure|for (?:example|instance)|(?:my|the) first \w+(?: \w+)? (?:is|are)"
    r"|(?:goal|task|aim|objective) (?:of .{1,40} )?is to|(?:first|initial) (?:request|command|question))\b"
    r"|^(?:but )?(?:if|when \w+ing|while \w+ing|(?:it|this|they) (?:can|could|may|will))\b"
    # A verb of command that is on no list: "Weigh the plot".
    r"|^(?!\w+(?:s|ed|day)\b|(?:in|on|at|of|for|after|before|since|during)\b)"
    r"\w+ (?:(?:the|an?|me|them|it|this|all|any|how) |\")"
    r"(?!.*\b(?:is|are|was|were|has|have|had)\b)"
)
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
    r"(?:need some\w+|i(?: need| require| want| would like|'d like| have a question|'ll| will)"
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
    position, briefing = 0, False
    while piece := (_BRIEFING_PIECE if briefing else _PIECE).search(text, position):
        if briefing and _END_OF_BRIEFING.search(text[max(0, position - 30) : piece.start()].lower()):
            briefing = False
        elif frame := _frame_at(text, piece.start()):
            position = frame.end()
        else:
            lowered = piece[0][:200].lower().replace("\u2019", "'")
            if _states(piece[0], lowered) and not (briefing and _is_about_the_task(lowered)):
                return True
            if not briefing and _ROLE.search(lowered):
                briefing = True
                piece = _BRIEFING_PIECE.match(text, piece.start()) or piece
            position = piece.end()
    return False


def _is_about_the_task(lowered: str) -> bool:
    is_fact = _FIGURE.search(lowered) or _RECORD.match(lowered) or _PREMISE.search(lowered)
    return bool(_ABOUT_THE_TASK.search(lowered)) and not is_fact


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
