"""Puts real values back into a reply. It works on parsed events, since tool arguments are JSON inside JSON."""

import re
from dataclasses import dataclass

from argus_otel.phi.pseudonyms import Pseudonyms, RestoringStream
from argus_otel.wire.draft import Block, Draft, Holder
from argus_otel.wire.format import JSON, MALFORMED, Format
from argus_otel.wire.framing import DONE, Frames, Framing

# The provider signs its reasoning, and refuses it next turn if it was changed.
_REASONING = frozenset(
    ("thinking", "reasoningContent", "reasoning_content", "reasoning_details", "thinking_blocks")
)
_OPENS_JSON = re.compile(r'\s*(```\w*\s*)?[\[{][\s\[{]*"')


def restore_json(value: JSON, pseudonyms: Pseudonyms) -> JSON:
    if isinstance(value, str):
        return pseudonyms.restore(value, in_json=bool(_OPENS_JSON.match(value)))
    if isinstance(value, list):
        return [restore_json(item, pseudonyms) for item in value]
    if isinstance(value, dict):
        return {
            pseudonyms.restore(key): item if key in _REASONING else restore_json(item, pseudonyms)
            for key, item in value.items()
        }
    return value


@dataclass
class _Piece:
    block: Block
    holder: Holder
    key: str
    in_json: bool


@dataclass
class _Channel:
    stream: RestoringStream
    frame: bytes
    """This text's last frame. A copy of it carries an end that was held back."""


class _Listener(Draft):
    """Notes where an event's pieces of text stand, and which choices it ends."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[_Piece] = []
        self.closed: set[int] = set()

    def text(self, block: Block, holder: Holder, key: str, in_json: bool = False) -> None:
        if isinstance(text := holder.get(key), str) and text:
            self.pieces.append(_Piece(block, holder, key, in_json))

    def arguments(self, block: Block, holder: Holder, key: str) -> None:
        self.text(block, holder, key, in_json=True)

    def close(self, choice: int = 0) -> None:
        self.closed.add(choice)


class Restorer:
    """Bytes in, bytes out. Only an end of text that could begin a token is held back."""

    def __init__(self, wire_format: Format | None, pseudonyms: Pseudonyms, answers_in_json: bool) -> None:
        self._format = wire_format
        self._pseudonyms = pseudonyms
        self._answers_in_json = answers_in_json
        self._frames = Frames()
        self._listener = _Listener()
        self._channels: dict[Block, _Channel] = {}

    def feed(self, data: bytes) -> bytes:
        frames = self._frames.feed(data)
        framing = self._frames.framing
        return b"".join([self._restore(framing, frame) for frame in frames]) if framing else b""

    def end(self) -> bytes:
        rest, framing = self._frames.rest(), self._frames.framing
        if framing is None:
            return rest
        if self._frames.is_document:
            return self._document(framing, rest)
        last = self._restore(framing, rest) if rest.strip() else rest
        # Behind half a frame, a further one would only be garbled.
        return self._flush(framing, list(self._channels)) + last

    def _document(self, framing: Framing, data: bytes) -> bytes:
        if b"_TOKEN_" not in data:
            return data
        try:
            return framing.reframe(data, restore_json(framing.event(data), self._pseudonyms))
        except MALFORMED:
            return data

    def _restore(self, framing: Framing, frame: bytes) -> bytes:
        try:
            event = framing.event(frame)
            if event is DONE:
                return self._flush(framing, list(self._channels)) + frame
            pieces, closed = self._listen(event)
        except MALFORMED:
            return frame
        last_pieces = {piece.block: piece for piece in pieces}
        before = self._flush(framing, [b for b in self._channels if b[0] in closed and b not in last_pieces])
        changed = b"_TOKEN_" in frame
        for piece in pieces:
            text = self._feed(piece, frame)
            if piece.block[0] in closed and piece is last_pieces[piece.block]:
                text += self._channels.pop(piece.block).stream.flush()
            changed = changed or text != piece.holder[piece.key]
            piece.holder[piece.key] = text
        return before + (framing.reframe(frame, restore_json(event, self._pseudonyms)) if changed else frame)

    def _listen(self, event: JSON) -> tuple[list[_Piece], set[int]]:
        listener = self._listener
        listener.pieces, listener.closed = [], set()
        if self._format and event is not None:
            self._format.read_event(event, listener)
        return listener.pieces, listener.closed

    def _feed(self, piece: _Piece, frame: bytes) -> str:
        known = self._channels.get(piece.block)
        stream = known.stream if known else self._pseudonyms.stream(piece.in_json or self._answers_in_json)
        self._channels[piece.block] = _Channel(stream, frame)
        return stream.feed(piece.holder[piece.key])

    def _flush(self, framing: Framing, blocks: list[Block]) -> bytes:
        frames = []
        for block in blocks:
            channel = self._channels.pop(block)
            if held := channel.stream.flush():
                event = framing.event(channel.frame)
                for piece in self._listen(event)[0]:
                    piece.holder[piece.key], held = (held, "") if piece.block == block else ("", held)
                frames.append(framing.reframe(channel.frame, event))
        return b"".join(frames)
