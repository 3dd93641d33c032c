"""Where a text has bare JSON numbers. What replaces one needs quotes, or the JSON would no longer parse."""

import json
import re

# A run of JSON numbers after a key, a string or an opening bracket. Group 1 is the quote at that depth,
# for JSON up to four strings deep.
_CLOSING_QUOTE = r'(?<![\\\[])(?<!"[:,])(?<!"[:,] )(\\{0,15}+")'
_JSON_NUMBERS = re.compile(
    rf"(?:{_CLOSING_QUOTE}\s*+[:,]|\A\s*+\[|[}}\]],)(?:[\s\d\[\].,+eE-]|\\++[nrt]|null|true|false)++"
)
NUMBER = re.compile(r"-?\d[\d.]*+(?:[eE][+-]?\d+)?+")
_STRING_OR_NUMBER = re.compile(rf'"(?:[^"\\]++|\\.)*+"|({NUMBER.pattern})')
_AFTER_VALUE = re.compile(r"(?:\s|\\++[nrt])*+[,}\]]")


def json_numbers(text: str) -> list[tuple[int, int, str]]:
    """The start and end of each, and the quote at its depth.

    A whole JSON text shows exactly which numbers are outside its strings. For others, their neighbours tell.
    """
    numbers = _likely_json_numbers(text)
    if not _is_json(text):
        return numbers
    outer = {token.span() for token in _STRING_OR_NUMBER.finditer(text) if token[1]}
    inner = [number for number in numbers if number[2] != '"' and number[:2] not in outer]
    return sorted([*inner, *((start, end, '"') for start, end in outer)])


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False, parse_int=str), dict | list)
    except (ValueError, RecursionError):
        return False


def _likely_json_numbers(text: str) -> list[tuple[int, int, str]]:
    numbers = []
    quote = '"' if text.lstrip().startswith("[") else ""
    for run in _JSON_NUMBERS.finditer(text):
        if run[1]:  # of the backslashes, 0, 1, 3, 7 or 15 escape the quote, and the rest end the string
            quote = run[1][-(len(run[1]) & -len(run[1])) :]
        for number in NUMBER.finditer(text, run.start(), run.end()):
            if quote and _AFTER_VALUE.match(text, number.end()):
                numbers.append((number.start(), number.end(), quote))
    return numbers
