"""All that we do through OpenTelemetry's private fields, for want of a public way (SDK 1.45 and 1.46)."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from opentelemetry import metrics, trace
from opentelemetry.attributes import BoundedAttributes
from opentelemetry.metrics import _internal as metrics_api
from opentelemetry.sdk.metrics import Histogram, MeterProvider
from opentelemetry.sdk.metrics._internal import _view_instrument_match as view_matches
from opentelemetry.sdk.metrics._internal.metric_reader_storage import MetricReaderStorage
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan, Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import Sampler
from opentelemetry.sdk.util import BoundedList

from argus_otel.telemetry.logs_api import logs, sdk_logs
from argus_otel.telemetry.patch import intercept
from argus_otel.telemetry.sampler import RecordUnsampled

_SCALARS = frozenset({str, int, float, bool})
_SCALARS_AND_TUPLE = _SCALARS | {tuple}


def once_real(undo: ExitStack, kind: str, provider: object, attach: Callable[[Any], None]) -> None:
    """Attach to the provider now; or, if it only stands in for the global one, when the app sets that."""
    api = {"tracer": trace, "meter": metrics_api, "logger": logs._internal}[kind]
    if provider is not getattr(api, f"_PROXY_{kind.upper()}_PROVIDER"):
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


def pushing_readers(provider: metrics.MeterProvider) -> list[PeriodicExportingMetricReader]:
    """A reader that is scraped would serve an extra collection twice."""
    real = getattr(provider, "_real_meter_provider", provider)
    readers = getattr(real, "_metric_readers", ())
    return [reader for reader in readers if isinstance(reader, PeriodicExportingMetricReader)]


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
    # Every span pays for the interception, so it waits until the sampler drops one.
    sampler = RecordUnsampled(provider.sampler, processor, lambda: intercept(undo, Span, "__init__", create))

    def create(original: Callable[..., None], span: Any, *args: Any, **fields: Any) -> None:
        if (
            fields.get("sampler") is sampler
            and not fields["context"].trace_flags.sampled
            and not sampler.app_records_unsampled
        ):
            fields["span_processor"] = processor
            attributes = fields["attributes"]
            if _SCALARS.issuperset(map(type, attributes.values())):
                # Checking them for an export that never comes would be a third of the span's cost.
                fields["attributes"] = None
                original(span, *args, **fields)
                span._attributes._dict.update(attributes)
                return
        original(span, *args, **fields)

    _replace_sampler(provider, sampler.sampler, sampler)
    undo.callback(_replace_sampler, provider, sampler, sampler.sampler)


def _replace_sampler(provider: TracerProvider, old: Sampler, new: Sampler) -> None:
    holder: Any
    for holder in (provider, *list(provider._tracers.values())):
        if holder.sampler is old:
            holder.sampler = new


def before_export(
    undo: ExitStack, on_span: Callable[[ReadableSpan, Span], None], on_log: Callable[[Any], None]
) -> None:
    """Hand over each ended span and log record of every provider, before any processor sees it.

    The first span is the SDK's copy for the processors, made after their `_on_ending`. The second is the app's.
    """

    def readable_span(original: Callable[[Span], ReadableSpan], span: Span) -> ReadableSpan:
        copy = original(span)
        sampler = span._sampler
        if not (type(sampler) is RecordUnsampled and span._span_processor is sampler.processor):
            on_span(copy, span)
        return copy

    def on_emit(original: Callable[..., None], processors: object, log_record: object) -> None:
        on_log(log_record)
        original(processors, log_record)

    intercept(undo, Span, "_readable_span", readable_span)
    intercept(undo, sdk_logs.SynchronousMultiLogRecordProcessor, "on_emit", on_emit)
    intercept(undo, sdk_logs.ConcurrentMultiLogRecordProcessor, "on_emit", on_emit)


def before_metrics(
    undo: ExitStack,
    on_labels: Callable[[Mapping[str, Any], str], Mapping[str, Any]],
    on_resource: Callable[[Resource], Resource],
) -> None:
    """Replace each measurement's labels, given with their scope, and each collection's resource.

    Labels are replaced before they pick a series, so that series which become alike add up.
    """

    def consume(
        original: Callable[..., None], storage: object, measurement: Any, *args: Any, **kwargs: Any
    ) -> None:
        if labels := measurement.attributes:
            new = on_labels(labels, measurement.instrument.instrumentation_scope.name)
            if new is not labels:
                measurement = replace(measurement, attributes=new)
        original(storage, measurement, *args, **kwargs)

    def collect(original: Callable[..., Any], storage: object) -> Any:
        if data := original(storage):
            groups = [replace(group, resource=on_resource(group.resource)) for group in data.resource_metrics]
            return replace(data, resource_metrics=groups)
        return None

    intercept(undo, MetricReaderStorage, "consume_measurement", consume)
    intercept(undo, MetricReaderStorage, "collect", collect)


def plain(attributes: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """The same attributes, for reading at the speed of a dict."""
    return getattr(attributes, "_dict", attributes) or {}


def attributes_of(span: ReadableSpan) -> Mapping[str, Any]:
    return plain(span._attributes)


def has_events_or_links(span: Any) -> bool:
    return bool(span._events._dq or span._links._dq)


def in_place_of(old: Mapping[str, Any] | None, values: Mapping[str, Any]) -> BoundedAttributes:
    """New attributes that keep the old ones' count of those dropped at the SDK's limit."""
    new = BoundedAttributes(immutable=getattr(old, "_immutable", True))
    new._dict = dict(values)
    new.dropped = getattr(old, "dropped", 0)
    return new


def set_name(span: ReadableSpan, name: str) -> None:
    span._name = name


def set_resource(span: ReadableSpan, resource: Resource) -> None:
    span._resource = resource


def set_status(span: ReadableSpan, status: trace.Status) -> None:
    span._status = status


def set_attributes(span: ReadableSpan, attributes: Mapping[str, Any]) -> None:
    span._attributes = in_place_of(span._attributes, attributes)


def amend(span: Any, attributes: Mapping[str, Any], removed: Iterable[str]) -> None:
    """For a span that is ending. No limit of the SDK's may drop these."""
    held = span._attributes._dict
    held.update(attributes)
    for key in removed:
        held.pop(key, None)


def set_events_and_links(span: ReadableSpan, events: Iterable[Event], links: Iterable[trace.Link]) -> None:
    for field, items in (("_events", events), ("_links", links)):
        new = BoundedList.from_seq(None, list(items))
        new.dropped = getattr(getattr(span, field), "dropped", 0)
        setattr(span, field, new)


def add_attributes(span: Any, attributes: dict[str, Any]) -> None:
    """`set_attributes`, without the SDK's check of each value where it could change nothing.

    Keys are ours, and a tuple must hold only scalars.
    """
    held = getattr(span, "_attributes", None)
    if (
        type(held) is BoundedAttributes
        and span._end_time is None
        and held.max_value_len is None
        and (held.maxlen is None or len(held._dict) + len(attributes) <= held.maxlen)
        and _SCALARS_AND_TUPLE.issuperset(map(type, attributes.values()))
    ):
        held._dict.update(attributes)
    else:
        span.set_attributes(attributes)


def record_many(histogram: Any, values: list[float], attributes: dict[str, str]) -> None:
    """`record` for each value, with no exemplar. Finding the series is most of its cost, and is done once."""
    real = getattr(histogram, "_real_instrument", None) or histogram
    if not (isinstance(real, Histogram) and real._is_enabled()):
        for value in values:
            histogram.record(value, attributes)
        return
    measurement: Any = SimpleNamespace()
    consumer: Any = real._measurement_consumer
    for storage in consumer._reader_storages.values():
        for match in storage._get_or_init_view_instrument_match(real):
            keys = match._view._attribute_keys
            kept = {key: attributes[key] for key in attributes if keys is None or key in keys}
            with match._lock:
                series = match._get_or_create_aggregation(view_matches._hash_attributes(kept), kept)
                for measurement.value in values:
                    series.aggregate(measurement, False)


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


def drop_connections_in_child(provider: Any) -> None:
    """The OTLP/HTTP exporters keep theirs open, and processes that write to one socket garble each other."""
    senders: Iterable[Any] = ()
    if isinstance(provider, TracerProvider):
        senders = span_processors(provider)
    elif isinstance(provider, MeterProvider):
        senders = provider._metric_readers
    elif isinstance(provider, sdk_logs.LoggerProvider):
        senders = getattr(provider._multi_log_record_processor, "_log_record_processors", ())
    for sender in senders:
        sender = getattr(sender, "_batch_processor", sender)
        with suppress(AttributeError):  # another kind of exporter
            exporter = getattr(sender, "span_exporter", None) or sender._exporter
            exporter._client._transport.close()  # it connects again when next used
