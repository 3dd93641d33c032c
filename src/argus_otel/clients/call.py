"""The life of one call, the same for every client.

    with Call(observer, url) as call:
        body = call.send(url, body) or body  # for each attempt: check, and block or tokenize
        body = call.receive(body, headers)   # a whole reply, restored; or
        tap = Tap(call, headers)             # a reply that the app has yet to read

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

from argus_otel.clients.caller import find_caller
from argus_otel.clients.observer import Observer
from argus_otel.clients.record import CallRecord
from argus_otel.clients.reporting import report
from argus_otel.errors import PHIBlockedError, SettingsError, contained
from argus_otel.phi.gate import Check, Passage
from argus_otel.phi.restoring import Restorer, restore_json
from argus_otel.runs.names import RUN_ID
from argus_otel.telemetry import audit, background, semconv
from argus_otel.telemetry.runs.scope import call_context, current_scope
from argus_otel.wire import codec
from argus_otel.wire.exchange import Answer
from argus_otel.wire.fields import Unreadable
from argus_otel.wire.format import JSON, MALFORMED
from argus_otel.wire.reply import ReplyReader
from argus_otel.wire.routes import route

if TYPE_CHECKING:
    from argus_otel.clients.tap import Tap

MAX_BODY_BYTES = 32 * 2**20

Body = bytes | Unreadable

current_call: ContextVar["Call | None"] = ContextVar("argus_call", default=None)

open_calls: set["Call"] = set()
os.register_at_fork(after_in_child=open_calls.clear)


class Call:
    def __init__(self, observer: Observer, url: str) -> None:
        self._observer = observer
        self._url = url
        self._passage: Passage | None = None
        self._given: Body | None = None
        self._refusal: Exception | None = None
        self._span: trace.Span | None = None
        self._span_token: Any = None
        self._successor: Call | None = None
        self.tap: Tap | None = None
        self.record = CallRecord(route(url), time.time_ns())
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

    def send(self, url: str, body: Body) -> bytes | None:
        """Returns the bytes to send in place of `body`, if any. Raises if nothing may be sent."""
        settings = self._observer.settings
        if body != self._given or url != self._url:  # a retry sends the same again
            self._given, self._url, self._passage = body, url, None
            self._refusal = None
            if settings.enforcing:  # stands unless the check runs to its end
                self._refusal = PHIBlockedError("argus-otel did not send this request: checking it failed")
            with contained("request"):
                self._inspect(body)
        if settings.enforcing and settings.problems:
            self._refusal = SettingsError(
                f"argus-otel did not send this request: {'; '.join(settings.problems)}"
            )
        if self._refusal:
            raise self._refusal
        self.record.attempts += 1
        self.record.error = ""
        return self._passage.rewritten if self._passage else None

    def _inspect(self, body: Body) -> None:
        record, observer = self.record, self._observer
        record.route = route(self._url)
        decoded = Unreadable("file", "body") if record.route.is_upload else _decode(body)
        record.read_request(decoded)
        if observer.settings.phi_mode == "off" and not observer.settings.capture_content:
            return
        if observer.settings.enforcing and observer.settings.problems:
            return
        passage = self._passage = Passage(observer.gate, record.route.host, record.scope.tenant)
        if observer.settings.phi_mode == "off":
            return
        check = passage.check_request(decoded, record.request.continues)
        self._refusal = check.refusal() if check.status == "blocked" else None
        if passage.rewritten:
            record.read_request(decoded)
        record.request.partial |= bool(check.findings.unreadable)
        with contained("audit"):
            self._audit(passage, check)

    def _audit(self, passage: Passage, check: Check) -> None:
        runtime, record = self._observer.runtime, self.record
        if passage.known:
            runtime.remember(passage.known)
        if record.check is None or record.check.status != "detected":  # one attempt's leak is the call's
            record.check = check
        audit.count(runtime, check, "request", record.place)
        if audit.is_audited(check):
            audit.emit_event(runtime, check, record.whereabouts, context.get_current())
        if check.status == "detected" and check.findings.high:
            runtime.export_metrics_now()

    def receive(self, body: bytes, headers: Mapping[str, str]) -> bytes:
        """Takes a whole successful reply, and returns it as the app should see it."""
        with contained("reply"):
            if reader := self.reader(headers):
                reader.feed(body)
                self.answered(reader.answer(whole=True), is_stream=reader.is_stream, read_to_end=True)
        with contained("restore"):
            if restorer := self.restorer():
                return restorer.feed(body) + restorer.end()
        return body

    def reader(self, headers: Mapping[str, str]) -> ReplyReader | None:
        wire_format = self.record.route.format
        return ReplyReader(wire_format, headers) if wire_format else None

    def restorer(self) -> Restorer | None:
        if not (self._passage and self._passage.pseudonyms):
            return None
        in_json = self.record.request.output_schema is not None
        return Restorer(self.record.route.format, self._passage.pseudonyms, in_json)

    def restore_parsed(self, reply: JSON) -> JSON:
        pseudonyms = self._passage and self._passage.pseudonyms
        return restore_json(reply, pseudonyms) if pseudonyms else reply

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
                self._check_answer()
            with contained("record"):
                report(
                    self._observer,
                    record,
                    record.route.format or self._format,
                    span,
                    self._passage.redact if self._passage else None,
                )
            with contained("span"):
                span.end(record.ended)
        # An exception holds its frames, and so this call, for as long as the app keeps it.
        self._refusal = self.tap = None

    def _check_answer(self) -> None:
        passage, record, runtime = self._passage, self.record, self._observer.runtime
        if not (passage and record.check and (answer := record.generated)):
            return
        record.response_check = passage.check_answer(answer)
        audit.count(runtime, record.response_check, "response", record.place)
        if record.route.format and record.route.format.holds_history:
            passage.remember(answer.id, record.request.continues)
        given = self._given if runtime.settings.phi_mode == "tokenize" else None
        if isinstance(given, bytes) and (unrestored := passage.unrestored(answer, given)):
            runtime.metrics.unrestored.add(record.place, unrestored)


def encode(body: Any) -> Body:
    """The bytes of a body that the SDK has not serialized yet."""
    if isinstance(body, bytes):
        return body
    try:
        return body.encode() if isinstance(body, str) else codec.encode(body)
    except MALFORMED:
        return Unreadable("malformed", "body")


def _decode(body: Body) -> JSON | Unreadable:
    if isinstance(body, Unreadable):
        return body
    if len(body) > MAX_BODY_BYTES:
        return Unreadable("oversize", "body")
    try:
        decoded = codec.decode(body or b"{}")
    except MALFORMED:
        return Unreadable("malformed", "body")
    return decoded if isinstance(decoded, dict) else Unreadable("malformed", "body")
