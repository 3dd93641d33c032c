"""The life of one call, the same for every client.

    with Call(observer, url) as call:
        sent = call.send(outgoing) or outgoing  # for each attempt: check, and block or tokenize
        body = call.receive(body, headers)      # a whole reply, restored; or
        tap = Tap(call, headers)                # a reply that the app has yet to read

The call ends with the block, or else with its tap.
"""

import os
import time
from collections.abc import Mapping
from contextvars import ContextVar
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from opentelemetry import baggage, context, trace
from opentelemetry.trace import SpanKind

from argus_otel.clients.checks import Checks
from argus_otel.clients.observer import Observer
from argus_otel.clients.record import CallRecord
from argus_otel.clients.reporting import report
from argus_otel.errors import contained
from argus_otel.phi.restoring import Restorer
from argus_otel.runs.names import RUN_ID
from argus_otel.telemetry import background, semconv
from argus_otel.telemetry.caller import find_caller
from argus_otel.telemetry.runs.scope import call_context, current_scope
from argus_otel.wire.exchange import Answer
from argus_otel.wire.outgoing import Outgoing, Rewritten
from argus_otel.wire.reply import ReplyReader
from argus_otel.wire.routes import route

if TYPE_CHECKING:
    from argus_otel.clients.tap import Tap

current_call: ContextVar["Call | None"] = ContextVar("argus_call", default=None)

open_calls: set["Call"] = set()
os.register_at_fork(after_in_child=open_calls.clear)


class Call:
    def __init__(self, observer: Observer, url: str) -> None:
        self._observer = observer
        self._url = url
        self._span: trace.Span | None = None
        self._span_token: Any = None
        self._successor: Call | None = None
        self.tap: Tap | None = None
        self.record = CallRecord(route(url), time.time_ns())
        self.checks = Checks(observer, self.record)
        self._format = self.record.route.format

    def __enter__(self) -> Self:
        self._token = current_call.set(self)
        with contained("call"):
            self._start()
        return self

    def _start(self) -> None:
        open_calls.add(self)
        record, parent = self.record, call_context()
        record.scope, record.caller = current_scope(), find_caller()
        if record.route.format:
            operation = record.route.format.operation
            self._span = self._observer.runtime.tracer.start_span(
                operation,
                parent,
                kind=SpanKind.CLIENT,
                attributes={semconv.OPERATION: operation, semconv.PROVIDER: record.route.provider},
                start_time=record.started,
            )
            inside = trace.set_span_in_context(self._span)
            if record.scope.declared:  # the run's id is for the app's own services, not for the provider
                inside = baggage.remove_baggage(RUN_ID, inside)
            self._span_token = context.attach(inside)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: TracebackType | None) -> None:
        if self._successor is not None:
            self._successor.__exit__(None, error, None)
        if isinstance(error, GeneratorExit):
            # A coroutine was dropped. This is not its context, and may be the garbage collector.
            background.later(self.abandon)
            return
        current_call.reset(self._token)
        if self._span_token is not None:
            context.detach(self._span_token)
            self._span_token = None
        if self._successor is not None:
            error = None  # it belongs to the later request
        if error is not None:
            self.fail(error)
        if self.tap is None:
            self.finish()
        elif error is not None:
            self.tap.close()

    def for_next_request(self) -> "Call":
        """Middleware may ask again after an answer, as for a fallback model. That is billed, so it is a new call."""
        if self.record.answer is None and self.tap is None:
            return self
        self._successor = Call(self._observer, self._url).__enter__()
        return self._successor

    def send(self, outgoing: Outgoing) -> Rewritten | None:
        """Returns what to send in its place, if anything. Raises if nothing may be sent."""
        rewritten = self.checks.request(outgoing)
        self.record.attempts += 1
        self.record.error = ""
        return rewritten

    def receive(self, body: bytes, headers: Mapping[str, str]) -> bytes:
        """Takes a whole successful reply, and returns it as the app should see it."""
        self.read(body, headers)
        if restorer := self.restorer():
            with contained("restore"):
                return restorer.feed(body) + restorer.end()
        return body

    def read(self, body: bytes, headers: Mapping[str, str]) -> None:
        with contained("reply"):
            if reader := self.reader(headers):
                reader.feed(body)
                self.answered(reader.answer(whole=True), is_stream=reader.is_stream, read_to_end=True)

    def reader(self, headers: Mapping[str, str]) -> ReplyReader | None:
        wire_format = self.record.route.format
        return ReplyReader(wire_format, headers) if wire_format else None

    def restorer(self) -> Restorer | None:
        if not (pseudonyms := self.checks.pseudonyms):
            return None
        return Restorer(self.record.route.format, pseudonyms, self.record.request.output_schema is not None)

    def answered(self, answer: Answer, *, is_stream: bool, read_to_end: bool, failure: str = "") -> None:
        record = self.record
        record.answer, record.is_stream = answer, is_stream
        record.error = answer.error or failure
        if not answer.complete and not record.error:
            if read_to_end and is_stream:
                record.error = "incomplete_stream"
            else:
                record.closed_early = not read_to_end

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, Exception):  # cancelled or interrupted: the app's choice, and no fault
            self.record.closed_early = self.record.answer is None
        elif not (self.record.answer and self.record.answer.error):
            self.record.error = type(error).__qualname__

    def abandon(self) -> None:
        """End it now, with what has arrived so far."""
        if self.tap is not None:
            self.tap.abandon()
        else:
            self.record.closed_early = self.record.answer is None
            self.finish()

    def finish(self, ended: int | None = None) -> None:
        try:
            open_calls.remove(self)  # atomic, so a call ends once
        except KeyError:
            return
        record, span = self.record, self._span
        record.ended = ended or time.time_ns()
        if span is not None and self._format is not None:
            with contained("answer"):
                self.checks.answer()
            with contained("record"):
                report(self._observer, record, record.route.format or self._format, span, self.checks.passage)
            with contained("span"):
                span.end(record.ended)
        self.tap = None  # an exception holds its frames, and so this call, for as long as the app keeps it
