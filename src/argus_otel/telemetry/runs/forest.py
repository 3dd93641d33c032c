"""The open spans of this process. Unlike a reader of exported spans, it knows when a tree is whole."""

import time
from collections import deque
from collections.abc import Callable
from itertools import islice, takewhile
from weakref import ref

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import Span
from opentelemetry.trace import SpanKind, StatusCode

from argus_otel.runs import names
from argus_otel.runs.config import RunsConfig
from argus_otel.runs.dialects import MARKS, RUN_ROOTS, Role
from argus_otel.runs.engine import Engine, Notice
from argus_otel.runs.spans import SpanRecord, read_span
from argus_otel.runs.trees import Tree, split
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry.runs.scope import NODE, Node, RunValues, callers_run, node_of, scope_of
from argus_otel.telemetry.sdk_internals import attributes_of, plain

_OUTBOUND = (SpanKind.CLIENT, SpanKind.PRODUCER)
_ERROR = StatusCode.ERROR
_OTHER = Role.OTHER


class Forest:
    """Each node hands what it holds to its parent once all beneath it have ended. Not thread-safe."""

    def __init__(self, limits: RunsConfig, engine: Engine, wanted: Callable[[Tree], object]) -> None:
        self._limits = limits
        self._engine = engine
        self._wanted = wanted
        self.open: dict[int, Node] = {}  # parents come before their children
        self._lingering: deque[tuple[float, Node]] = deque()
        self._held = 0

    def start(self, span: Span, parent_context: Context | None) -> Node:
        parent_ids, parent = span.parent, None
        if parent_ids is not None:
            parent = self.open.get(parent_ids.span_id) or node_of(trace.get_current_span(parent_context))
        node = Node(span, parent, self.open)
        if parent is None:
            if parent_ids is not None and (run := callers_run(parent_ids.trace_id, parent_context)):
                span.set_attribute(names.RUN_ID, run)
                node.scope = scope_of(None)._replace(values=RunValues(), declared=True, caller=run)
        elif parent.owner is not self.open:  # inherited through a fork
            node.spent = scope_of(parent).declared
            scope_of(node)
            node.parent = None
        else:
            parent.pending += 1
            if parent.pending == 1:
                self._reopen(parent)
        setattr(span, NODE, node)
        self.open[span.context.span_id] = node
        if len(self.open) > self._limits.max_open:
            self._make_room()
        return node

    def read(self, node: Node, span: Span) -> SpanRecord:
        ids, parent, library = span.context, span.parent, span.instrumentation_scope
        attributes = attributes_of(span)
        place = (ids.trace_id, ids.span_id, parent.span_id if parent else 0)
        times = (span.start_time or 0, span.end_time or 0)
        failed = span.status.status_code is _ERROR
        # No span that we lack is waited for, so a top is a local root whatever its parent.
        remote = parent is not None and (node.parent is None or parent.is_remote)
        scope = library.name if library else ""
        if (
            scope != call_names.SCOPE
            and MARKS.isdisjoint(attributes)
            and names.RUN_ID not in attributes
            and not node.handovers
            and not (span.kind in _OUTBOUND and self._may_hand_over(node))
        ):
            record = SpanRecord(*place, _OTHER, span.name, *times, failed, remote)
        else:
            kind = span.kind.value + 1
            record = read_span(*place, span.name, *times, attributes, failed, kind, remote, "", scope)
        if record.role or node.held:
            record.service = str(plain(span.resource.attributes).get("service.name", ""))
            record.sampled = ids.trace_flags.sampled
        return record

    def end(self, node: Node, record: SpanRecord) -> None:
        node.close(record)
        if node.lingers:
            self._lingering.append((time.monotonic() + self._limits.settle_seconds, node))
        else:
            self._release(node)
        if self._held > self._limits.max_held_spans:
            self._make_room()

    def advance(self) -> None:
        self.stop_lingering(time.monotonic())
        for node in self._older_than(self._limits.settle_seconds):
            self._end_if_dropped(node)
        if old := self._older_than(self._limits.max_age_seconds):
            self._cut(old, "age")

    def stop_lingering(self, until: float = float("inf")) -> None:
        while self._lingering and self._lingering[0][0] <= until:
            node = self._lingering.popleft()[1]
            if node.pending:
                self._release(node)

    def flush(self) -> None:
        self.stop_lingering()
        self._cut(list(self.open.values()), None)

    def _older_than(self, seconds: float) -> list[Node]:
        started = time.time_ns() - seconds * 1e9
        return list(takewhile(lambda node: _start_of(node) < started, self.open.values()))

    def _end_if_dropped(self, node: Node) -> None:
        """Nothing can end a span that the app has let go of, so its run need not wait."""
        if (span := node.span) is None:
            node.missed += 1
            if node.weak and node.missed > self._limits.settle_seconds:
                node.close(node.record)
                self._release(node)
        elif node.weak is None:
            node.record, node.weak = self.read(node, span), ref(span)
            del node.span

    def _may_hand_over(self, node: Node) -> bool:
        return node.parent is not None and (bool(self._limits.peers) or scope_of(node.parent).declared)

    def _reopen(self, node: Node) -> None:
        """A child has started after its parent was done, as a background task's does."""
        chain = [node]
        while (parent := chain[-1].parent) is not None:
            parent.pending += 1
            if parent.pending > 1:
                break
            chain.append(parent)
        else:
            chain[-1].pending += 1  # more may follow
            self._lingering.append((time.monotonic() + self._limits.settle_seconds, chain[-1]))
        self.open.update((node.record.span_id, node) for node in reversed(chain) if node.record)

    def _release(self, node: Node | None) -> None:
        while node is not None and node.pending:
            node.pending -= 1
            if node.pending or (record := node.record) is None:
                return
            del self.open[record.span_id]
            parent = node.parent
            if (
                node.held
                or record.role
                or record.detail
                or record.handovers
                or (parent and record.remote_parent)
            ):
                spans, node.held = node.held or [], None
                spans.append(record)
                self._held += 1
                if parent is None or (record.role in RUN_ROOTS and not scope_of(parent).declared):
                    self._submit(node, spans)
                elif parent.held is None:
                    parent.held = spans
                else:
                    parent.held += spans
            node = parent

    def _submit(self, node: Node, spans: list[SpanRecord]) -> None:
        self._held -= len(spans)
        root = spans[-1]
        root.remote_parent = root.parent_id != 0
        for tree in split(spans) if len(spans) > 1 else [Tree.of(root)]:
            if not self._wanted(tree):
                continue
            if node.spent:
                self._engine.leave_out([span for span in tree.spans if span is not root], "late")
                continue
            self._engine.finish(tree, time.monotonic())
            if tree.root is root and tree.is_run:
                scope_of(node)
                node.spent, node.parent = True, None

    def _make_room(self) -> None:
        limits = self._limits
        while self._lingering and (len(self.open) > limits.max_open or self._held > limits.max_held_spans):
            self.stop_lingering(self._lingering[0][0])
        if len(self.open) > limits.max_open:
            self._cut(list(islice(self.open.values(), 1 + len(self.open) // 20)), "capacity")
        if self._held > limits.max_held_spans:
            fullest = sorted(self.open.values(), key=lambda node: len(node.held or ()), reverse=True)
            self._cut(fullest[: 1 + len(fullest) // 20], "capacity")

    def _cut(self, nodes: list[Node], reason: Notice | None) -> None:
        """End these now, with all that is open in their runs."""
        root_of: dict[Node, Node] = {}  # the outermost workflow or agent, else the local root
        for node in self.open.values():
            root_of[node] = (
                node if node.parent is None or is_outermost(node) else root_of.get(node.parent, node)
            )
        cut = {root_of[node] for node in nodes}
        doomed = [node for node, root in root_of.items() if root in cut]
        for node in reversed(doomed):
            node.close(self.read(node, span) if (span := node.span) else node.record)
            if node.pending:
                was_spent, node.pending = node.spent, 1
                self._release(node)
                if reason and node.spent and not was_spent:
                    self._engine.notice(reason)


def is_outermost(node: Node) -> bool:
    """Whether it is a workflow or an agent with none around it."""
    return scope_of(node).declared and not scope_of(node.parent).declared


def _start_of(node: Node) -> int:
    return node.record.start if node.record else (node.span and node.span.start_time) or 0
