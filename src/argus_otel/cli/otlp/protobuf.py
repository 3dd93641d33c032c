"""OTLP protobuf to spans, and to the JSON Lines of a trace file."""

from base64 import b64decode
from collections.abc import Iterable
from typing import Any

import msgspec
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from argus_otel.cli.errors import BadInput
from argus_otel.cli.otlp.spans import SERVICE_NAME, STATUS_ERROR, Received, has_remote_parent
from argus_otel.runs.spans import read_span

_IDS = ("traceId", "spanId", "parentSpanId")


def spans_from_protobuf(body: bytes) -> list[Received]:
    spans: list[Received] = []
    for resource_spans in _parse(body).resource_spans:
        service = str(_plain(resource_spans.resource.attributes).get(SERVICE_NAME) or "")
        for scope_spans in resource_spans.scope_spans:
            scope = scope_spans.scope.name
            spans += [_read(span, service, scope) for span in scope_spans.spans]
    return spans


def protobuf_to_json(body: bytes) -> bytes:
    """OTLP JSON differs from protobuf's own in two ways: enums are numbers, and ids are hex."""
    export = MessageToDict(_parse(body), use_integers_for_enums=True)
    for resource_spans in export.get("resourceSpans", ()):
        for scope_spans in resource_spans.get("scopeSpans", ()):
            for span in scope_spans.get("spans", ()):
                for holder in (span, *span.get("links", ())):
                    holder.update({key: b64decode(holder[key]).hex() for key in _IDS if key in holder})
    return msgspec.json.encode(export)


def _parse(body: bytes) -> ExportTraceServiceRequest:
    try:
        return ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise BadInput("this is not an OTLP trace export in protobuf") from None


def _read(span: Span, service: str, scope: str) -> Received:
    trace_id, span_id, parent_id = span.trace_id, span.span_id, span.parent_span_id
    if len(trace_id) != 16 or len(span_id) != 8 or len(parent_id) not in (0, 8):
        raise BadInput("a trace id must be 16 bytes and a span id 8")
    attributes = _plain(span.attributes)
    record = read_span(
        int.from_bytes(trace_id),
        int.from_bytes(span_id),
        int.from_bytes(parent_id),
        span.name,
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        attributes,
        span.status.code == STATUS_ERROR,
        span.kind,
        has_remote_parent(span.flags),
        service,
        scope,
    )
    return record, attributes


def _plain(attributes: Iterable[KeyValue]) -> dict[str, Any]:
    return {
        attribute.key: (value := attribute.value).string_value
        or value.double_value
        or value.int_value
        or value.bool_value
        or _unwrapped(value)
        for attribute in attributes
    }


def _unwrapped(value: AnyValue) -> Any:
    field = value.WhichOneof("value")
    if field == "array_value":
        return [_unwrapped(item) for item in value.array_value.values]
    return field and getattr(value, field)
