"""Where in the app the current code runs: in which workflow and agent, and on whose case."""

from __future__ import annotations

import sys
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, cast
from weakref import ref

from opentelemetry import baggage, context, trace

from argus_otel.runs import names
from argus_otel.runs.dialects import DETACHED_LIBRARY, RUN_ROOTS, Role, identify
from argus_otel.runs.identity import parse_run_id, run_id

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import Span

    from argus_otel.phi.known import KnownValues
    from argus_otel.runs.spans import SpanRecord
    from argus_otel.telemetry.caller import Caller


class RunValues:
    """The identifiers that a run's requests have held, since one step's answer becomes the next one's prompt."""

    known: KnownValues | None = None


class Scope(NamedTuple):
    workflow: str | None = None
    """The name that the run will have."""
    agent: str | None = None
    case_hash: str | None = None
    tenant: str | None = None
    values: RunValues | None = None
    declared: bool = False
    """Under a workflow or an agent."""
    caller: str | None = None
    """The run of another service that this is a piece of."""

    @property
    def in_run(self) -> bool:
        """Under a workflow, an agent or a root span of the app's. Otherwise calls are joined by their messages."""
        return self.values is not None


@dataclass(eq=False)
class Step:
    """An open `workflow`, `agent` or `tool` block."""

    span: trace.Span
    run_id: str | None
    scope: Scope
    outer: Step | None
    place: Caller | None = None
    """Where the app's code opened it."""


class _WeakSpan:
    """Stands in for a node's own `span` once that is deleted."""

    def __get__(self, node: Node, _owner: type) -> Span | None:
        return node.weak() if node.weak else None


class Node:
    """A span that the processor has seen start."""

    # Defaults on the class keep a node cheap, and every span of the app gets one.
    pending = 1
    """Itself until it ends, and each child until that is done."""
    record: SpanRecord | None = None
    held: list[SpanRecord] | None = None
    """The ended spans beneath it that matter to a run."""
    scope: Scope | None = None
    spent = False
    """Its run has been reported, or is another process's to report."""
    lingers = False
    handovers = 0
    conversation = ""
    hint = ""
    span = cast("Span | None", _WeakSpan())
    """None once it has ended."""
    weak: ref[Span] | None = None
    """A span that stays open for long is held weakly, so that one which the app drops is freed."""
    missed = 0
    """For how many seconds that has been gone."""

    def __init__(self, span: Span, parent: Node | None, owner: dict[int, Node]) -> None:
        self.span = span
        self.parent = parent
        self.owner = owner
        """The open nodes of the processor that made it."""

    @property
    def is_open(self) -> bool:
        """Even a span that is gone may yet be ended, by a finalizer."""
        return self.span is not None or self.weak is not None

    def close(self, record: SpanRecord | None) -> None:
        self.record, self.span, self.weak = record, None, None


NODE = "_argus_node"
"""The attribute of a span that holds its node, for children that start after it has ended."""
STEP = context.create_key("argus-step")

latest: ContextVar[Node | None] = ContextVar("argus_latest", default=None)
"""The last call with no parent in this context, or the last run that ended in it."""

_outside = Scope()


def name_service(service: str) -> None:
    global _outside
    _outside = Scope(service)


def node_of(span: trace.Span) -> Node | None:
    return getattr(span, NODE, None)


def current_step() -> Step | None:
    return cast(Step | None, context.get_value(STEP))


def current_span() -> trace.Span:
    """The innermost open span, even where its instrumentor has not made it current."""
    span = trace.get_current_span()
    if DETACHED_LIBRARY not in sys.modules or "langchain_core.runnables.config" not in sys.modules:
        return span
    try:
        chain = node_of(sys.modules[DETACHED_LIBRARY].get_current_span())
    except AttributeError:  # imported, but not instrumenting
        return span
    if chain is None or chain.span is None:
        return span
    node = node_of(span)
    while node is not None and node is not chain:
        node = node.parent
    return span if node else chain.span


def call_context() -> context.Context | None:
    """Where a model call's span belongs, if not in the current context."""
    return trace.set_span_in_context(current_span()) if DETACHED_LIBRARY in sys.modules else None


def current_scope() -> Scope:
    node = node_of(current_span())
    if node is not None:
        return node.scope or scope_of(node)
    step = current_step()  # the span is not recorded
    return step.scope if step else _outside


def callers_run(trace_id: int, parent_context: context.Context | None = None) -> str | None:
    """The run that a block of ours, in this process or another, has begun in this trace."""
    ids = parse_run_id(baggage.get_baggage(names.RUN_ID, parent_context))
    return run_id(*ids) if ids and ids[0] == trace_id else None


def scope_of(node: Node | None) -> Scope:
    """Worked out on first need, because other instrumentors describe a span only after starting it."""
    unknown = []
    while node is not None and node.scope is None:
        unknown.append(node)
        node = node.parent
    scope = node.scope if node is not None and node.scope else _outside
    for node in reversed(unknown):
        if (span := node.span) is not None:
            library = span.instrumentation_scope.name if span.instrumentation_scope else ""
            scope = entered(scope, *identify(span.name, span.attributes or {}, library))
        elif node.record:
            scope = entered(scope, node.record.role, node.record.name)
        node.scope = scope
    return scope


def entered(scope: Scope, role: Role, name: str) -> Scope:
    """The scope within a span."""
    if role in RUN_ROOTS:
        workflow = scope.workflow if scope.declared else name
        # Agents under one root span are runs of their own, but hand their answers on.
        values = scope.values if scope.values and (scope.declared or role is Role.AGENT) else RunValues()
        agent = name if role is Role.AGENT else scope.agent
        return Scope(workflow, agent, scope.case_hash, scope.tenant, values, True, scope.caller)
    return scope if scope.in_run or role is Role.MODEL else Scope(name, values=RunValues())
