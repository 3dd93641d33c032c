"""What only the process itself can know of a span. It is written on the span for `report` and `serve`."""

import time
from collections import deque
from itertools import takewhile

from opentelemetry.sdk.trace import Span
from opentelemetry.util.types import AttributeValue

from argus_otel.runs import names
from argus_otel.runs.calls import may_be_same
from argus_otel.runs.conversations import Conversations
from argus_otel.runs.dialects import RUN_ROOTS, Role
from argus_otel.runs.identity import run_id
from argus_otel.runs.spans import Call, ForeignCall, SpanRecord
from argus_otel.settings import Settings
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry.runs.forest import is_outermost
from argus_otel.telemetry.runs.scope import Node, scope_of
from argus_otel.telemetry.sdk_internals import amend, attributes_of

_RECENT_CALLS = 256


class Notes:
    """Not thread-safe."""

    def __init__(self, settings: Settings) -> None:
        self.conversations = Conversations(2 * settings.config.runs.max_open)
        self._counts_runs = settings.runs == "process"
        self._recent: deque[tuple[int, int, Call]] = deque(maxlen=_RECENT_CALLS)
        """Our last calls, each after when it was noted and when it began."""

    def write(self, node: Node, span: Span, record: SpanRecord) -> None:
        """As the span ends. The record is changed to match."""
        note = self._note(node, span, record)
        if note and record.sampled:  # SDK 1.45 has closed the public setter by now
            amend(span, note, (call_names.FOLLOWS, call_names.LEADS))  # those have done their work

    def _note(self, node: Node, span: Span, record: SpanRecord) -> dict[str, AttributeValue] | None:
        detail, is_outcome = record.detail, record.role is Role.OUTCOME
        if type(detail) is Call:
            self._recent.append((time.time_ns(), record.start, detail))
            if not scope_of(node.parent).in_run:
                attributes = attributes_of(span)
                follows, leads = attributes.get(call_names.FOLLOWS, ()), attributes.get(call_names.LEADS, ())
                own_id = run_id(record.trace_id, record.span_id)
                node.conversation = record.conversation = self.conversations.join(
                    own_id, follows, leads, node.hint
                )
                return {names.CONVERSATION: node.conversation}
        elif type(detail) is ForeignCall and not node.held and self._is_repeat(record, detail):
            record.role, record.detail = Role.OTHER, None
            return {names.REPEAT: True}
        elif is_outcome:
            self.conversations.conclude(record.conversation)
        is_root = node.parent is None or (record.role in RUN_ROOTS and is_outermost(node))
        if self._counts_runs:
            return {names.COUNTED: True} if is_root or is_outcome else None
        return {names.WORK_SPANS: sum(held.is_work for held in node.held)} if is_root and node.held else None

    def _is_repeat(self, span: SpanRecord, foreign: ForeignCall) -> bool:
        """Some instrumentors never make their span current, so ours of the same call may be in another trace."""
        described = Call(foreign.model, input_tokens=foreign.usage.input, output_tokens=foreign.usage.output)
        since_it_began = takewhile(lambda noted: noted[0] >= span.start, reversed(self._recent))
        return any(
            span.start <= start <= span.end and may_be_same(call, described)
            for _, start, call in since_it_began
        )
