"""The `argus.run` span of a finished run."""

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.util.types import AttributeValue

from argus_otel.runs import names
from argus_otel.runs.identity import parse_run_id
from argus_otel.runs.run import Run
from argus_otel.telemetry import semconv
from argus_otel.telemetry.contexts import under
from argus_otel.telemetry.sdk_internals import add_attributes


def emit_run_span(tracer: trace.Tracer, run: Run) -> None:
    """As a child of the run's root, so that it is sampled and stored with the run."""
    ids = parse_run_id(run.id)
    parent = under(*ids) if ids else Context()
    span = tracer.start_span(names.RUN_SPAN, parent, start_time=run.start)
    add_attributes(span, run_attributes(run))
    span.end(run.end)


def run_attributes(run: Run) -> dict[str, AttributeValue]:
    """Each attribute costs microseconds to export, and any lone call is a run, so defaults are left off."""
    listed = names.MAX_LISTED
    values: dict[str, AttributeValue] = {
        names.RUN_ID: run.id,
        semconv.WORKFLOW_NAME: run.workflow,
        names.PATH: run.path[:listed],
        names.STEPS: len(run.path),
        names.CALLS: len(run.calls),
        names.SOURCE: run.source,
        names.CORRECT: run.correct,
    }
    if run.calls and (cost := run.cost) is not None:
        values[names.COST] = cost
    if (basis := run.cost_basis) != "reported":
        values[names.COST_BASIS] = basis
    for key, value in (
        (names.KIND, run.kind),
        (names.TENANT, run.tenant),
        (names.CASE_HASH, run.case_hash),
        (names.KEY_FINGERPRINT, run.key_fingerprint),
        (names.FAULTS, len(run.faults)),
        (names.ESCALATED, run.escalated),
        (names.PARTIAL, run.partial),
    ):
        if value:
            values[key] = value
    if comparison := run.comparison:
        values[names.ASF] = comparison.asf
        values[names.EXACT] = comparison.exact
        values[names.REFERENCE] = comparison.reference[:listed]
        values[names.MISSING] = comparison.missing[:listed]
        values[names.EXTRA] = comparison.extra[:listed]
    if run.faults:
        unrecovered = [f"{fault.kind}:{fault.step}" for fault in run.faults if not run.recovered(fault)]
        values[names.UNRECOVERED] = tuple(unrecovered[:listed])
        values[names.RECOVERED_FAULTS] = recovered = len(run.faults) - len(unrecovered)
        values[names.ERR] = recovered / len(run.faults)
    return values
