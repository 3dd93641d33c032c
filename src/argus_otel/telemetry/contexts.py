"""Contexts for telemetry about a span that is not current, and may have ended long ago."""

from opentelemetry.context import Context
from opentelemetry.trace import (
    INVALID_SPAN_CONTEXT,
    NonRecordingSpan,
    SpanContext,
    TraceFlags,
    set_span_in_context,
)


def context_of(span: SpanContext | None) -> Context:
    """Never empty, or the SDK would take the span that happens to be current."""
    return set_span_in_context(NonRecordingSpan(span or INVALID_SPAN_CONTEXT), Context())


def under(trace_id: int, span_id: int, sampled: bool = True) -> Context:
    flags = TraceFlags(TraceFlags.SAMPLED if sampled else TraceFlags.DEFAULT)
    return context_of(SpanContext(trace_id, span_id, False, flags))
