"""Watches a reply's bytes as the app reads them, and ends the call when the reading ends.

The first signal is not the outcome: a cut stream closes before it raises, and one read to its end may be closed
like one that was given up. So the bytes decide.
"""

import time
import weakref
from collections.abc import AsyncIterator, Iterator, Mapping
from contextvars import copy_context

from argus_otel.clients.call import Call
from argus_otel.errors import contained
from argus_otel.telemetry import background
from argus_otel.wire.reply import ReplyReader


class Tap:
    def __init__(self, call: Call, headers: Mapping[str, str]) -> None:
        self._call = call
        self._reader = call.reader(headers)
        self._restorer = call.restorer()
        wire_format = call.record.route.format
        self._last_event, self._error_event = (
            (wire_format.last_event, wire_format.error_event) if wire_format else (b"", b"")
        )
        self._chunks: list[bytes] = []
        self._last_byte = time.time_ns()
        self._waiting = False
        # Until the end, which may come in another task but belongs in the caller's context.
        self._open = [copy_context()]
        call.tap = self

    @property
    def changes_bytes(self) -> bool:
        return self._restorer is not None

    def close_with(self, response: object) -> None:
        """End the call when the app lets go of the response."""
        weakref.finalize(response, self.abandon).atexit = False

    def read(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            self._waiting = True
            for chunk in chunks:
                self._waiting = False
                if chunk := self._take(chunk):
                    yield chunk
                self._waiting = True
        except BaseException as error:
            self._end(error)
            raise
        if rest := self._take_end():
            yield rest

    async def aread(self, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        try:
            self._waiting = True
            async for chunk in chunks:
                self._waiting = False
                if chunk := self._take(chunk):
                    yield chunk
                self._waiting = True
        except BaseException as error:
            self._end(error)
            raise
        if rest := self._take_end():
            yield rest

    def close(self) -> None:
        """While we wait for a chunk, it is the HTTP client that closes, and the outcome is yet to come."""
        if not self._waiting:
            self._end()

    def abandon(self) -> None:
        self._end()

    def _take(self, chunk: bytes) -> bytes:
        if self._open and self._reader:
            self._last_byte = time.time_ns()
            self._chunks.append(chunk)
            if self._call.record.first_chunk is None:
                self._call.record.first_chunk = self._last_byte
            if chunk.find(self._last_event) >= 0 or chunk.find(self._error_event) >= 0:  # `in` is slower
                self._end_if_over()
        if self._restorer:
            with contained("restore"):
                return self._restorer.feed(chunk)
        return chunk

    def _end_if_over(self) -> None:
        """Apps and SDKs often stop at the last event, and leave the stream open."""
        with contained("reply"):
            if (reader := self._caught_up()) and reader.over:
                self._end()

    def _caught_up(self) -> ReplyReader | None:
        if self._reader:
            chunks, self._chunks = self._chunks, []
            self._reader.feed(b"".join(chunks))
        return self._reader

    def _take_end(self) -> bytes:
        self._end(read_to_end=True)
        if self._restorer:
            with contained("restore"):
                return self._restorer.end()
        return b""

    def _end(self, error: BaseException | None = None, read_to_end: bool = False) -> None:
        try:
            context = self._open.pop()  # atomic, so the first ending counts
        except IndexError:
            return
        # Only the error's type goes on, so that its frames are freed as they would be without us.
        failure = type(error).__qualname__ if isinstance(error, Exception) else ""
        if background.in_finalizer():
            background.later(context.run, self._finish, failure, read_to_end)
        else:
            context.run(self._finish, failure, read_to_end)

    def _finish(self, failure: str, read_to_end: bool) -> None:
        with contained("reply"):
            if reader := self._caught_up():
                answer = reader.answer(whole=read_to_end)
                failure = "" if answer.complete else failure
                self._call.answered(
                    answer, is_stream=reader.is_stream, read_to_end=read_to_end, failure=failure
                )
        self._call.finish(None if failure else self._last_byte)
