"""What a model provider says in an error, and what a parser quotes of its answer. Both count as content."""

import re
from collections.abc import Mapping
from typing import Any

from argus_otel.phi.finding import Finding

KIND = "PROVIDER_TEXT"
MESSAGE = "exception.message"

# Patterns are compiled when first used, which keeps them out of the first call.
_WORDING = r"""
    Error\ code:\ \d{3}\ -[ ]                                                 # OpenAI, and older Anthropic
  | \b\d{3}\ [A-Z_]{4,30}\.\ (?=\{)                                           # Gemini
  | calling\ the\ (?:Converse|InvokeModel)\w{0,30}\ operation[^:]{0,40}:[ ]   # Bedrock
  | Bad\ response\ code,\ expected\ 200:[ ]                                   # older Anthropic, on Bedrock
  | status_code:\ \d{3},\ model_name:\ \S{1,200},\ body:[ ]                   # Pydantic AI
"""
# Anthropic's is `400 ... (path: /v1/messages)`, and a bare status says too little without that ending.
_ANTHROPICS_ENDING, _BARE_STATUS = " (path: /", r" | \b[45]\d\d[ ]"
# The SDKs' exceptions, as a stack trace names them. Those of a stream, or of a reply that is no JSON, have no wording.
_TYPE = r"""
    \b(?: (?:openai|anthropic|litellm|google\.genai)\.[\w.]{0,120}(?:Error|Exception)
        | OutputParserException | UnexpectedModelBehavior ):[ ]
"""
_END_OF_MESSAGE = r"\n(?: *\| *)?\n[ |]*(?:The above exception was|During handling of)|\n *\+-+[+ \n]"
_LATER_OPENING = r"(?m)^(?: *\| )?[\w.<>]+: "
# Pydantic's, as when an answer does not fit its schema.
_REJECTED_VALUE = r"input_value=(.{0,300}?), input_type="


def find(text: str) -> list[Finding]:
    rejected = re.finditer(_REJECTED_VALUE, text) if "input_value=" in text else ()
    found = [Finding(*match.span(1), "INPUT", "high") for match in rejected]
    return found + _messages(text)


def _messages(text: str) -> list[Finding]:
    """The provider's and, in a stack trace, those of the exceptions that it led to, which may repeat it."""
    if ": " not in text and ". {" not in text:
        return []
    found = []
    wording = _WORDING + _BARE_STATUS if _ANTHROPICS_ENDING in text else _WORDING
    opening = re.search(f"(?x) {_TYPE} (?:{wording})? | {wording}", text)
    while opening:
        start = opening.end()
        end = match.start() if (match := re.compile(_END_OF_MESSAGE).search(text, start)) else len(text)
        found.append(Finding(start, end, KIND, "high"))
        opening = re.compile(_LATER_OPENING).search(text, end)
    return found


def unquoted(text: str, exception: Mapping[str, Any]) -> str:
    """Without the exception's message, where only its type or stack trace shows that a provider's is in it."""
    message = exception.get(MESSAGE)
    if not (message and isinstance(message, str)) or _messages(message):
        return text
    if not _messages(f"{exception.get('exception.type')}: {exception.get('exception.stacktrace')}"):
        return text
    return text.replace(message, f"[{KIND}]").replace(repr(message)[1:-1], f"[{KIND}]")
