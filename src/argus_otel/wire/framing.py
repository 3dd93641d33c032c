"""A reply's bytes to its JSON events and back: server-sent events, AWS event streams, or one document."""

import json
import re
import struct
from base64 import b64decode, b64encode
from typing import Protocol
from zlib import crc32

import msgspec

from argus_otel.wire import codec
from argus_otel.wire.format import JSON

_NEWLINE = ord("\n")

DONE = object()
"""The event of a frame that only marks the end of a stream."""


def _exact(value: JSON) -> bytes:
    """The app must get back what the provider sent, Infinity included."""
    return json.dumps(value).encode()


class Framing(Protocol):
    def split(self, data: bytes) -> tuple[list[bytes], bytes]:
        """The whole frames, and the bytes left over."""

    def event(self, frame: bytes) -> JSON:
        """None for a frame that carries nothing, such as a keep-alive."""

    def reframe(self, frame: bytes, event: JSON) -> bytes:
        """The same frame around another event."""


class ServerSentEvents:
    _FRAME_END = re.compile(rb"(\n\r?\n|\r\r)")
    _DATA = re.compile(rb"^data: ?([^\r\n]*)", re.MULTILINE)

    def split(self, data: bytes) -> tuple[list[bytes], bytes]:
        if data.find(b"\r") < 0:
            *frames, rest = data.split(b"\n\n")
            return [frame + b"\n\n" for frame in frames], rest
        *parts, rest = self._FRAME_END.split(data)
        return [frame + end for frame, end in zip(parts[::2], parts[1::2], strict=True)], rest

    def event(self, frame: bytes) -> JSON:
        head, _, data = frame.partition(b"data:")
        if not head or head[-1] == _NEWLINE:  # nearly always, the rest of the frame is one JSON value
            try:
                return msgspec.json.decode(data)
            except ValueError:
                pass
        data = b"\n".join(self._DATA.findall(frame))
        if data.startswith(b"[DONE]"):
            return DONE
        if not data and frame.lstrip().startswith(b"{"):  # Gemini sends a late error as bare JSON
            data = frame
        return codec.decode(data) if data.strip() else None

    def reframe(self, frame: bytes, event: JSON) -> bytes:
        other_lines = [line for line in frame.splitlines() if line.startswith((b"event:", b"id:", b"retry:"))]
        return b"\n".join([*other_lines, b"data: " + _exact(event)]) + b"\n\n"


class AWSEventStream:
    """Length, header length, CRC, headers, payload, CRC. Bedrock's headers are all strings."""

    def split(self, data: bytes) -> tuple[list[bytes], bytes]:
        frames, start = [], 0
        while (end := start + max(int.from_bytes(data[start : start + 4]), 16)) <= len(data):
            frames.append(data[start:end])
            start = end
        return frames, data[start:]

    def event(self, frame: bytes) -> JSON:
        headers, payload = self._open(frame)
        kind = self._header(headers, b":event-type")
        if not kind:
            return {"error": {"type": self._header(headers, b":exception-type")}}
        return (
            codec.decode(b64decode(codec.decode(payload)["bytes"]))
            if kind == "chunk"
            else {kind: codec.decode(payload)}
        )

    def reframe(self, frame: bytes, event: JSON) -> bytes:
        headers, _ = self._open(frame)
        kind = self._header(headers, b":event-type")
        payload = _exact({"bytes": b64encode(_exact(event)).decode()} if kind == "chunk" else event[kind])
        lengths = struct.pack("!II", 16 + len(headers) + len(payload), len(headers))
        message = lengths + crc32(lengths).to_bytes(4) + headers + payload
        return message + crc32(message).to_bytes(4)

    @staticmethod
    def _open(frame: bytes) -> tuple[bytes, bytes]:
        if not frame or len(frame) != int.from_bytes(frame[:4]):
            raise ValueError("not a whole frame")
        end = 12 + int.from_bytes(frame[4:8])
        return frame[12:end], frame[end:-4]

    @staticmethod
    def _header(headers: bytes, name: bytes) -> str:
        value = headers.partition(name + b"\x07")[2]
        return value[2 : 2 + int.from_bytes(value[:2])].decode()


class Document:
    """One JSON document, which is whole only when the reply has ended."""

    def split(self, data: bytes) -> tuple[list[bytes], bytes]:
        return [], data

    def event(self, frame: bytes) -> JSON:
        return codec.decode(frame)

    def reframe(self, frame: bytes, event: JSON) -> bytes:
        return _exact(event)


class Frames:
    """Cuts a reply into frames as its bytes arrive. Its first byte tells the framing, as servers mislabel it."""

    def __init__(self) -> None:
        self.framing: Framing | None = None
        self._rest: list[bytes] = []

    @property
    def is_document(self) -> bool:
        return isinstance(self.framing, Document)

    def feed(self, data: bytes) -> list[bytes]:
        if self.framing is None and (first := data.lstrip()[:1]):
            self.framing = (
                Document() if first in b"{[" else AWSEventStream() if first == b"\0" else ServerSentEvents()
            )
        self._rest.append(data)
        if self.framing is None or self.is_document:
            return []
        frames, rest = self.framing.split(b"".join(self._rest))
        self._rest = [rest]
        return frames

    def rest(self) -> bytes:
        """What is left at the end: the document, or a last frame that lacks its end."""
        rest, self._rest = b"".join(self._rest), []
        return rest
