"""Trace files to spans."""

from collections.abc import Iterator, Sequence
from io import BufferedReader
from pathlib import Path
from typing import cast

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from argus_otel.cli.errors import BadInput
from argus_otel.cli.otlp.documents import documents
from argus_otel.cli.otlp.from_json import CutOff, spans_from_json
from argus_otel.cli.otlp.spans import Received

_BUFFER_BYTES = 4 << 20  # a line is a whole batch of spans
_WHAT_IS_READ = (
    "Trace files are OTLP JSON or JSON Lines, plain or gzip, as `argus-otel run` and the Collector's "
    "file exporter (format: json) write them."
)


def progress_bars() -> Progress:
    """On standard error, and only when that is a terminal."""
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    return Progress(
        *columns, TimeRemainingColumn(), console=console, transient=True, disable=not console.is_terminal
    )


def read_batches(paths: Sequence[Path], progress: Progress, notes: list[str]) -> Iterator[list[Received]]:
    task = progress.add_task("Reading spans", total=sum(path.stat().st_size for path in paths) or None)
    done = 0
    for path in paths:
        with cast(BufferedReader, path.open("rb", _BUFFER_BYTES)) as file:
            try:
                for batch in _batches(path, file, notes):
                    if file.seekable():
                        progress.update(task, completed=done + file.tell())
                    yield batch
            except BadInput as error:
                raise BadInput(f"{path}, {error}. {_WHAT_IS_READ}") from None
        done += path.stat().st_size


def _batches(path: Path, file: BufferedReader, notes: list[str]) -> Iterator[list[Received]]:
    exports = spans = 0
    for document in documents(file):
        try:
            batch = spans_from_json(document.text)
        except BadInput as error:
            # Damage anywhere else could hide an unsafe call from a CI job, so it is not passed over.
            if not (isinstance(error, CutOff) and document.last):
                raise BadInput(f"line {document.line}: {error}") from None
            notes.append(f"{path} is cut off: what begins on line {document.line} is left out.")
            return
        exports, spans = exports + 1, spans + len(batch)
        yield batch
    if not spans:
        notes.append(f"{path} holds metrics or logs, but no spans." if exports else f"{path} is empty.")
