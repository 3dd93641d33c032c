"""A reply's bytes to an `Answer`."""

from collections.abc import Mapping

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Answer
from argus_otel.wire.format import MALFORMED, Format, as_list
from argus_otel.wire.framing import DONE, Frames

_BEDROCK_COUNTS = [
    f"x-amzn-bedrock-{name}-token-count"
    for name in ("input", "cache-read-input", "cache-write-input", "output")
]


class ReplyReader:
    """Feed it as seldom as possible: decoding many chunks at once is far cheaper than one by one."""

    def __init__(self, wire_format: Format, headers: Mapping[str, str]) -> None:
        self._format = wire_format
        self._frames = Frames()
        self._draft = Draft()
        if wire_format.provider == "aws.bedrock" or wire_format.operation == "embeddings":
            self._read_headers(headers)

    def _read_headers(self, headers: Mapping[str, str]) -> None:
        """Most models behind InvokeModel report their tokens only here."""
        *inputs, output = (
            int(text) if (text := headers.get(name, "")).isdecimal() else None for name in _BEDROCK_COUNTS
        )
        self._draft.bill_apart(*inputs)
        self._draft.bill(output=output)

    @property
    def is_stream(self) -> bool:
        return self._frames.framing is not None and not self._frames.is_document

    @property
    def over(self) -> bool:
        return self._draft.over

    def feed(self, data: bytes) -> None:
        if frames := self._frames.feed(data):
            self._read(frames, may_be_cut=False)

    def _read(self, frames: list[bytes], may_be_cut: bool) -> None:
        assert self._frames.framing
        event_in, read_event, draft = self._frames.framing.event, self._format.read_event, self._draft
        for frame in frames:
            try:
                if (event := event_in(frame)) is DONE:
                    draft.end()
                elif event is not None:
                    read_event(event, draft)
            except MALFORMED:
                draft.answer.readable &= may_be_cut

    def answer(self, whole: bool) -> Answer:
        """`whole` says that the reply was read to its end."""
        draft, rest = self._draft, self._frames.rest()
        try:
            if self.is_stream:
                self._read([rest], may_be_cut=True)
            elif whole and rest:
                draft.answer.complete = True
                for reply in as_list(self._format.decode_reply(rest)):
                    self._format.read_reply(reply, draft)
            return draft.build()
        except MALFORMED:
            return Answer(usage=draft.answer.usage, error=draft.answer.error, readable=False)
