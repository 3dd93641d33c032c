"""Runs of `key=value`: a printed object, a log line, a tag's attributes, a condition in SQL."""

import re
from collections.abc import Iterator
from itertools import chain

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.records import Record, find_in_record, key_of, record_under
from argus_otel.phi.prose.name_words import describe
from argus_otel.phi.view import View

_VALUE = r"""(?:"([^"\n=]{1,200}+)"|'%?((?:[^'\n%=]|'(?=[A-Za-z])){1,200}+)%?')"""
# Code assigns variables, with spaces around the sign.
_BARE = r"(?:(?<! =)| (?=\d))(\w[\w'-]{0,63}+(?: [A-Z][a-z'-]{1,30}+){0,3})(?![\w.(\[=/:@])"
_ASSIGNED = re.compile(rf"=(?: ?{_VALUE}|{_BARE})")
_LIKE = re.compile(rf"like {_VALUE}")
_KEY_BEFORE = re.compile(r"(?:\b(\w++)[({]|<(\w++) )?\b([A-Za-z]\w*+) ?(?:[iI]|=)?\Z")
_NEXT_PAIR = 40  # characters from a value to the next of its record


def find_in_assignments(view: View) -> Iterator[Candidate]:
    records: list[Record] = []
    done = -_NEXT_PAIR
    for value in chain(_ASSIGNED.finditer(view.text), _LIKE.finditer(view.lower)):
        if not (before := _KEY_BEFORE.search(view.text, value.start() - _NEXT_PAIR, value.start())):
            continue
        owner = before[1] or before[2]
        if owner or not 0 <= value.start() - done < _NEXT_PAIR:
            records.append(record_under(key_of(owner or "")))
        done = value.end()
        if (key := key_of(before[3])).matters and (value.lastindex != 3 or _is_literal(view, value)):
            records[-1].values.append((key, *value.span(value.lastindex or 0)))
    for record in records:
        yield from find_in_record(view, record, "assignment")


def _is_literal(view: View, bare: re.Match[str]) -> bool:
    """The "stone" of a log's `lname=stone`, and not the variable of a call's `lname=last,`."""
    if not bare[3].islower() or "0" in view.shape[bare.start() : bare.end()]:
        return not (bare[3].isupper() and "_" in bare[3])
    return view.text[bare.end() : bare.end() + 1] not in (",", ")") and describe(bare[3]).listed
