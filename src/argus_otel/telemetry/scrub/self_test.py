"""Proves that the scrubber stands between this SDK's spans and log records and their exporters."""

from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import StatusCode

from argus_otel.telemetry.logs_api import sdk_logs

KEY = "exception.message"
CANARY = "argus-otel self-test"


class _Tap(SpanProcessor, sdk_logs.LogRecordProcessor):
    """Stands where an exporter would."""

    def __init__(self) -> None:
        self.seen: dict[str, object] = {}

    def on_end(self, span: ReadableSpan) -> None:
        self.seen |= {
            "span name": span.name,
            "span attribute": dict(span.attributes),
            "span status": span.status.description,
            "span event": [(event.name, dict(event.attributes or {})) for event in span.events],
            "span link": [dict(link.attributes or {}) for link in span.links],
        }

    def on_emit(self, log_record: Any) -> None:
        record = log_record.log_record
        self.seen |= {"log body": record.body, "log attribute": dict(record.attributes)}

    def shutdown(self, *_args: Any, **_kwargs: Any) -> None:
        pass

    def force_flush(self, timeout_millis: int = 0) -> bool:
        return True


def leaks(text: str, secret: str) -> list[str]:
    """Put the text in every place of a span and a log record. Returns the places where the secret survives."""
    tap, resource = _Tap(), Resource.get_empty()
    tracing = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
    tracing.add_span_processor(tap)
    span = tracing.get_tracer(__name__).start_span(text, attributes={KEY: text})
    span.add_event(text, {KEY: text})
    span.add_link(span.get_span_context(), {KEY: text})
    span.set_status(StatusCode.ERROR, text)
    span.end()

    logging = sdk_logs.LoggerProvider(resource, shutdown_on_exit=False)
    logging.add_log_record_processor(tap)
    logging.get_logger(__name__).emit(body=text, attributes={KEY: text})
    return [place for place, value in tap.seen.items() if secret in str(value)]
