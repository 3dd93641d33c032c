"""A form that asks for a name in parts: "Last: Okafor  First: Ada". Neither label means a name by itself."""

import re
from collections.abc import Iterator

from argus_otel.phi.context import ONLY_IN_CASE, PERSONAL, Candidate
from argus_otel.phi.prose.names.words import are_one_name, describe
from argus_otel.phi.view import View

_WORD = r"(?!(?i:first|last|middle|mi|dob|mrn|ssn)\b)[A-Z][A-Za-z'-]{1,30}+(?![\w:(])"
_PART = rf"\b((?i:first|last|middle))(?i: name:?|:)\*{{0,2}}\s{{0,12}}+({_WORD}(?: {_WORD})?)"
_FIRST_PART = re.compile(_PART)
_NEXT_PART = re.compile(rf"(?:[\s,;|*]{{1,40}}+MI: ?[A-Z]?\.?)?[\s,;|*-]{{1,40}}+{_PART}")
_LABEL = re.compile(r"st(?: name|:)")  # quick to search for


def find_name_parts(view: View) -> Iterator[Candidate]:
    position = 0
    while label := _LABEL.search(view.lower, position):
        position, parts = label.end(), {}
        part = _FIRST_PART.match(
            view.text, label.start() - (2 if view.lower[label.start() - 1] == "a" else 3)
        )
        while part and part[1].lower() not in parts:
            position, parts[part[1].lower()] = part.end(), part
            part = _NEXT_PART.match(view.text, position)
        if "first" not in parts or "last" not in parts:
            continue
        first, last = parts["first"][2].split()[0], parts["last"][2].split()[-1]
        if all([word.listed or word.distinct for word in map(describe, (first.title(), last.title()))]):
            weight = PERSONAL if are_one_name(first, last) else ONLY_IN_CASE
            yield from (Candidate(*part.span(2), "NAME", weight, "name_parts") for part in parts.values())
