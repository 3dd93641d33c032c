"""Exported spans, in any order and perhaps repeated, to whole trees for the engine."""

from collections import OrderedDict
from collections.abc import Callable

import msgspec
from msgspec import structs

from argus_otel.config import Config
from argus_otel.runs.dialects import Role
from argus_otel.runs.engine import Engine, Notice, ignore
from argus_otel.runs.run import Outcome, Run
from argus_otel.runs.spans import SpanRecord
from argus_otel.runs.trees import Tree, split

MAX_BYTES = 170 << 20
"""About 1.5 million spans."""
_TRACE_BYTES = 500  # what a held trace takes beside its spans
_LONG_TRACE = 100_000  # spans, after which we look for runs that have ended within the trace
_REMEMBERED = 100_000  # finished trees in each of two generations: 15 MB in all

_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(list[SpanRecord]).decode


class _Trace:
    """Spans wait packed, at a quarter of the memory."""

    __slots__ = ("count", "examined", "packed", "review_at", "touched")

    def __init__(self, now: float) -> None:
        self.packed = bytearray()
        self.count = 0
        self.review_at = _LONG_TRACE
        self.touched = self.examined = now

    def add(self, span: SpanRecord) -> int:
        trace_id, span.trace_id = span.trace_id, 0  # too wide for msgpack, and the same for all
        packed = _encode(span)
        span.trace_id = trace_id
        self.packed += packed
        self.count += 1
        return len(packed)

    def spans(self, trace_id: int) -> list[SpanRecord]:
        spans = _decode(b"\xdd" + self.count.to_bytes(4) + self.packed)  # msgpack's header of an array
        for span in spans:
            span.trace_id = trace_id
        return spans


class Assembler:
    """For `report` and `serve`. Not thread-safe.

    For files, `add` every span and then `flush`. For a stream, also give the time to `add` and call `advance`.
    Past `max_bytes` the traces that have been quiet longest are finished early.
    `skip_counted` leaves out what the app's own process has counted: its runs, unless it is in collector
    mode, and its conversations in any mode.
    """

    def __init__(
        self,
        config: Config,
        on_run: Callable[[Run], object],
        on_late_outcome: Callable[[Outcome], object] = ignore,
        on_notice: Callable[[Notice], object] = ignore,
        *,
        max_bytes: int = MAX_BYTES,
        skip_counted: bool = False,
    ) -> None:
        self._limits = config.runs
        # Files need not hold the turns of a conversation near each other, so more of them may be open.
        roomy = structs.replace(config.runs, max_open=config.runs.max_held_spans)
        self._engine = Engine(structs.replace(config, runs=roomy), on_run, on_late_outcome, on_notice)
        self._max_bytes = max_bytes
        self._skip_counted = skip_counted
        self._settling: OrderedDict[int, _Trace] = OrderedDict()
        self._waiting: OrderedDict[int, _Trace] = OrderedDict()  # quiet, but with spans missing
        self._finished: set[int] = set()
        self._finished_earlier: set[int] = set()
        self.held_bytes = 0

    @property
    def held_traces(self) -> int:
        return len(self._settling) + len(self._waiting)

    def add(self, span: SpanRecord, now: float = 0.0) -> None:
        trace_id = span.trace_id
        trace = self._settling.get(trace_id)
        if trace is not None:
            # A summary comes long after, and would part a call from its next turns.
            if span.role is not Role.SUMMARY:
                self._settling.move_to_end(trace_id)
                trace.touched = now
        elif (trace := self._waiting.pop(trace_id, None)) is not None:
            self._settling[trace_id] = trace
            trace.touched = now
        else:
            trace = self._settling[trace_id] = _Trace(now)
            self.held_bytes += _TRACE_BYTES
        self.held_bytes += trace.add(span)
        if trace.count >= trace.review_at or now - trace.examined > 6 * self._limits.settle_seconds:
            self._review(trace_id, trace, now)
        while self.held_bytes > self._max_bytes:
            self._release(*(self._waiting or self._settling).popitem(last=False), now, "capacity")

    def advance(self, now: float) -> None:
        settled, idle = now - self._limits.settle_seconds, now - self._limits.idle_seconds
        while self._settling and next(iter(self._settling.values())).touched <= settled:
            trace_id, trace = self._settling.popitem(last=False)
            if self._sift(trace_id, trace, now, lambda tree: not tree.may_grow):
                self._waiting[trace_id] = trace
            else:
                self.held_bytes -= _TRACE_BYTES
        while self._waiting and next(iter(self._waiting.values())).touched <= idle:
            self._release(*self._waiting.popitem(last=False), now, "age")
        self._engine.advance(now)

    def flush(self) -> None:
        for traces in (self._waiting, self._settling):
            while traces:
                trace_id, trace = traces.popitem(last=False)
                self._release(trace_id, trace, trace.touched, None)
        self._engine.flush()

    def _review(self, trace_id: int, trace: _Trace, now: float) -> None:
        """One long job may hold any number of runs, and never fall quiet."""
        spans = trace.spans(trace_id)
        settled = max(span.end for span in spans) - self._limits.settle_seconds * 1e9

        def ended(tree: Tree) -> bool:
            return tree.declared and not tree.may_grow and tree.root.end < settled

        self._sift(trace_id, trace, now, ended)
        trace.examined, trace.review_at = now, max(_LONG_TRACE, 2 * trace.count)

    def _release(self, trace_id: int, trace: _Trace, now: float, reason: Notice | None) -> None:
        def always(tree: Tree) -> bool:
            if reason and (tree.broken or not tree.root.end) and tree.is_run:
                self._engine.notice(reason)
            return True

        self._sift(trace_id, trace, now, always)
        self.held_bytes -= _TRACE_BYTES

    def _sift(self, trace_id: int, trace: _Trace, now: float, ready: Callable[[Tree], bool]) -> bool:
        """Finish the trees that are ready. Says whether any are left."""
        trees = split(trace.spans(trace_id))
        self.held_bytes -= len(trace.packed)
        trace.packed, trace.count = bytearray(), 0
        for tree in trees:
            if ready(tree):
                self._finish(tree, now)
            else:
                self.held_bytes += sum(map(trace.add, tree.spans))
        return trace.count > 0

    def _finish(self, tree: Tree, now: float) -> None:
        root, trace_id = tree.root, tree.root.trace_id
        repeated = self._was_finished(trace_id, root.span_id)
        outcomes = [span for span in tree.spans if span.role is Role.OUTCOME]
        new_outcomes = [span for span in outcomes if not self._was_finished(trace_id, span.span_id)]
        remembered = [span.span_id for span in outcomes]
        if repeated or self._is_straggler(tree):
            uncounted = [span for span in new_outcomes if not (self._skip_counted and span.counted)]
            self._engine.leave_out(uncounted, "late")
            if not repeated and any(span.is_work for span in tree.spans):
                self._engine.notice("late")
        else:
            if tree.is_run and not tree.is_piece:
                remembered += [root.span_id, 0]  # 0 stands for any run of the trace
            if not (self._skip_counted and tree.counted):
                self._engine.finish(tree, now)
        if len(self._finished) > _REMEMBERED:
            self._finished_earlier, self._finished = self._finished, set()
        self._finished.update([hash((trace_id, span_id)) for span_id in remembered])

    def _is_straggler(self, tree: Tree) -> bool:
        """Whether it belongs to a run that was finished without it."""
        root = tree.root
        if tree.broken and not tree.declared and self._was_finished(root.trace_id, 0):
            return True
        above = root.inside or root.parent_id
        return above != 0 and self._was_finished(root.trace_id, above) and tree.may_grow

    def _was_finished(self, trace_id: int, span_id: int) -> bool:
        key = hash((trace_id, span_id))
        return key in self._finished or key in self._finished_earlier
