"""Attaches to the app's providers, and finishes our work before any of them shuts down."""

import atexit
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any
from weakref import WeakSet

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider

from argus_otel import errors
from argus_otel.errors import contained
from argus_otel.telemetry import abrupt_exits, background, names, sdk_internals
from argus_otel.telemetry.patch import intercept
from argus_otel.telemetry.runs.processor import ArgusSpanProcessor
from argus_otel.telemetry.runtime import Runtime

_ever_attached: WeakSet[Any] = WeakSet()


class Providers:
    def __init__(self, undo: ExitStack, runtime: Runtime, finish_open_calls: Callable[[], object]) -> None:
        self._undo = undo
        self._runtime = runtime
        self._finish_open_calls = finish_open_calls
        self._attached: list[Any] = []
        self._processor: ArgusSpanProcessor | None = None
        self._processor_undo = undo.enter_context(ExitStack())
        undo.callback(atexit.unregister, self.finish)
        abrupt_exits.flush_at_exit(undo, self._finish_and_flush)
        sdk_internals.once_real(undo, "meter", runtime.meter_provider, self._attach)
        sdk_internals.once_real(undo, "logger", runtime.logger_provider, self._attach)
        sdk_internals.once_real(undo, "tracer", runtime.tracer_provider, self._attach_tracing)

    def finish(self) -> None:
        """End open calls, then the runs that hold them, while the exporters still work."""
        with contained("shutdown"):
            self._finish_open_calls()
            background.drain()
        with contained("shutdown"):
            if self._processor:
                self._processor.shutdown()
            background.drain()

    def _finish_and_flush(self) -> None:
        self.finish()
        if not self._runtime.used_in_this_process():
            return
        for provider in self._attached:
            with suppress(Exception):  # the exporters log their own failures
                provider.force_flush()

    def _attach(self, provider: Any) -> None:
        if not hasattr(provider, "shutdown"):
            return
        with contained("providers"):
            self._attached.append(provider)
            _ever_attached.add(provider)
            intercept(self._undo, provider, "shutdown", self._finish_first)
            # Exit handlers run last to first, and the provider has registered its own by now.
            atexit.unregister(self.finish)
            atexit.register(self.finish)

    def _finish_first(self, shutdown: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        self.finish()
        return shutdown(*args, **kwargs)

    def _attach_tracing(self, provider: Any) -> None:
        self._attach(provider)
        self._runtime.tracer_provider = provider
        with contained("providers"):
            if isinstance(provider, TracerProvider):
                present = sdk_internals.span_processors(provider)
                self._use(
                    provider, next((one for one in present if isinstance(one, ArgusSpanProcessor)), None)
                )
                intercept(self._undo, provider, "add_span_processor", self._add_span_processor)
            elif hasattr(provider, "add_span_processor"):  # a vendor's wrapper around the SDK
                self._processor = self._new_processor()
                provider.add_span_processor(self._processor)

    def _add_span_processor(
        self, add: Callable[[SpanProcessor], None], span_processor: SpanProcessor
    ) -> None:
        if isinstance(span_processor, ArgusSpanProcessor):
            self._use(self._runtime.tracer_provider, span_processor)
        else:
            add(span_processor)

    def _use(self, provider: Any, users_own: ArgusSpanProcessor | None) -> None:
        """Two processors would count every run twice, so the user's own takes the place of ours."""
        undo = self._processor_undo
        undo.close()
        self._processor = processor = users_own or self._new_processor()
        sdk_internals.put_first(provider, processor)
        if users_own is None:
            undo.callback(sdk_internals.remove, provider, processor)
            undo.callback(processor.shutdown)
        if self._runtime.settings.record_unsampled:
            sdk_internals.record_unsampled(undo, provider, processor)

    def _new_processor(self) -> ArgusSpanProcessor:
        runtime = self._runtime
        return ArgusSpanProcessor(
            runtime.settings, tracer_provider=runtime.tracer_provider, meter_provider=runtime.meter_provider
        )


def _start_afresh_in_child() -> None:
    errors.counts.clear()
    for provider in _ever_attached:
        with contained("fork"):
            sdk_internals.drop_connections_in_child(provider)
            if isinstance(provider, MeterProvider):
                sdk_internals.restart_metrics_in_child(provider, names.SCOPE)


os.register_at_fork(after_in_child=_start_afresh_in_child)
