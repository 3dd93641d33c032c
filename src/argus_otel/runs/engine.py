"""Trees of spans in, finished runs out. The live processor, `report` and `serve` all end here."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from argus_otel.config import Config
from argus_otel.runs.dialects import STEPS, Role
from argus_otel.runs.evaluation import Evaluator
from argus_otel.runs.identity import run_id
from argus_otel.runs.run import Outcome, Partial, Run
from argus_otel.runs.spans import Call, SpanRecord, Verdict
from argus_otel.runs.trees import Tree

Notice = Literal["age", "capacity", "remote", "late"]
"""A run was ended early, for its age or for want of room; or a remote or late piece of a run was left out."""


def ignore(_event: object) -> None:
    pass


class _Conversation(Struct, gc=False):
    spans: list[SpanRecord]
    touched: float


class Engine:
    """Not thread-safe. Times are seconds on any clock of the caller's."""

    def __init__(
        self,
        config: Config,
        on_run: Callable[[Run], object],
        on_late_outcome: Callable[[Outcome], object] = ignore,
        on_notice: Callable[[Notice], object] = ignore,
    ) -> None:
        self._limits = config.runs
        self._evaluator = Evaluator(config)
        self._on_run = on_run
        self._on_late_outcome = on_late_outcome
        self.notice = on_notice
        self._conversations: OrderedDict[str, _Conversation] = OrderedDict()
        self._held = 0

    def finish(self, tree: Tree, now: float) -> None:
        """Take a tree to which nothing will be added."""
        root = tree.root
        conversation = tree.conversation
        if isinstance(root.detail, Verdict) and root.detail.run_id in self._conversations:
            conversation = root.detail.run_id
        elif root.role is Role.SUMMARY and (id := run_id(root.trace_id, root.inside)) in self._conversations:
            conversation = id
        if conversation and (conversation in self._conversations or root.role is not Role.OUTCOME):
            self._continue(conversation, tree.spans, now)
        elif tree.is_run and not tree.is_piece:
            id = run_id(root.trace_id, root.span_id)
            self._on_run(
                self._evaluator.evaluate(id, root, tree.spans, "incomplete" if tree.lacks_spans else None)
            )
        else:
            self.leave_out(tree.spans, "remote" if root.remote_parent else "late", counted=tree.is_piece)

    def leave_out(self, spans: Iterable[SpanRecord], reason: Notice, counted: bool = True) -> None:
        """Take spans that are no run of their own. Their outcomes still count."""
        work = False
        for span in spans:
            work = work or span.role in (*STEPS, Role.MODEL)
            if isinstance(span.detail, Verdict) and (span.detail.run_id or span.name):
                outcome = Outcome(
                    span.detail.correct, span.start, span.detail.run_id, span.name or span.service
                )
                self._on_late_outcome(outcome)
        if work and counted:
            self.notice(reason)

    def advance(self, now: float) -> None:
        """End the conversations that have been idle for long enough."""
        quiet_since = now - self._limits.idle_seconds
        while self._conversations and next(iter(self._conversations.values())).touched <= quiet_since:
            self._end_oldest()
        while len(self._conversations) > self._limits.max_open - self._limits.max_open // 10:
            self._end_oldest(crowded=True)  # here, so that the next calls need not make room

    def flush(self) -> None:
        while self._conversations:
            self._end_oldest()

    def _continue(self, id: str, spans: list[SpanRecord], now: float) -> None:
        earlier = self._conversations.pop(id, None)
        if earlier is not None:
            earlier.spans += spans
        self._conversations[id] = _Conversation(earlier.spans if earlier else spans, now)
        self._held += len(spans)
        while len(self._conversations) > self._limits.max_open or self._held > self._limits.max_held_spans:
            self._end_oldest(crowded=True)

    def _end_oldest(self, crowded: bool = False) -> None:
        id, conversation = self._conversations.popitem(last=False)
        spans = conversation.spans
        self._held -= len(spans)
        calls = [span for span in spans if type(span.detail) is Call]
        if not calls:
            self.leave_out(spans, "late")
            return
        first = next((span for span in calls if id.endswith(f"{span.span_id:016x}")), None)
        partial: Partial | None = None if first else "incomplete"
        if crowded and not any(span.role is Role.SUMMARY for span in spans):  # else it is known to have ended
            self.notice("capacity")
            if isinstance(last := calls[-1].detail, Call) and last.asked:
                partial = "unfinished"
        self._on_run(self._evaluator.evaluate(id, first or calls[0], spans, partial))
