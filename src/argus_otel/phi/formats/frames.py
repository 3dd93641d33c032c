"""Query results as programs print them: a list of columns with lists of rows, a DataFrame, an HTML table."""

import re
from collections.abc import Iterator
from itertools import chain

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.tables import column_labels, in_cell
from argus_otel.phi.labels import Label
from argus_otel.phi.view import View

# The titles are under a key, or are the first of the rows.
_TITLES = re.compile(
    r"""\[\s*+((?:["'][\w .#/-]{1,64}+["'],?\s*+){1,500}+)\]
    (?:,\s*+(?=[\[(])|,(?:\s*+["']\w++["']:\s*+(?:\[[^\[\]]*+\]|[^\[\],]{1,64}+),){0,3}\s*+["']\w++["']:\s*+\[\s*+(?=[\[(]))""",
    re.VERBOSE,
)
_CELL = re.compile(
    r"""\s*+(?:"([^"\n]*+)"|'([^'\n]*+)'|[\w.]++\(([^()]*+)\)|([\w.+-]++))\s*+(?:,|(?=[\])]))"""
)
_NEXT_ROW = re.compile(r"\s*+[\])],\s*+[\[(]")
_INDEXED_ROW = re.compile(r"\n(0{1,9}+) [^\r\n]*+")
_TITLE = re.compile(r"\S+(?: (?:of )?(?:[Nn]ame|ID|[Bb]irth|[Nn]umber)\b(?<![a-z] name))?")
_HTML_CELL = re.compile(
    r"<t(?:r|able)\b|<t([dh])\b[^<>]{0,200}+>(?:\s*+<(?!/|t[dhr])[^<>]{1,200}+>){0,4}+([^<>]*+)"
)


def find_in_row_lists(view: View) -> Iterator[Candidate]:
    """As in {"columns": ["mrn"], "rows": [["998877"]]}."""
    position = 0
    while titles := _TITLES.search(view.text, position):
        columns = column_labels(re.findall(r"""["']([^"']+)["']""", titles[1]))
        position, column = titles.end() + bool(columns), 0
        while columns:
            if cell := _CELL.match(view.text, position):
                if column < len(columns):
                    yield from in_cell(view, columns[column], *cell.span(cell.lastindex or 0))
                position, column = cell.end(), column + 1
            elif row := _NEXT_ROW.match(view.text, position):
                position, column = row.end(), 0
            else:
                break


def find_in_printed_frames(view: View) -> Iterator[Candidate]:
    """Each row opens with its index, and each value ends below the end of its title."""
    position = 0
    while row := _INDEXED_ROW.search(view.shape, position):
        position, width = row.end(), len(row[0]) - 1
        header = view.text[max(0, row.start() - width - 1) : row.start()].removesuffix("\r")[-width:]
        if len(header) < width or not header.startswith("  ") or "\n" in header:
            continue
        titles = list(_TITLE.finditer(header))
        columns = column_labels([title[0] for title in titles])
        while columns and row:
            start, position = row.end(1), row.end()
            for label, title in zip(columns, titles, strict=True):
                end = min(row.start(1) + title.end(), position)
                yield from in_cell(view, label, start, end)
                start = end
            row = _INDEXED_ROW.match(view.shape, position + view.text.startswith("\r", position))
            row = row if row and len(row[0]) == width + 1 else None  # not once tokens have moved the columns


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
