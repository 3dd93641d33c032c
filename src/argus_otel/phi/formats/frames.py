"""Query results as programs print them: lists of rows under a list of columns, an INSERT, an HTML table."""

import re
from collections.abc import Generator, Iterator
from itertools import chain

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.columns import column_labels, in_cell
from argus_otel.phi.labels import Label
from argus_otel.phi.view import View

# The titles are under a key, or are the first of the rows.
_TITLES = re.compile(
    r"""\[\s*+((?:["'][\w .#/-]{1,64}+["'],?\s*+){1,500}+)\]
    (?:,\s*+(?=[\[(])|,(?:\s*+["']\w++["']:\s*+(?:\[[^\[\]]*+\]|[^\[\],]{1,64}+),){0,3}\s*+["']\w++["']:\s*+\[\s*+(?=[\[(]))""",
    re.VERBOSE,
)
_CELL = re.compile(
    r"""\s*+(?:"([^"\n]*+)"|(?:[A-Za-z]{1,9} ?)?'((?:[^'\n]|'')*+)'|"""
    r"""[\w.]++\(([^()]*+)\)|([\w.+-]++))\s*+(?:,|(?=[\])]))"""
)
_NEXT_ROW = re.compile(r"\s*+[\])],\s*+[\[(]")
_INSERT = re.compile(r"insert into [\w.`\"\[\]]{1,128}+\s*+\(([^()]{1,2000}+)\)\s*+values\s*+(?=\()")
_HTML_CELL = re.compile(
    r"<t(?:r|able)\b|<t([dh])\b[^<>]{0,200}+>(?:\s*+<(?!/|t[dhr])[^<>]{1,200}+>){0,4}+([^<>]*+)"
)


def find_in_row_lists(view: View) -> Iterator[Candidate]:
    """As in {"columns": ["mrn"], "rows": [["998877"]]}."""
    position = 0
    while titles := _TITLES.search(view.text, position):
        columns = column_labels(re.findall(r"""["']([^"']+)["']""", titles[1]))
        position = yield from _in_rows(view, columns, titles.end())


def find_in_inserts(view: View) -> Iterator[Candidate]:
    position = 0
    while insert := _INSERT.search(view.lower, position):
        columns = column_labels(view.text[insert.start(1) : insert.end(1)].split(","))
        position = yield from _in_rows(view, columns, insert.end())


def _in_rows(view: View, columns: list[Label | None], bracket: int) -> Generator[Candidate, None, int]:
    """From the first row's bracket on. Returns where the rows end."""
    position, column = bracket + bool(columns), 0
    while columns:
        if cell := _CELL.match(view.text, position):
            if column < len(columns) and not (cell[4] and cell[4].isidentifier()):  # a variable, or NULL
                yield from in_cell(view, columns[column], *cell.span(cell.lastindex or 0))
            position, column = cell.end(), column + 1
        elif row := _NEXT_ROW.match(view.text, position):
            position, column = row.end(), 0
        else:
            break
    return position


def find_in_html_tables(view: View) -> Iterator[Candidate]:
    """Columns under a row that holds only headings."""
    columns: list[Label | None] = []
    row: list[re.Match[str]] = []
    for tag in chain(_HTML_CELL.finditer(view.lower), [None]):
        if tag and tag[1]:
            row.append(tag)
            continue
        if row and all(cell[1] == "h" for cell in row):
            columns = column_labels([view.trimmed(*cell.span(2))[0] for cell in row])
        else:
            for label, cell in zip(columns, row, strict=False):
                yield from in_cell(view, label, *cell.span(2))
        row, columns = [], [] if tag and tag[0] == "<table" else columns
