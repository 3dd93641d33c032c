"""Remarks on what the sources lack: "No A1c is documented". What they do not say, no source can support."""

import re

_SOURCE = (
    r"(?:context|chart|record|note|document|documentation|passage|text|source|summary|report|file|data|information"
    r"|results|labs|transcript|letter|excerpt|material)s?"
)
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
            rf"|(?:has|have|contains?|includes?|lists?) no|lacks?|(?:is|are) silent (?:on|about)) {_WHAT}\W*$",
            rf"\b(?:i|we)(?:(?: do| did| could| can| ca|'m| am| was| were){_NOT}(?:able to )?| cannot "
            r"|(?:'m| am| was| were) unable to )(?:find|see|locate) "
            rf"{_WHAT}(?: {_WRITTEN}.*)?\W*$",
            rf"\b(?:i|we) (?:found|see) no {_WHAT}(?: {_WRITTEN}.*)?\W*$",
            rf"\bno (?:record|documentation|mention) of {_WHAT}(?: {_WRITTEN}.*)?\W*$",
            rf"(?:^|there (?:is|are|was|were) |there's )no {_WHAT}(?:{_IS}| appears?)? {_WRITTEN}",
            rf"^no ([^;:]{{0,60}}(?:result|value|data)s?){_IS} (?:available|provided|found)",
            rf"^{_WHAT} (?:(?:is|are|was|were|has|have|does|do){_NOT}(?:been |appear )?{_WRITTEN}"
            rf"|(?:is|are) (?:missing|absent) {_IN_SOURCE})",
        ]
    )
)
_NO_ANSWER = re.compile(
    r" (?:(?:do|does|has|have)(?: not|n't) (?:\w+ly )?(?:mention|specify|explain|say"
    r"|(?:\w+ ){1,4}(?:information|instructions|details)|provide any|\w+ specific)"
    r"|no (?:mention|information) |no [\w ]{1,40} mentioned|not (?:\w+ly )?(?:mentioned|specified|stated)"
    r"|(?:not possible|impossible|cannot|can't|unable) (?:to |be )?(?:(?:provide an )?answer|determine|say))"
)
_DENIAL = re.compile(r"not?\b|n't|ble to|lack|silent|missing|absent")
_CUE = re.compile(
    rf"{_SOURCE}|list|mention|find|found|see|locate|result|value|specif|explain|say|instructions|details|provide"
    "|stated|answer|determine"
)
_NEW_CLAUSE = re.compile(
    r"(?:;| ?\u2014|,? (?:but|although|though|however|while|whereas|because)\b,?|, (?:and|only)|,(?= so )) "
    r"|(?:,| and) (?=(?:no|there|I|he|she|it|they)\b|(?:\w+ ){1,3}(?:is|was|does) )"
)
# What the sources are about instead, or what follows from the gap.
_COMMENT = re.compile(rf"(?!.*\d)(?:so |.*{_SOURCE} +(?:\w+ )?(?:discuss|describe|explain|focus|provide))")


def may_remark(lowered: str) -> bool:
    """A quick test that most sentences fail."""
    return bool(_DENIAL.search(lowered) and _CUE.search(lowered))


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
