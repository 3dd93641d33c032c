"""A tree of spans to a `Run`."""

from collections.abc import Sequence
from math import inf
from operator import itemgetter

from argus_otel.config import Config
from argus_otel.prices import Prices
from argus_otel.runs.calls import Calls, distinct_calls
from argus_otel.runs.dialects import STEPS, Role
from argus_otel.runs.faults import Attempt, find_faults, tool_attempts
from argus_otel.runs.peers import Peers
from argus_otel.runs.rules import Rulebook
from argus_otel.runs.run import Outcome, Partial, Run, Spend
from argus_otel.runs.spans import Outbound, SpanRecord, Subject, Summary, Verdict

_NO_SUBJECT = Subject()


class Evaluator:
    def __init__(self, config: Config) -> None:
        self._prices = Prices(config.prices)
        self._rulebook = Rulebook(config.runs, config.workflows)
        self._peers = Peers(config.runs.peers)

    def evaluate(
        self, id: str, root: SpanRecord, spans: Sequence[SpanRecord], partial: Partial | None
    ) -> Run:
        """`spans` has parents before their children, and holds the root."""
        loose = root.role is Role.MODEL
        workflow = (root.service if loose else root.name) or "unknown_service"
        subject = root.detail if isinstance(root.detail, Subject) else _NO_SUBJECT
        rules = self._rulebook.of(workflow, subject.kind)
        calls = distinct_calls(spans, self._prices)

        steps: list[SpanRecord] = []
        attempts: list[Attempt] = []
        places: dict[int, tuple[str | None, str]] = {}  # the agent and the step that each span runs in
        outside = (None, workflow)
        outcome: Outcome | None = None
        escalated_at, start, end, outbound = inf, root.start, root.end, False
        for span in spans:
            role, detail = span.role, span.detail
            place = places.get(span.parent_id, outside)
            if role in STEPS:
                place = (span.name if role is Role.AGENT else place[0], span.name)
                if span is not root:
                    steps.append(span)
            elif role is Role.GUARD:
                attempts.append(Attempt(span.end, "guard", place[1], span.failed))
            elif role is Role.ESCALATION:
                escalated_at = min(escalated_at, span.start)
            elif type(detail) is Verdict:
                if outcome is None or outcome.time <= span.start:
                    outcome = Outcome(detail.correct, span.start, id, workflow)
                continue
            elif type(detail) is Summary:
                partial = partial or ("incomplete" if detail.calls > len(calls) else None)
                continue
            places[span.span_id] = place
            outbound = outbound or span.handovers > 0 or type(detail) is Outbound
            if span.start < start:
                start = span.start
            if span.end > end:
                end = span.end
            elif not span.end:
                partial = "unfinished"

        for span, call in calls:
            step = places[span.span_id][1]
            if call.attempts > 1 or (span.failed and call.attempts):
                attempts.append(Attempt(span.end, "model", step, True))
            if not span.failed:
                attempts.append(Attempt(span.end, "model", step, False))
        tools = [span for span in steps if span.role is Role.TOOL]
        if tools or any(call.results for _, call in calls):
            attempts += tool_attempts(tools, calls)

        taken = _steps_taken(steps, calls)
        escalated_at = min(escalated_at, next((time for time, name in taken if rules.escalates(name)), inf))
        path = tuple([name for _, name in taken if not rules.ignores(name)])
        if outbound and not partial and self._peers.carry_on(root, spans):
            partial = "elsewhere"
        return Run(
            id=id,
            workflow=workflow,
            service=root.service,
            kind=subject.kind,
            tenant=subject.tenant,
            case_hash=subject.case_hash,
            key_fingerprint=subject.key_fingerprint,
            start=start,
            end=max(start, end),
            path=path,
            comparison=None if partial else rules.compare(path, subject.references),
            faults=find_faults(attempts, escalated_at) if any(one.failed for one in attempts) else (),
            calls=tuple(
                [
                    Spend(
                        places[span.span_id][0],
                        call.model,
                        call.cost,
                        call.estimated,
                        call.input_tokens,
                        call.output_tokens,
                    )
                    for span, call in calls
                ]
            ),
            failed=calls[-1][0].failed if loose and calls else root.failed,
            escalated=escalated_at < inf,
            outcome=outcome,
            partial=partial,
            sampled=root.sampled,
        )


def _steps_taken(steps: Sequence[SpanRecord], calls: Calls) -> list[tuple[int, str]]:
    """Start times and names. What the model asked for stands in for a tool that has no spans."""
    traced = {span.name for span in steps}
    taken = [(span.end, name) for span, call in calls for name, _ in call.asked if name not in traced]
    taken += [(span.start, span.name) for span in steps]
    taken.sort(key=itemgetter(0))
    return taken
