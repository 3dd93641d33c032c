"""`argus-otel scan`: where files hold identifiers."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import typer

from argus_otel.cli.errors import BadInput
from argus_otel.errors import SettingsError
from argus_otel.phi.detector import MAX_CHARS, find_phi

_STANDARD_INPUT = Path("-")


def list_identifiers(files: list[Path], show_values: bool) -> tuple[int, int]:
    """Returns how many it printed, and how many files it could not read."""
    found = unread = 0
    for path in files or [_STANDARD_INPUT]:
        try:
            for place, description, value in _findings(path):
                found += 1
                typer.echo(f"{path}:{place}: {description}" + (f" {value!r}" if show_values else ""))
        except (BadInput, SettingsError) as error:
            unread += 1
            typer.echo(f"error: {path}: {error}", err=True)
    if found or not unread:
        typer.echo(f"Identifiers detected: {found}." if found else "No identifier detected.", err=True)
    return found, unread


def _findings(path: Path) -> Iterator[tuple[str, str, str]]:
    line = 1
    for text in _records(path):
        done = line_start = 0
        for start, end, kind, confidence, rule in find_phi(text):
            line += text.count("\n", done, start)
            line_start = text.rfind("\n", done, start) + 1 or line_start
            done = start
            yield f"{line}:{start - line_start + 1}", f"{kind} {confidence} ({rule})", text[start:end]
        line += text.count("\n", done)


def _records(path: Path) -> Iterator[str]:
    """The whole file, or each line of JSON Lines, which may then be of any size."""
    try:
        with _open(path) as file:
            read = file.readline if path.suffix.lower() in (".jsonl", ".ndjson") else file.read
            while text := read(MAX_CHARS + 1):
                if len(text) > MAX_CHARS:
                    raise BadInput(f"over the limit of {MAX_CHARS:,} characters; split it")
                if "\0" in text:
                    raise BadInput("not UTF-8 text; save it as UTF-8")
                yield text
    except UnicodeDecodeError:
        raise BadInput("not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise BadInput(error.strerror) from None


def _open(path: Path) -> TextIO:
    return io.TextIOWrapper(sys.stdin.buffer if path == _STANDARD_INPUT else path.open("rb"), "utf-8-sig")
