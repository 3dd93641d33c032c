"""The `argus.run` span of a finished run."""

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace import NonRecordingSpan, SpanContext, TraceFlags
from opentelemetry.util.types import AttributeValue

from argus_otel.runs import names
from argus_otel.runs.identity import parse_run_id
from argus_otel.runs.run import Run
from argus_otel.telemetry import semconv


def under(trace_id: int, span_id: int, sampled: bool = True) -> Context:
    """A context whose parent is that span, though it may have ended long ago."""
    flags = TraceFlags(TraceFlags.SAMPLED if sampled else TraceFlags.DEFAULT)
    return trace.set_span_in_context(
        NonRecordingSpan(SpanContext(trace_id, span_id, False, flags)), Context()
    )


def emit_run_span(tracer: trace.Tracer, run: Run, conversation: bool = False) -> None:
    """As a child of the run's root, so that it is sampled and stored with the run."""
    ids = parse_run_id(run.id)
    attributes = run_attributes(run)
    if conversation:
        attributes[names.CONVERSATION] = run.id
    parent = under(*ids) if ids else Context()
    tracer.start_span(names.RUN_SPAN, parent, attributes=attributes, start_time=run.start).end(run.end)


def run_attributes(run: Run) -> dict[str, AttributeValue]:
    listed = names.MAX_LISTED
    values: dict[str, AttributeValue | None] = {
        names.RUN_ID: run.id,
        semconv.WORKFLOW_NAME: run.workflow,
        names.KIND: run.kind,
        names.TENANT: run.tenant,
        names.CASE_HASH: run.case_hash,
        names.KEY_FINGERPRINT: run.key_fingerprint,
        names.PATH: run.path[:listed],
        names.STEPS: len(run.path),
        names.FAULTS: len(run.faults),
        names.CALLS: len(run.calls),
        names.COST: run.cost if run.calls else None,
        names.COST_BASIS: run.cost_basis,
        names.SOURCE: run.source,
        names.CORRECT: run.correct,
        names.ESCALATED: run.escalated or None,
        names.PARTIAL: run.partial,
    }
    if comparison := run.comparison:
        values[names.ASF] = comparison.asf
        values[names.EXACT] = comparison.exact
        values[names.REFERENCE] = comparison.reference[:listed]
        values[names.MISSING] = comparison.missing[:listed]
        values[names.EXTRA] = comparison.extra[:listed]
    if run.faults:
        unrecovered = [f"{fault.kind}:{fault.step}" for fault in run.faults if not run.recovered(fault)]
        values[names.UNRECOVERED] = unrecovered[:listed]
        values[names.RECOVERED_FAULTS] = recovered = len(run.faults) - len(unrecovered)
        values[names.ERR] = recovered / len(run.faults)
    return {key: value for key, value in values.items() if value is not None}
