"""Runs of `key=value`: a printed object, a log line, a tag's attributes, a condition in SQL."""

import re
from collections.abc import Iterator
from string import ascii_letters, digits

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.records import Key, Record, find_in_record, key_of, record_under
from argus_otel.phi.labels import MAX_KEY_CHARS
from argus_otel.phi.prose.names.words import describe
from argus_otel.phi.view import View

_VALUE = r"""(?:"([^"\n=]{1,200}+)"|'%?((?:[^'\n%=]|'(?=[A-Za-z])){1,200}+)%?')"""
# Code assigns variables, with spaces around the sign.
_BARE = r"(?:(?<! =)| (?=\d))(\w[\w'-]{0,63}+(?: [A-Z][a-z'-]{1,30}+){0,3})(?![\w.(\[=/:@])"
_ASSIGNED = re.compile(rf"=(?:>? ?{_VALUE}|{_BARE})")
_KEY_CHARACTERS = f"{ascii_letters}{digits}_"
_CLOSING = " =!)]\"'`"
_DATA = re.compile(r"A[^._]*+\Z|.*0")  # code compares with the names of its own things too: == "builtins.int"
_OWNER = re.compile(r"\b(\w++)[({][^(){}]*+\Z|<(\w++) [^<>]*+\Z")
_OTHER_RECORD = re.compile(r"[)}>]\W*+\w++[({ ]|\n\n")
_REACH = 160  # from a value to its record's name, or to the value before it


def find_in_assignments(view: View) -> Iterator[Candidate]:
    text, done = view.text, -_REACH
    records: list[Record] = []
    for value in _ASSIGNED.finditer(text):
        start, group = value.start(), value.lastindex or 0
        is_compared = text[start - 1] in "=!"
        if is_compared and (group == 3 or not _DATA.match(view.shape, *value.span(group))):
            continue
        key = key_before(view, start, group != 3)
        if not key.matters or (group == 3 and not _is_literal(view, key, value)):
            continue
        if start - done >= _REACH or _OTHER_RECORD.search(text, done, start):
            owner = _OWNER.search(text, start - _REACH, start)
            records.append(record_under(key_of((owner[1] or owner[2])[-MAX_KEY_CHARS:] if owner else "")))
        records[-1].values.append((key, *value.span(group)))
        done = value.end()
    for record in records:
        yield from find_in_record(view, record, "assignment")


def key_before(view: View, operator: int, quoted: bool) -> Key:
    """A quoted value is the key's in `lower(name) =` and `row["name"] ==` too. A bare one may be a count."""
    before = view.text[operator - 40 if operator > 40 else 0 : operator].rstrip(_CLOSING if quoted else " ")
    return key_of(before[len(before.rstrip(_KEY_CHARACTERS)) :])


def _is_literal(view: View, key: Key, bare: re.Match[str]) -> bool:
    """The "stone" of a log's `lname=stone`, and not the variable of a call's `lname=last,`."""
    if key.role and not key.label and bare[3][0].isdigit():  # "MAX_MEMBERS = 1024"
        return False
    if not bare[3].islower() or "0" in view.shape[bare.start() : bare.end()]:
        return not (bare[3].isupper() and "_" in bare[3])
    return view.text[bare.end() : bare.end() + 1] not in (",", ")") and describe(bare[3]).listed
