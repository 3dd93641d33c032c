"""All that we do through OpenTelemetry's private fields, for want of a public way. Tested on 1.45 and 1.46."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from opentelemetry import metrics, trace
from opentelemetry.metrics import _internal as metrics_api
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.trace import Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import Sampler

from argus_otel.telemetry.logs_api import logs
from argus_otel.telemetry.patch import intercept
from argus_otel.telemetry.sampler import RecordUnsampled

_GLOBALS: dict[str, tuple[Any, str]] = {
    "tracer": (trace, "_PROXY_TRACER_PROVIDER"),
    "meter": (metrics_api, "_PROXY_METER_PROVIDER"),
    "logger": (logs._internal, "_PROXY_LOGGER_PROVIDER"),
}


def once_real(undo: ExitStack, kind: str, provider: object, attach: Callable[[Any], None]) -> None:
    """Attach to the provider now; or, if it only stands in for the global one, when the app sets that."""
    api, stand_in = _GLOBALS[kind]
    if provider is not getattr(api, stand_in):
        attach(provider)
        return

    def set_provider(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        first = getattr(api, f"_{kind.upper()}_PROVIDER") is None
        original(*args, **kwargs)
        if first:
            attach(getattr(api, f"get_{kind}_provider")())

    intercept(undo, api, f"_set_{kind}_provider", set_provider)


def get_meter(provider: metrics.MeterProvider, name: str, version: str) -> metrics.Meter:
    """Always the same object for one provider, also once a stand-in meter has become real."""
    stand_in = metrics_api._PROXY_METER_PROVIDER
    if provider is stand_in or provider is stand_in._real_meter_provider:
        for meter in stand_in._meters:
            if meter.name == name and (
                provider is stand_in or meter._real_meter is provider.get_meter(name, version)
            ):
                return meter
    return provider.get_meter(name, version)


def span_processors(provider: TracerProvider) -> tuple[SpanProcessor, ...]:
    return getattr(provider._active_span_processor, "_span_processors", ())


def put_first(provider: TracerProvider, processor: SpanProcessor) -> None:
    remove(provider, processor)
    provider._active_span_processor._span_processors = (processor, *span_processors(provider))


def remove(provider: TracerProvider, processor: SpanProcessor) -> None:
    others = tuple(other for other in span_processors(provider) if other is not processor)
    provider._active_span_processor._span_processors = others


def record_unsampled(undo: ExitStack, provider: TracerProvider, processor: SpanProcessor) -> None:
    """Send the spans that the sampler drops to this processor alone."""
    sampler = RecordUnsampled(provider.sampler, processor)

    def start(original: Callable[..., None], span: Span, *args: Any, **kwargs: Any) -> None:
        if span._sampler is sampler and not (
            span._context.trace_flags.sampled or sampler.app_records_unsampled
        ):
            span._span_processor = processor
        original(span, *args, **kwargs)

    intercept(undo, Span, "start", start)
    _replace_sampler(provider, sampler.sampler, sampler)
    undo.callback(_replace_sampler, provider, sampler, sampler.sampler)


def _replace_sampler(provider: TracerProvider, old: Sampler, new: Sampler) -> None:
    holder: Any
    for holder in (provider, *list(provider._tracers.values())):
        if holder.sampler is old:
            holder.sampler = new


def restart_metrics_in_child(provider: MeterProvider, scope: str) -> None:
    """Forget what the parent has counted under the scope, and the locks that its exporting thread held."""
    consumer: Any = provider._measurement_consumer
    consumer._lock = threading.Lock()
    for reader, storage in consumer._reader_storages.items():
        if hasattr(reader, "_export_lock"):
            reader._export_lock = threading.Lock()
        storage._lock = threading.RLock()
        for instrument, matches in list(storage._instrument_view_instrument_matches.items()):
            if instrument.instrumentation_scope.name == scope:
                del storage._instrument_view_instrument_matches[instrument]
            for match in matches:
                match._lock = threading.Lock()
