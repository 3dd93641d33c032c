"""The names of a request's tools and of their fields, which the provider needs letter for letter.

`wells_score` tells of no patient, even beside one who is called Wells. `okonkwo_chart` does.
"""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from argus_otel.cache import lazy
from argus_otel.phi.finding import Finding
from argus_otel.phi.lexicon import has_other_sense
from argus_otel.wire.codec import decode
from argus_otel.wire.format import as_list

_KEYED_BY_NAME = ("properties", "$defs", "definitions")
_NAMING = ("name", "server_label", "allowed_tools", "tool_names")
_DATA = ("const", "default", "enum", "example", "examples")
_REACH = 64  # providers allow no longer name
_START, _END = re.compile(r"[\w-]*\Z"), re.compile(r"[\w-]*")
_QUOTE, _END_OF_KEY = re.compile(r'\\*"'), re.compile(r'\\*":')


class Declared:
    """Read from the schemas only if a value turns up in what could be such a name."""

    def __init__(self, schemas: list[Any]) -> None:
        self._schemas = schemas

    def __contains__(self, name: object) -> bool:
        return name in self._names

    @lazy
    def _names(self) -> set[str]:
        return {part for name in _names_in(self._schemas) for part in name.split(".")}


def outside_names(
    text: str, findings: list[Finding], names: Container[str], is_schema: bool = False
) -> list[Finding]:
    """Without the repeats of a word that has another sense, where it is, or lies in, one of these names."""
    return [
        finding
        for finding in findings
        if finding.rule != "known_value"
        or not ((name := _name_around(text, finding, is_schema)) and name in names)
    ]


def _name_around(text: str, finding: Finding, is_schema: bool) -> str:
    start, end = finding.start, finding.end
    before, after = text[start - 1 : start], text[end : end + 1]
    if (before == " " and after not in ("_", "-")) or not has_other_sense(text[start:end].lower()):
        return ""
    if before in ('"', "/") and _QUOTE.match(text, end):
        return text[start:end] if is_schema or _END_OF_KEY.match(text, end) else ""
    opening = _START.findall(text, max(0, start - _REACH), start)[0]
    ending = _END.findall(text, end, end + _REACH)[0]
    return f"{opening}{text[start:end]}{ending}" if opening or ending else ""


def _names_in(schema: Any) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from _names_in(item)
    elif isinstance(schema, dict):
        for key, value in schema.items():
            if key in _NAMING and isinstance(value, str | list):
                yield from (name for name in as_list(value) if isinstance(name, str))
            elif key == "schema" and isinstance(value, str):  # Bedrock's is JSON in a string
                with suppress(ValueError):
                    yield from _names_in(decode(value))
            elif key in _KEYED_BY_NAME and isinstance(value, dict):
                yield from value
                yield from _names_in(list(value.values()))
            elif key not in _DATA:
                yield from _names_in(value)
