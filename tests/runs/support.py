"""Spans for tests of runs: made with the real SDK, and read back as `report` reads them."""

from opentelemetry.trace import SpanKind, StatusCode

from argus_otel.runs.assembler import Assembler
from argus_otel.runs.spans import read_span
from argus_otel.settings import active_settings
from argus_otel.telemetry import names
from argus_otel.telemetry.runs.span import run_attributes


def call(capture, cost=1.0, *, asks=(), results=(), attempts=1, failed=False):
    """A model call's span as the clients write it. `results` are (tool, failed) pairs."""
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o",
        names.ATTEMPTS: attempts,
        names.TOOL_CALL_NAMES: asks,
        names.TOOL_CALL_IDS: [""] * len(asks),
        names.TOOL_RESULT_NAMES: [name for name, _ in results],
        names.TOOL_RESULT_IDS: [""] * len(results),
        names.TOOL_RESULT_FAILED: [failure for _, failure in results],
    }
    if cost is not None:
        attributes[names.COST] = cost
    tracer = capture.tracer_provider.get_tracer(names.SCOPE)
    span = tracer.start_span("chat gpt-4o", kind=SpanKind.CLIENT, attributes=attributes)
    if failed:
        span.set_status(StatusCode.ERROR)
    span.end()


def records(spans):
    return [
        read_span(
            span.context.trace_id,
            span.context.span_id,
            span.parent.span_id if span.parent else 0,
            span.name,
            span.start_time,
            span.end_time,
            span.attributes,
            not span.status.is_ok,
            span.kind.value + 1,
            bool(span.parent and span.parent.is_remote),
            span.resource.attributes["service.name"],
            span.instrumentation_scope.name,
        )
        for span in spans
    ]


def assemble(spans, **options):
    runs = []
    assembler = Assembler(active_settings().config, runs.append, **options)
    for record in records(spans):
        assembler.add(record)
    assembler.flush()
    return sorted(runs, key=lambda run: run.start)


def finished(capture):
    """The runs of the exported spans, having checked that the live processor said the same of each."""
    capture.finish()
    runs = assemble(capture.spans)
    live = {span.attributes["argus.run.id"]: _listed(span.attributes) for span in capture.runs}
    assert len(live) == len(capture.runs)
    assert live == {run.id: _listed(run_attributes(run)) for run in runs}
    return runs


def faults(run):
    return [(fault.kind, fault.step, run.recovered(fault)) for fault in run.faults]


def _listed(attributes):
    return {key: list(value) if isinstance(value, tuple) else value for key, value in attributes.items()}
