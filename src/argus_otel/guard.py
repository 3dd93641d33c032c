"""`ARGUSGuard`: attempts until one is accepted, is unsafe, or none are left."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, nullcontext
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import isawaitable, iscoroutinefunction
from typing import Any, NamedTuple

from opentelemetry.trace import StatusCode

from argus_otel.correction.feedback import retry_can_help, task_for, weaknesses
from argus_otel.correction.shield import Shield
from argus_otel.errors import PHIBlockedError
from argus_otel.garvis.attempt import Attempt, current_attempt
from argus_otel.garvis.output import source_texts
from argus_otel.garvis.score import GARVISScore, check_share
from argus_otel.garvis.scorer import GARVISScorer
from argus_otel.runs import names
from argus_otel.settings import active_settings
from argus_otel.telemetry import recent, semconv
from argus_otel.telemetry.runs.scope import current_scope
from argus_otel.telemetry.runs.steps import escalate, workflow
from argus_otel.telemetry.runtime import active_tracer
from argus_otel.telemetry.scoring import score_attributes

Task = str | Mapping[str, Any]
Agent = Callable[[Any], Any]


@dataclass(frozen=True)
class CorrectionResult:
    output: Any = field(repr=False)
    """The accepted output. When escalated: the best attempt's, or None if it was unsafe or all raised."""
    score: GARVISScore
    attempts: int
    corrected: bool
    """An attempt after the first was accepted."""
    escalated: bool
    error: Exception | None = field(default=None, repr=False)
    """When escalated, the last exception that the agent raised."""


class _Job(NamedTuple):
    agent_fn: Agent
    operation: str
    task: Any
    sources: list[str]
    expected: Any
    shield: Shield
    score: Callable[..., Any]
    wait: Callable[[Any], Awaitable[Any]]
    """Gives the result of a function that may have been sync or async."""


class _Outcome(NamedTuple):
    output: Any
    score: GARVISScore
    error: Exception | None
    unsafe: bool
    accepted: bool


class ARGUSGuard:
    def __init__(
        self,
        max_attempts: int = 3,
        target_composite: float = 0.85,
        safety_threshold: float = 1.0,
        domain: str = "healthcare_rcm",
        phi_safe: bool = True,
        *,
        on_escalation: Callable[[Any, CorrectionResult], Any] | None = None,
    ) -> None:
        """`on_escalation(task, result)`, sync or async, hands the original task to human review."""
        if max_attempts < 1:
            raise ValueError(f"max_attempts must be at least 1, not {max_attempts!r}")
        check_share("target_composite", target_composite)
        check_share("safety_threshold", safety_threshold)
        self.max_attempts = max_attempts
        self.target_composite = target_composite
        self.safety_threshold = safety_threshold
        self.domain = domain
        self.phi_safe = phi_safe
        self.on_escalation = on_escalation
        self._scorer = GARVISScorer()

    async def execute_with_correction(
        self,
        agent_fn: Agent,
        task: Task,
        scorer: GARVISScorer | None = None,
        *,
        sources: Any = (),
        expected: Any = None,
    ) -> CorrectionResult:
        """Call `agent_fn(task)` until its output is good enough. `sources` are evidence beside the task."""
        return await self._execute(
            agent_fn, task, sources, expected, (scorer or self._scorer).score, _awaited
        )

    def execute_with_correction_sync(
        self,
        agent_fn: Agent,
        task: Task,
        scorer: GARVISScorer | None = None,
        *,
        sources: Any = (),
        expected: Any = None,
    ) -> CorrectionResult:
        """The same loop for code that is not async. An event loop starts only if something needs one."""
        if iscoroutinefunction(agent_fn) and asyncio._get_running_loop():
            raise TypeError(
                "inside an event loop, give an async agent to `await execute_with_correction(...)`"
            )
        scorer = scorer or self._scorer
        score = (
            scorer.score_sync
            if getattr(scorer.score, "__func__", None) is GARVISScorer.score
            else scorer.score
        )
        with closing(asyncio.Runner(loop_factory=asyncio.new_event_loop)) as runner:

            async def wait(value: Any) -> Any:
                return runner.run(_awaited(value), context=copy_context()) if isawaitable(value) else value

            try:  # nothing in it suspends, so one step runs it to the end
                self._execute(agent_fn, task, sources, expected, score, wait).send(None)
            except StopIteration as done:
                result: CorrectionResult = done.value
            return result

    async def _execute(
        self,
        agent_fn: Agent,
        task: Task,
        sources: Any,
        expected: Any,
        score: Callable[..., Any],
        wait: Callable[[Any], Awaitable[Any]],
    ) -> CorrectionResult:
        if not callable(agent_fn) or not isinstance(task, str | Mapping):
            raise TypeError(
                "agent_fn must be a function, and task a str or a dict that can carry a correction"
            )
        shield, given = Shield(active_settings().key), task
        if self.phi_safe:
            given, sources, expected = shield.tokenize([task, sources, expected])
            if active_settings().scrub:
                recent.values.remember(shield.known)
        scope = current_scope()
        name, operation = _names_of(agent_fn)
        texts = source_texts([given]) + source_texts(sources)
        job = _Job(agent_fn, scope.agent or operation, given, texts, expected, shield, score, wait)
        with nullcontext() if scope.in_run else workflow(name):
            result = await self._correct(job)
        if result.escalated and self.on_escalation:
            await wait(self.on_escalation(task, result))
        return result

    async def _correct(self, job: _Job) -> CorrectionResult:
        scored: list[_Outcome] = []
        problems: list[str] = []
        error = None
        for number in range(1, self.max_attempts + 1):
            refuted = [quote for earlier in scored for quote in earlier.score.unsupported]
            outcome = await self._attempt(job, number, problems, Attempt(job.operation, job.sources, refuted))
            if outcome.accepted:
                return CorrectionResult(
                    job.shield.restore(outcome.output), outcome.score, number, number > 1, False
                )
            error = outcome.error or error
            if outcome.unsafe:
                escalate("unsafe")
                return CorrectionResult(None, outcome.score, number, False, True, error)
            if outcome.error is None:
                scored.append(outcome)
            # Only the type: an error's text may quote a patient.
            raised = [f"- the attempt raised {type(error).__name__}"] if outcome.error else []
            problems = raised + (weaknesses(scored[-1].score) if scored else [])
        escalate("out_of_attempts")
        best = max(reversed(scored), key=lambda outcome: outcome.score.composite or 0, default=outcome)
        return CorrectionResult(job.shield.restore(best.output), best.score, number, False, True, error)

    async def _attempt(self, job: _Job, number: int, problems: list[str], attempt: Attempt) -> _Outcome:
        accepted = False
        with active_tracer().start_as_current_span(
            names.GUARD_SPAN,
            attributes={names.GUARD_ATTEMPT: number},
            record_exception=False,
            set_status_on_exception=False,
        ) as span:
            previous = current_attempt.set(attempt)
            try:
                outcome = await self._judged(job, task_for(job.task, number, problems), attempt)
                accepted = outcome.accepted
            finally:
                current_attempt.reset(previous)
                attempt.settle(accepted)
            span.set_attributes({names.GUARD_REJECTED: not accepted, **score_attributes(outcome.score)})
            if outcome.error:
                span.set_attribute(semconv.ERROR_TYPE, type(outcome.error).__qualname__)
                span.set_status(StatusCode.ERROR)
        return outcome

    async def _judged(self, job: _Job, task: Any, attempt: Attempt) -> _Outcome:
        try:
            output = await job.wait(job.agent_fn(task))
        except Exception as error:
            unsafe = attempt.unsafe or _was_blocked(error)
            score = GARVISScore(safety=0.0 if unsafe else None)
            return _Outcome(None, score, error, unsafe and self.safety_threshold > 0, False)
        sources = [*job.sources, *attempt.gathered()]
        score = await job.wait(job.score(output, domain=self.domain, sources=sources, expected=job.expected))
        if score.rubric.target != self.target_composite:
            score = replace(score, rubric=replace(score.rubric, target=self.target_composite))
        if attempt.unsafe or job.shield.leaks(output):
            score = replace(score, safety=0.0)
        unsafe = score.safety is not None and score.safety < self.safety_threshold
        # With the gate turned off, the other dimensions still decide.
        retry = retry_can_help(replace(score, safety=1.0) if score.safety == 0 else score)
        return _Outcome(output, score, None, unsafe, not (unsafe or retry))


async def _awaited(value: Any) -> Any:
    return await value if isawaitable(value) else value


def _names_of(agent_fn: Any) -> tuple[str, str]:
    """A short name for its workflow, and a full one for its operation, written as for a calling function."""
    while isinstance(agent_fn, partial):
        agent_fn = agent_fn.func
    named = agent_fn if hasattr(agent_fn, "__qualname__") else type(agent_fn)
    operation = f"{named.__module__}.{named.__qualname__}"
    if named.__name__ == "<lambda>":
        return "guard", f"{operation}:{named.__code__.co_firstlineno}"
    return named.__name__, operation


def _was_blocked(error: BaseException | None) -> bool:
    """Frameworks wrap the error, so it may be anywhere in the chain."""
    seen = set()
    while error is not None and id(error) not in seen:
        if isinstance(error, PHIBlockedError):
            return True
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return False
