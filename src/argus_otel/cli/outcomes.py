"""Outcome files: spreadsheet exports that say, weeks later, which runs or cases were correct."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple, TextIO

from argus_otel.cli.errors import BadInput

_HEADER_WITHIN_LINES = 50
_DELIMITERS = ",;\t|"
# Headings are compared without case, spaces or punctuation. Where a file has several, the first here is used.
_HEADINGS = {
    "run": ("runid", "argusrunid", "run"),
    "case": ("caseid", "claimid", "casenumber", "claimnumber", "caseno", "claimno", "case", "claim"),
    "correct": ("correct", "iscorrect", "wascorrect", "outcome", "success", "result"),
    "workflow": ("workflow", "workflowname"),
    "time": ("recordedat", "decidedat", "updatedat", "outcomedate", "timestamp", "datetime", "date"),
}
_YES = "yes y true t 1 1.0 1,0 1.00 1,00 correct success pass passed wahr vrai verdadero"
_NO = "no n false f 0 0.0 0,0 0.00 0,00 incorrect wrong failure fail failed falsch faux falso"
_MEANING = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_UNDECIDED = ("", "pending", "unknown", "n/a", "na", "#n/a", "null", "-")
_ROUNDED_NUMBER = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_DAYS = (
    *("%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%Y/%m/%d"),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)
_TIMES = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
_DAY_AND_TIME = re.compile(r"(.{1,30}?)(?:,? (\d{1,2}:\d.{0,10}))?")
_SPREADSHEET_DAYS = re.compile(r"\d{5}(\.\d+)?")
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30, tzinfo=UTC)
_ORDERS = ("day first", "month first")


class Row(NamedTuple):
    path: Path
    line: int
    run_id: str
    case_id: str
    workflow: str
    time: str
    correct: bool | None
    """None while the outcome is still open."""


def read_outcomes(path: Path) -> Iterator[Row]:
    try:
        # Bytes that are not UTF-8 do no harm in the columns that we skip.
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            yield from _rows(path, file)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None


def is_later(row: Row, earlier_in_file: Row) -> bool:
    """By date where both rows have one, else by their order."""
    if not (row.time and earlier_in_file.time) or row.time == earlier_in_file.time:
        return True
    first, second = _readings(earlier_in_file.time), _readings(row.time)
    orders = {second[style] >= first[style] for style in first.keys() & second.keys()}
    if len(orders) != 1 and row.correct != earlier_in_file.correct:
        raise BadInput(
            f"{row.path}, line {row.line}: this and line {earlier_in_file.line} of {earlier_in_file.path.name} "
            "disagree about a run, and their dates do not show which is later; write them as 2025-01-31"
        )
    return False not in orders


def _readings(text: str) -> dict[str, datetime]:
    """What the date could mean, by the order of its day and month."""
    if _SPREADSHEET_DAYS.fullmatch(text):
        return dict.fromkeys(_ORDERS, _SPREADSHEET_DAY_0 + timedelta(float(text)))
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return dict.fromkeys(_ORDERS, moment.replace(tzinfo=moment.tzinfo or UTC))
    if parts := _DAY_AND_TIME.fullmatch(text):
        for form in _TIMES:
            with suppress(ValueError):
                clock = datetime.strptime(parts[2] or "0:00", form).time()
                return {order: datetime.combine(day, clock, UTC) for order, day in _days(parts[1]).items()}
    return {}


@lru_cache(maxsize=4096)  # about 2 MB
def _days(text: str) -> dict[str, datetime]:
    """Cached, because `strptime` remembers only five forms, and compiles the others each time."""
    readings = {}
    for form in _DAYS:
        with suppress(ValueError):
            day = datetime.strptime(text, form)
            if not form.startswith("%m/"):
                readings["day first"] = day
            if not form.startswith("%d/"):
                readings["month first"] = day
    return readings


def _rows(path: Path, file: TextIO) -> Iterator[Row]:
    head = list(islice(file, _HEADER_WITHIN_LINES))
    header_line, delimiter, columns = _find_header(path, head)
    reader = csv.reader(
        chain(head[header_line:], file), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = header_line + 1
    try:
        for cells in reader:
            values = {name: _clean(cells[index]) for name, index in columns.items() if index < len(cells)}
            has_id, decides = (
                values.get("run") or values.get("case"),
                values.get("correct", "").lower() in _MEANING,
            )
            if (has_id or decides) and not _is_header(values):
                yield _row(path, line, values)
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{path}, line {line}: a quotation mark is out of place ({error})") from None


def _find_header(path: Path, head: list[str]) -> tuple[int, str, dict[str, int]]:
    for (number, line), delimiter in product(enumerate(head, 1), _DELIMITERS):
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            headings = [_heading(cell) for cell in cells]
            columns = {
                name: headings.index(spelling)
                for name, spellings in _HEADINGS.items()
                for spelling in reversed(spellings)
                if spelling in headings
            }
            if "correct" in columns and columns.keys() & {"run", "case"}:
                if repeated := [headings[at] for at in columns.values() if headings.count(headings[at]) > 1]:
                    raise BadInput(f"{path}, line {number}: two columns are headed {repeated[0]}; remove one")
                return number, delimiter, columns
    raise BadInput(
        f"{path}: no header with a `correct` column and a `run_id` or `case_id` column in the first "
        f"{_HEADER_WITHIN_LINES} lines. An outcome file is text: save a spreadsheet as CSV UTF-8."
    )


def _heading(cell: str) -> str:
    return re.sub(r"[^a-z0-9\0]", "", cell.lower())  # NULs stay, so that UTF-16 is refused and not misread


def _is_header(values: dict[str, str]) -> bool:
    """Exports that were joined end to end repeat their header."""
    return all(_heading(value) in _HEADINGS[name] for name, value in values.items())


def _clean(cell: str) -> str:
    """Spreadsheets keep an id's leading zeros by writing it as ="007" or '007."""
    text = cell.strip()
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def _row(path: Path, line: int, values: dict[str, str]) -> Row:
    # No cell is ever quoted in a message: in a shifted row, any of them can be a case id.
    run_id, case_id = values.get("run", "").lower(), values.get("case", "")
    word = values.get("correct", "").lower()
    if word not in _MEANING and word not in _UNDECIDED:
        raise BadInput(f"{path}, line {line}: the outcome must be yes or no, true or false, 1 or 0, or empty")
    if _ROUNDED_NUMBER.fullmatch(run_id or case_id):
        raise BadInput(
            f"{path}, line {line}: the spreadsheet rounded this id to a number like 1.2E+11; "
            "format the column as text and export it again"
        )
    if "\ufffd" in (run_id or case_id):
        raise BadInput(f"{path}, line {line}: the id is not UTF-8 text; save the file as CSV UTF-8")
    return Row(
        path, line, run_id, case_id, values.get("workflow", ""), values.get("time", ""), _MEANING.get(word)
    )
