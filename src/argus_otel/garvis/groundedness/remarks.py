"""Remarks on what the sources lack: "No A1c is documented". What they do not say, no source can support."""

import re

from argus_otel.garvis.groundedness.lexicon import word_list

_SOURCES = word_list("sources")
_SOURCE = f"(?:{'|'.join(_SOURCES)})s?"
_THE_SOURCE = rf"(?:\w+ ){{0,3}}{_SOURCE}\b"
_IN_SOURCE = rf"(?:anywhere )?(?:(?:in|within|from|among) {_THE_SOURCE}|on (?:file|record))"
_NOT = r"(?: not|n't) (?:\w+ly )?"
_IS = r" (?:is|are|was|were|has been|have been)"
# "No fracture was found" is a finding, unless it goes on "in the chart".
_WRITTEN = (
    r"(?:documented|recorded|listed|mentioned|charted"
    rf"|(?:(?:found|given|provided|included|available|noted|reported|shown|present) )?{_IN_SOURCE})"
)
_WHAT = r"([^;:]{1,60}?)"  # what is longer may hold a claim
_LACKS = re.compile(
    "|".join(
        [
            rf"\b{_SOURCE}(?: \w+){{0,2}} (?:(?:do|does|did){_NOT}(?:appear to |seem to )?"
            r"(?:include|contain|list|mention|document|record|have|give|provide)"
            rf"|(?:has|have|contains?|includes?|lists?) no|lacks?) {_WHAT}\W*$",
            rf"\b(?:i|we)(?:(?: do| did| could| can| ca|'m| am| was| were){_NOT}(?:able to )?| cannot "
            r"|(?:'m| am| was| were) unable to )(?:find|see|locate) "
            rf"{_WHAT}(?: {_WRITTEN}.*)?\W*$",
            rf"\b(?:i|we) (?:found|see) no {_WHAT}(?: {_WRITTEN}.*)?\W*$",
            rf"\bno (?:record|documentation|mention) of {_WHAT}(?: {_WRITTEN}.*)?\W*$",
            rf"(?:^|there (?:is|are|was|were) |there's )no {_WHAT}(?:{_IS}| appears?)? {_WRITTEN}",
            rf"^no ([^;:]{{0,60}}(?:result|value|data)s?){_IS} (?:available|provided|found)",
            rf"^{_WHAT} (?:(?:is|are|was|were|has|have|does|do){_NOT}(?:been |appear )?{_WRITTEN}"
            rf"|(?:is|are) missing {_IN_SOURCE})",
        ]
    )
)
_NO_ANSWER = re.compile(
    r" (?:(?:do|does|has|have)(?: not|n't) (?:\w+ly )?(?:mention|specify|explain|say"
    r"|(?:\w+ ){1,4}(?:information|instructions|details)|provide any|\w+ specific)"
    rf"|(?:none of|nothing in|no) {_THE_SOURCE} (?:\w+ly )?(?:mention|state|say|specif|indicate)"
    r"|answer can(?:not|'t) be |no (?:\w+ )?(?:mention|information) "
    r"|no [\w ]{1,40} mentioned|not (?:\w+ly )?(?:mentioned|specified|stated)"
    r"|(?:not possible|impossible|cannot|can't|unable) (?:to |be )?(?:(?:provide an? (?:\w+ )?)?answer|determine|say))"
)
_CUES = (*_SOURCES, *word_list("remark_cues"))
_NEW_CLAUSE = re.compile(
    r"(?:;| ?\u2014|,? (?:but|although|though|however|while|whereas|because)\b,?|, (?:and|only)|,(?= so )) "
    r"|(?:,| and) (?=(?:no|there|I|he|she|it|they)\b|(?:\w+ ){1,3}(?:is|was|does) )"
)
# What the sources are about instead, or what follows from the gap.
_COMMENT = re.compile(rf"(?!.*\d)(?:so |.*{_SOURCE} +(?:\w+ )?(?:discuss|describe|explain|focus|provide))")


def may_remark(lowered: str) -> bool:
    """A quick test that most sentences fail."""
    denies = "not " in lowered or "no " in lowered or "n't" in lowered or "ble to" in lowered
    if denies or "lack" in lowered or "missing" in lowered or lowered.startswith("no"):
        return any(cue in lowered for cue in _CUES)
    return False


def gives_no_answer(lowered: str) -> bool:
    return bool(_NO_ANSWER.search(" " + lowered))


def is_comment(lowered: str) -> bool:
    """Is another clause of a remark's sentence only more of the remark?"""
    return bool(_COMMENT.match(lowered))


def lacking(lowered: str) -> str:
    """What a clause says is not in the sources, where it names it."""
    found = _LACKS.search(lowered)
    return found[found.lastindex or 0] if found else ""


def clauses_of(sentence: str) -> list[str]:
    """A remark excuses only its own clause: in "No A1c is listed, but LDL is 90", the rest is a claim."""
    return [clause for clause in map(str.strip, _NEW_CLAUSE.split(sentence)) if clause]
