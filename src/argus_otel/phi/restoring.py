"""Puts real values back into a reply. It works on parsed events, since tool arguments are JSON inside JSON."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from argus_otel.phi.pseudonyms import Pseudonyms, RestoringStream
from argus_otel.wire.draft import Block, Draft, Holder
from argus_otel.wire.exchange import Answer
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


def restore_answer(answer: Answer, pseudonyms: Pseudonyms) -> Answer:
    calls = [replace(call, arguments=pseudonyms.restore(call.arguments, True)) for call in answer.tool_calls]
    return replace(answer, text=restore_json(answer.text, pseudonyms), tool_calls=tuple(calls))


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
    """Notes, in order, an event's pieces of text and the choices that it closes."""

    def __init__(self) -> None:
        super().__init__()
        self.heard: list[_Piece | int] = []

    def text(self, block: Block, holder: Holder, key: str, in_json: bool = False) -> None:
        if isinstance(text := holder.get(key), str) and text:
            self.heard.append(_Piece(block, holder, key, in_json))

    def arguments(self, block: Block, holder: Holder, key: str) -> None:
        self.text(block, holder, key, in_json=True)

    def close(self, choice: int = 0) -> None:
        self.heard.append(choice)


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
        last = self._restore(framing, rest) if rest.strip() else rest  # half a frame must stay last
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
            heard = self._listen(event)
        except MALFORMED:
            return frame
        before, changed = b"", b"_TOKEN_" in frame
        here: dict[Block, _Piece] = {}
        for entry in heard:
            if isinstance(entry, _Piece):
                here[entry.block], text = entry, self._feed(entry, frame)
                changed = changed or text != entry.holder[entry.key]
                entry.holder[entry.key] = text
                continue
            for block in [block for block in self._channels if block[0] == entry]:
                if piece := here.get(block):
                    piece.holder[piece.key] += self._channels.pop(block).stream.flush()
                else:
                    before += self._flush(framing, [block])
        return before + (framing.reframe(frame, restore_json(event, self._pseudonyms)) if changed else frame)

    def _listen(self, event: JSON) -> list[_Piece | int]:
        heard = self._listener.heard = []
        if self._format and event is not None:
            self._format.read_event(event, self._listener)
        return heard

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
                for piece in self._listen(event):
                    if isinstance(piece, _Piece):
                        piece.holder[piece.key], held = (held, "") if piece.block == block else ("", held)
                frames.append(framing.reframe(channel.frame, event))
        return b"".join(frames)
