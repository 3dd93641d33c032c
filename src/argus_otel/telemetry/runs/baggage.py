"""The baggage entry that tells another service that it works inside a run of ours."""

from itertools import islice

from opentelemetry import baggage, trace
from opentelemetry.context import Context
from opentelemetry.trace import SpanKind

from argus_otel.errors import contained
from argus_otel.runs import names
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry import semconv
from argus_otel.telemetry.runs.scope import Node, node_of

_NEWEST = 64


class _RunId(str):
    """A propagator calls `str()` on it, which is the only sign that `propagate.inject()` gives."""

    def __str__(self) -> str:
        with contained("runs"):
            node = node_of(trace.get_current_span())
            if node and node.span and _by_the_app(node):
                node.handovers += 1
                node.span.set_attribute(names.HANDOVERS, node.handovers)
        return str.__str__(self)


def with_run(id: str, context: Context) -> Context:
    return baggage.set_baggage(names.RUN_ID, _RunId(id), context)


def _by_the_app(current: Node) -> bool:
    """Libraries pass the context to any host, from a client span or a framework's tool span."""
    span = current.span
    library = span and span.instrumentation_scope
    is_tool = span and (span.attributes or {}).get(semconv.OPERATION) == semconv.EXECUTE_TOOL
    if is_tool and library and library.name != call_names.SCOPE:
        return False
    newest = list(islice(reversed(current.owner.values()), _NEWEST))
    spans = [span, *(node.span for node in newest if node.parent is current)]
    return not any(one and one.kind in (SpanKind.CLIENT, SpanKind.PRODUCER) for one in spans)
