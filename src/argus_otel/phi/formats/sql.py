"""Conditions in SQL that have no equals sign: LIKE, IN and <>. A range picks a cohort, not a person."""

import re
from collections.abc import Iterator

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.assignments import key_before
from argus_otel.phi.formats.records import find_in_record, key_of, record_under
from argus_otel.phi.view import View

_OPERATOR = re.compile(r" (?:not )?(?:i?like (?=')|in ?\((?=\s*+['\d])|<> ?(?='))")
_LITERAL = re.compile(r"\s*+(?:'%?((?:[^'\n%]|''){0,200}+)%?'|(\d++))(\s*+,)?")
_INITIALS = 2  # letters: LIKE 'Mc%' names nobody


def find_in_conditions(view: View) -> Iterator[Candidate]:
    position = 0
    while operator := _OPERATOR.search(view.lower, position):
        position = operator.end()
        key, record = key_before(view, operator.start(), quoted=True), record_under(key_of(""))
        while key.matters and (literal := _LITERAL.match(view.lower, position)):
            position = literal.end()
            start, end = literal.span(2 if literal[2] else 1)
            is_pattern = "%" in literal[0] and end - start <= _INITIALS
            if not is_pattern and (key.label or not literal[2]):  # not "where patients in (2019)"
                record.values.append((key, start, end))
            if not literal[3]:
                break
        yield from find_in_record(view, record, "sql_condition")
