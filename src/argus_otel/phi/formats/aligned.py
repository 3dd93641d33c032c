"""Tables laid out with spaces: a printed DataFrame, a fixed-width report."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.columns import column_labels, in_cell
from argus_otel.phi.view import View

# The end of a line of titles, perhaps a ruler, and a row with a digit that is no statement of code.
_UNDER_HEADER = re.compile(
    r"\n(?:(?<=[A-Za-z#]\n)|(?<=[A-Za-z#]\r\n))(?:[ =-]{4,320}+\r?\n)?"
    r'(?=([^\n=|>{\[\d]{0,160}+\d[^\r\n=|>{\["]{0,320}+)(?![=|>{\[]))'
)
_HEADER = re.compile(r" *+[A-Za-z][\w #./]++")
_INDEX = re.compile(r"\d{1,9} ")
_MAX_LINE = 480
_TITLE = re.compile(
    r"\S+(?: (?:of )?(?:#|(?:[Nn]ame|NAME|ID|[Bb]irth|BIRTH|[Nn]umber|No|Date)\b)(?<![a-z] name))?"
)
_ROW = re.compile(r'([^\r\n\0"]{3,480}+)(?!\0)\r?\n?')  # not once tokens have moved the columns
_CHUNK = re.compile(r"\S++(?: \S++)*+")
_WORD = re.compile(r"\S+")


def find_in_aligned(view: View) -> Iterator[Candidate]:
    text, position = view.text, 0
    while under := _UNDER_HEADER.search(text, position):
        position, first_row = under.end(), under[1]
        header = (
            text[max(0, under.start() - _MAX_LINE) : under.start()].rpartition("\n")[2].removesuffix("\r")
        )
        if _INDEX.match(first_row) and header[-len(first_row) :].startswith("  "):
            header = header[-len(first_row) :]  # a DataFrame's, which may follow the words of a prompt
        if not (("  " in header or "_" in header) and _HEADER.fullmatch(header)):
            continue
        titles = list(_TITLE.finditer(header))
        columns = column_labels([title[0] for title in titles]) if len(titles) > 1 else []
        starts, ends = [title.start() for title in titles], [title.end() for title in titles]
        while columns and (row := _ROW.match(text, position)) and (cells := _cells(row[1], starts, ends)):
            for column, (start, end) in cells.items():
                yield from in_cell(view, columns[column], position + start, position + end)
            position = row.end()


def _cells(row: str, starts: list[int], ends: list[int]) -> dict[int, tuple[int, int]]:
    """Each column's span. Empty unless the row lines up: a cell starts or ends where its title does."""
    cells: dict[int, tuple[int, int]] = {}
    for chunk in _CHUNK.finditer(row):
        first, last = bisect_right(ends, chunk.start()), bisect_left(starts, chunk.end()) - 1
        if first == last:
            cells[first] = chunk.span()
        elif first < last:  # columns one space apart are aligned right
            for word in _WORD.finditer(row, *chunk.span()):
                column = min(bisect_left(ends, word.end()), last)
                cells[column] = cells.get(column, word.span())[0], word.end()
    lined_up = sum(start == starts[column] or end == ends[column] for column, (start, end) in cells.items())
    return cells if lined_up > 1 and lined_up * 3 > len(cells) * 2 else {}
