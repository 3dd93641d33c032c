"""Columns under telling headers in CSV, TSV and Markdown tables."""

import re
from collections.abc import Iterator
from functools import cache

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.columns import column_labels, in_cell
from argus_otel.phi.view import View

_DELIMITERS = ",\t|;"
_DELIMITER = re.compile(f"[{_DELIMITERS}]")
_ONE_NUMBER = re.compile(r"\r?\n[A-Z-]{0,5}\d[\w/-]{2,20}(?![^\r\n])")
_HEADER = re.compile(
    r"""\n(?!\n)(?=[^\n,\t|;]{0,124}+(?:[,\t|;]|\n[A-Z-]{0,5}\d))  # most lines fail here, which is quick
    (?:[^\n,\t|;:]{0,60}+:[ ]?"?(?=\w))?  # the words of a prompt, or a JSON key, before it
    ((?:[^\r\n,\t|;=:{^\0]{0,60}+[,\t|;]){0,500}+[^\r\n,\t|;=:{^\0]{0,60}+)\r?
    (?:\n[+-]{4,2000}+\r?)?  # the ruler of a database client
    (?=\n(?:[\r\n]{0,4}+[^\n,\t|;]{0,200}+[,\t|;]|[A-Z-]{0,5}\d))  # the first row""",
    re.VERBOSE,
)
_SENTENCE = re.compile(r"(?: [^ ,\t|;]++){5}")
_DICOM_TAG = re.compile(r"\(\d{4},")
_LINE = re.compile(r'\r?\n((?:[^\r\n"]++|"(?<![^,\t|;\n]")(?:[^"]|""){0,2000}+"(?![^,\t|;\r\n]))*+)')


@cache  # one for each of the four delimiters
def _cells(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    return re.compile(rf'(?:^|{mark}) *+(?:"((?:[^"]|"")*+)"|([^{mark}]*+))')


def find_in_tables(view: View) -> Iterator[Candidate]:
    text = "\n" + view.text  # so that the first line is like the others; offsets below take it off again
    position = 0
    while header := _HEADER.search(text, position):
        position = header.end()
        is_title = _DELIMITER.search(header[1]) or _ONE_NUMBER.match(text, position)
        if not is_title or _SENTENCE.search(header[1]) or _DICOM_TAG.search(header[1]):
            continue
        delimiter = max(_DELIMITERS, key=header[1].count)
        titles = [(quoted or bare).strip() for quoted, bare in _cells(delimiter).findall(header[1])]
        columns = column_labels(titles) if len(titles) > 1 or _ONE_NUMBER.match(text, position) else []
        while columns and (line := _LINE.match(text, position)):
            cells = list(_cells(delimiter).finditer(line[1]))
            if line[1].strip() and len(cells) < min(2, len(titles)):
                break
            position = line.end()
            if line[1].islower() and "0" not in view.shape[line.start(1) - 1 : position]:  # arguments in code
                continue
            for label, cell in zip(columns, cells, strict=False):
                if label:
                    start, end = cell.span(cell.lastindex or 0)
                    yield from in_cell(view, label, line.start(1) + start - 1, line.start(1) + end - 1)
            if len(titles) == 1 and not _ONE_NUMBER.match(text, position):
                break
