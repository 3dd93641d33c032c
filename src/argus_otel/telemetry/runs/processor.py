"""The span processor that turns a process's spans into runs."""

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any
from weakref import WeakSet

from opentelemetry import metrics, trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import SpanKind

from argus_otel import errors
from argus_otel.runs import names
from argus_otel.runs.engine import Engine
from argus_otel.runs.run import Run
from argus_otel.settings import Settings, active_settings
from argus_otel.telemetry import background, runtime
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry.runs import scope
from argus_otel.telemetry.runs.forest import Forest
from argus_otel.telemetry.runs.metrics import RunMetrics
from argus_otel.telemetry.runs.notes import Notes
from argus_otel.telemetry.runs.span import emit_run_span
from argus_otel.telemetry.scrub.masking import Masker
from argus_otel.telemetry.scrub.scrubber import Scrubber
from argus_otel.telemetry.sdk_internals import get_meter
from argus_otel.version import __version__

_BATCH = 1000  # reports, half of them spans
_SHUTDOWN_SECONDS = 5
_processors: WeakSet["ArgusSpanProcessor"] = WeakSet()


class ArgusSpanProcessor(SpanProcessor):
    """Emits each finished run's metrics and `argus.run` span. The instrumentor installs one.

    Providers that are not given are the global ones. Add it before the exporting processors,
    so that the runs still open at shutdown are exported. Without the instrumentor, it scrubs its provider's spans.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        tracer_provider: trace.TracerProvider | None = None,
        meter_provider: metrics.MeterProvider | None = None,
    ) -> None:
        self._settings = settings or active_settings()
        self._tracer_provider = tracer_provider
        self._tracer = trace.get_tracer(call_names.SCOPE, __version__, tracer_provider)
        meter = get_meter(meter_provider or metrics.get_meter_provider(), call_names.SCOPE, __version__)
        self._metrics = RunMetrics(meter)
        self._named = False
        if resource := getattr(tracer_provider, "resource", None):
            self._name_service(resource)
        self._reset()
        _processors.add(self)
        background.start()
        background.every_second(self._advance)
        self._scrubber: Scrubber | None = None
        if settings is None:  # added by hand
            self._scrubber = Scrubber(self._settings, Masker(self._settings))
            atexit.register(self.force_flush)  # the meter provider could be the first to stop

    def _reset(self) -> None:
        config = self._settings.config
        self._lock = threading.RLock()
        # Reports wait until the lock is released, since exporters may be slow and start spans themselves.
        self._reports: deque[Callable[[], object]] = deque()
        self._notes = Notes(self._settings)
        self._engine = Engine(
            config,
            self._on_run,
            lambda outcome: self._reports.append(partial(self._metrics.late_outcome, outcome)),
            lambda notice: self._reports.append(partial(self._metrics.notice, notice)),
        )
        # The turns of a conversation are in separate traces, which the Collector would send to separate workers.
        wanted = attrgetter("conversation") if self._settings.runs == "collector" else bool
        self._forest = Forest(config.runs, self._engine, wanted)

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        try:
            if background.in_finalizer():
                return  # it is taken up when it ends
            if span.name == names.RUN_SPAN:
                return
            if not self._named:
                self._name_service(span.resource)
            with self._lock:
                node = self._forest.start(span, parent_context)
            library = span.instrumentation_scope
            is_call = library and library.name == call_names.SCOPE and span.kind is SpanKind.CLIENT
            if is_call and not scope.scope_of(node.parent).in_run:
                before = scope.latest.get()
                node.hint = before.conversation if before else ""
                scope.latest.set(node)
            if self._reports:
                self._report()
        except Exception as error:
            errors.report("runs", error)

    def _on_ending(self, span: Span) -> None:
        self._end(span)
        if self._scrubber and not runtime.is_active():
            self._scrubber.on_span(span, span)

    def _end(self, span: Span) -> None:
        try:
            if background.in_finalizer():
                background.later(self._end, span)
                return
            node = scope.node_of(span)
            with self._lock:
                if node is None:
                    if span.name == names.RUN_SPAN:
                        return
                    node = self._forest.start(span, Context())
                elif not node.is_open or node.owner is not self._forest.open:
                    return  # evicted, or the parent process's
                record = self._forest.read(node, span)
                if record.role or node.held:
                    self._notes.write(node, span, record)
                self._forest.end(node, record)
            if self._reports:
                self._report()
        except Exception as error:
            errors.report("runs", error)

    def on_end(self, span: ReadableSpan) -> None:
        # A wrapper around processors may not pass `_on_ending` on.
        node = self._forest.open.get(span.context.span_id)
        if node is not None and (open_span := node.span) is not None:
            self._end(open_span)

    def force_flush(self, timeout_millis: int = 30000) -> bool:
        """Report the runs that have ended. A conversation may yet go on, so it stays open."""
        self._locked(self._forest.stop_lingering)
        return True

    def shutdown(self) -> None:
        background.drain()
        with errors.contained("runs"):
            with self._lock:
                self._forest.flush()
                self._engine.flush()
                reports = list(self._reports)
                self._reports.clear()
            self._report_in_batches(reports)
        background.drain()

    def _advance(self) -> None:
        self._locked(self._forest.advance)
        self._locked(lambda: self._engine.advance(time.monotonic()))

    def _locked(self, job: Callable[[], object]) -> None:
        with errors.contained("runs"):
            with self._lock:
                job()
            self._report()

    def _on_run(self, run: Run) -> None:
        self._reports.append(partial(self._metrics.run, run))
        self._notes.conversations.forget(run.id)
        if run.sampled:
            self._reports.append(partial(emit_run_span, self._tracer, run))

    def _report(self) -> None:
        while True:
            try:
                report = self._reports.popleft()
            except IndexError:
                return
            report()

    def _report_in_batches(self, reports: list[Callable[[], object]]) -> None:
        """Thousands of conversations may end at once, which would overflow the exporter's queue."""
        flush = getattr(self._tracer_provider or trace.get_tracer_provider(), "force_flush", None)
        patience = time.monotonic() + _SHUTDOWN_SECONDS
        for number, report in enumerate(reports, 1):
            report()
            if flush and number % _BATCH == 0 and time.monotonic() < patience:
                flush()

    def _name_service(self, resource: Any) -> None:
        self._named = True
        scope.name_service(str(resource.attributes.get("service.name", "unknown_service")))


def _forget_parents_runs() -> None:
    scope.latest.set(None)
    for processor in _processors:
        processor._reset()


os.register_at_fork(after_in_child=_forget_parents_runs)
