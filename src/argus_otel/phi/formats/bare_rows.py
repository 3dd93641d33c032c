"""Rows with no header. One that holds a person's name beside a date or a long number is a record."""

import re
from collections.abc import Iterator
from itertools import pairwise

from argus_otel.phi.context import LIKELY, PERSONAL, Candidate
from argus_otel.phi.formats.columns import in_cell
from argus_otel.phi.labels import Label
from argus_otel.phi.prose.names.reader import read_name
from argus_otel.phi.prose.names.surroundings import names_a_thing
from argus_otel.phi.prose.names.words import are_one_name
from argus_otel.phi.view import View

# All of these are patterns of the view's shape.
_DATE = r"0000-00-00|00?[/-]00?[/-]00(?:00)?"
_ID = r"(?=(?:[^0]*+0){6})[Aa]{0,4}-?0[0Aa-]{5,24}"
_NUMBER_IN_CELL = re.compile(
    r"""0(?<!00)[0/-]{4}[0Aa/-]{0,24}+(?:["']? ?[,;|\t]|(?=["']?[\])\r\n])|["']?\Z)"""
)
_ROW_START = re.compile(r"(?s).*[\n\[({]")
_CELL = re.compile(r""" *+(?:"([^"\n]*+)"|'([^'\n]*+)'|([^,;|\t\r\n\[\](){}"]*+)) *+([,;|\t]?)""")
_KINDS = re.compile(rf"(?P<DATE>{_DATE})|(?P<ID>{_ID})")
_NEXT_ROW = re.compile(r"[\])],?\s*+[\[(]|\r?\n")
_NAME = re.compile(r"A[Aa'-]{1,30}(?:,? A[Aa'.-]{0,30}){0,3}")
_MAX_ROW = 400
_MAX_CELLS = 64

_Row = list[tuple[int, int]]


def find_in_bare_rows(view: View, besides: list[Candidate]) -> Iterator[Candidate]:
    """Rows of one length that follow each other share their columns, so one listed name tells for all."""
    position = 0
    first, last = (min([c.start for c in besides]), max([c.end for c in besides])) if besides else (0, 0)
    while number := _NUMBER_IN_CELL.search(view.shape, position):
        if first <= number.start() < last:  # another format has read this part
            position = last
            continue
        before = view.shape[max(0, number.start() - 8) : number.start()].rstrip("Aa-").rstrip("\"' ")
        is_hl7 = before.endswith("|") and "^" in view.before(number.end() + 80, 160)
        if is_hl7 or before[-1:] not in ",;|\t\n[(":  # or it is not the whole of a cell
            position = number.end()
            continue
        floor = max(position, number.start() - _MAX_ROW)
        opening = _ROW_START.match(view.shape, floor, number.start())
        rows, end = _rows(view, opening.end() if opening else floor)
        position = max(end, number.end())
        columns: dict[int, Label] = {}
        for row in rows:
            columns = _columns(view, row) | columns
        for row in rows if columns else ():
            for column, label in columns.items():
                yield from in_cell(view, label, *row[column], "bare_row")


def _rows(view: View, position: int) -> tuple[list[_Row], int]:
    """The rows from here on that are as long as the first, and where they end."""
    rows: list[_Row] = []
    while True:
        row: _Row = []
        end = position
        while len(row) < _MAX_CELLS and (cell := _CELL.match(view.shape, end)):
            row.append(
                view.trimmed(*cell.span(1 if cell[1] else 2 if cell[2] else 3))[1:] if cell[0] else (end, end)
            )
            end = cell.end()
            if not cell[4]:
                break
        if len(row) < 3 or (rows and len(row) != len(rows[0])):
            return rows, position if rows else end
        rows.append(row)
        if not (gap := _NEXT_ROW.match(view.shape, end)):
            return rows, end
        position = gap.end()


def _columns(view: View, row: _Row) -> dict[int, Label]:
    shapes = [view.shape[start:end] for start, end in row]
    columns = {
        column: Label(kind.lastgroup or "", LIKELY)
        for column, shape in enumerate(shapes)
        if (kind := _KINDS.fullmatch(shape))
    }
    words = [column for column, shape in enumerate(shapes) if _NAME.fullmatch(shape)] if columns else []
    names = [column for column in words if " " in shapes[column] and _is_full_name(view, *row[column])]
    for one, other in pairwise(words):
        if other == one + 1 and are_one_name(*(view.text[start:end] for start, end in row[one : other + 1])):
            names += one, other
    return columns | dict.fromkeys(names, Label("NAME", PERSONAL)) if names else {}


def _is_full_name(view: View, start: int, end: int) -> bool:
    surname, comma, given = view.text[start:end].partition(", ")
    if comma:
        return are_one_name(surname, given.partition(" ")[0])
    name = read_name(view, start)
    return bool(name and name.end >= end - 1 and name.is_listed and not names_a_thing(view, name))
