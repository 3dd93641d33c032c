"""OTLP JSON to spans. Only the fields that we use are decoded."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from argus_otel.cli.errors import BadInput
from argus_otel.cli.otlp.spans import SERVICE_NAME, STATUS_ERROR, Received, has_remote_parent
from argus_otel.runs.spans import Kind, read_span

_Nanoseconds = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_KINDS: dict[int | str | None, int] = {
    key: kind for kind in Kind for key in (kind, str(kind.value), f"SPAN_KIND_{kind.name}")
}
_ERRORS = (STATUS_ERROR, str(STATUS_ERROR), "STATUS_CODE_ERROR")


class CutOff(BadInput):
    """The text stops in the middle of a JSON document."""


class _Message(Struct, rename="camel", gc=False):
    pass


class _Value(_Message):
    string_value: str | None = None
    int_value: int | None = None
    double_value: float | None = None
    bool_value: bool | None = None
    array_value: "_Array | None" = None


class _Array(_Message):
    values: list[_Value] | None = None


class _Attribute(_Message):
    key: str = ""
    value: _Value | None = None


class _Status(_Message):
    code: int | str | None = None


class _Span(_Message):
    trace_id: str
    span_id: str
    parent_span_id: str | None = None
    flags: int | None = None
    name: str | None = None
    kind: int | str | None = None
    start_time_unix_nano: _Nanoseconds = 0
    end_time_unix_nano: _Nanoseconds = 0
    attributes: list[_Attribute] | None = None
    status: _Status | None = None


class _Scope(_Message):
    name: str | None = None


class _ScopeSpans(_Message):
    scope: _Scope | None = None
    spans: list[_Span] | None = None


class _Resource(_Message):
    attributes: list[_Attribute] | None = None


class _ResourceSpans(_Message):
    resource: _Resource | None = None
    scope_spans: list[_ScopeSpans] | None = None


class _Export(_Message):
    resource_spans: list[_ResourceSpans] | None = None
    resource_metrics: Raw = Raw()
    resource_logs: Raw = Raw()


# OTLP writes 64-bit numbers as strings, which `strict=False` reads.
_decode = msgspec.json.Decoder(_Export | list[_Export], strict=False).decode


def spans_from_json(text: bytes) -> list[Received]:
    """An export of metrics or logs holds no spans, and is no error."""
    try:
        decoded = _decode(text)
    except msgspec.ValidationError as error:
        raise BadInput(f"this is JSON, but not OTLP traces: {error}") from None
    except (UnicodeDecodeError, RecursionError):
        raise BadInput("this is not OTLP JSON: it is not UTF-8, or is nested too deeply") from None
    except msgspec.DecodeError as error:
        if "truncated" in str(error) or f"(byte {len(text)})" in str(error):  # the second, within a number
            raise CutOff("the JSON is cut off") from None
        raise BadInput(f"this is not OTLP JSON in UTF-8: {error}") from None
    spans: list[Received] = []
    for export in decoded if isinstance(decoded, list) else [decoded]:
        if export == _Export() and text.strip() != b"{}":
            raise BadInput("this is JSON, but not OTLP traces: it has no `resourceSpans`")
        for resource_spans in export.resource_spans or ():
            resource = _plain(resource_spans.resource.attributes) if resource_spans.resource else {}
            service = str(resource.get(SERVICE_NAME) or "")
            for scope_spans in resource_spans.scope_spans or ():
                scope = (scope_spans.scope and scope_spans.scope.name) or ""
                spans += [_read(span, service, scope) for span in scope_spans.spans or ()]
    return spans


def json_on_one_line(text: bytes) -> bytes:
    spans_from_json(text)  # refuses what a report could not read
    return msgspec.json.format(text, indent=-1)


def _read(span: _Span, service: str, scope: str) -> Received:
    attributes = _plain(span.attributes)
    record = read_span(
        _id(span.trace_id, 32),
        _id(span.span_id, 16),
        _id(span.parent_span_id, 16) if span.parent_span_id else 0,
        span.name or "",
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        attributes,
        span.status is not None and span.status.code in _ERRORS,
        _KINDS.get(span.kind, Kind.INTERNAL),
        has_remote_parent(span.flags or 0),
        service,
        scope,
    )
    return record, attributes


def _id(text: str, digits: int) -> int:
    try:
        if len(text) == digits and text.isalnum():
            return int(text, 16)
    except ValueError:
        pass
    raise BadInput("this is not OTLP JSON: a trace id must be 32 hex digits and a span id 16, not base64")


def _plain(attributes: list[_Attribute] | None) -> dict[str, Any]:
    return {
        attribute.key: value.string_value or value.double_value or value.int_value or _unwrapped(value)
        for attribute in attributes or ()
        if (value := attribute.value) is not None
    }


def _unwrapped(value: _Value) -> Any:
    if value.double_value is not None:
        return value.double_value
    if value.int_value is not None:
        return value.int_value
    if value.array_value is not None:
        return [_unwrapped(item) for item in value.array_value.values or ()]
    return value.string_value if value.bool_value is None else value.bool_value
