"""A trace file, cut into its JSON documents without reading it whole."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from typing import NamedTuple

from argus_otel.cli.errors import BadInput

MAX_DOCUMENT_BYTES = 256 << 20
_LINE_BYTES = 16  # counted for each line, so that a file of very short ones is bounded too
_GZIP = b"\x1f\x8b"


class Document(NamedTuple):
    line: int
    text: bytes
    last: bool


def documents(file: BufferedReader) -> Iterator[Document]:
    """They may be one to a line, or indented over many."""
    held: list[bytes] = []
    first_line = size = 0
    for number, line in enumerate(_lines(file), 1):
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        if not line:
            continue
        if held and not _continues(held[-1], line):
            yield Document(first_line, b"\n".join(held), last=False)
            held.clear()
        if not held:
            first_line, size = number, 0
            if not line.startswith((b"{", b"[")):
                yield Document(number, line, last=False)  # not JSON: let the reader refuse it at once
                continue
        held.append(line)
        size += len(line) + _LINE_BYTES
        if size > MAX_DOCUMENT_BYTES:
            raise BadInput(
                f"line {first_line}: one JSON document is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB; "
                "write JSON Lines, with a batch of spans on each line"
            )
    if held:
        yield Document(first_line, b"\n".join(held), last=True)


def _continues(previous: bytes, line: bytes) -> bool:
    """By JSON's grammar, which needs no parsing here: a string cannot span lines."""
    if previous.endswith((b"}", b"]")):
        return line.startswith((b",", b"}", b"]"))
    return previous.endswith((b",", b":", b"[")) or not line.startswith((b"{", b"["))


def _lines(file: BufferedReader) -> Iterator[bytes]:
    source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    try:
        yield from iter(partial(source.readline, MAX_DOCUMENT_BYTES + 1), b"")
    except EOFError:
        yield b"{"  # compressed data that stops short counts as a last line that was cut off
    except (gzip.BadGzipFile, zlib.error):
        raise BadInput("in its gzip data: the file is damaged") from None
