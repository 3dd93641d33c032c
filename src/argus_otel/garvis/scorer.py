"""The one scorer, for instrumented calls, the guard and direct use."""

from collections.abc import Hashable, Mapping, Sequence
from math import inf
from typing import Any, get_args

from argus_otel.errors import warn_once
from argus_otel.garvis import accuracy
from argus_otel.garvis.attempt import current_attempt, evidence
from argus_otel.garvis.config import Domain, ScoringConfig
from argus_otel.garvis.decisions import decisions_of
from argus_otel.garvis.demands import Demands
from argus_otel.garvis.groundedness.check import check_groundedness
from argus_otel.garvis.inference_cost import CostBaselines, cost_score
from argus_otel.garvis.output import Output, source_texts
from argus_otel.garvis.reliability import EarlierAnswers, Occasion
from argus_otel.garvis.safety import safety_of
from argus_otel.garvis.score import GARVISScore, Rubric
from argus_otel.garvis.variance import Windows, key_readings, score_readings
from argus_otel.settings import active_settings
from argus_otel.wire.exchange import Answer, Message, Request


class GARVISScorer:
    """Scores outputs, and keeps the baselines that reliability, variance and cost need: reuse one scorer.

    What is not given here comes from the `[scoring]` table of the config file.
    """

    def __init__(
        self,
        *,
        validators: Sequence[accuracy.Validator] | None = None,
        key_fields: Sequence[str] | None = None,
        budget_usd: float | None = None,
        budget_tokens: int | None = None,
        weights: Mapping[str, float] | None = None,
        target: float | None = None,
        floor: float | None = None,
        config: ScoringConfig | None = None,
    ) -> None:
        if isinstance(key_fields, str) or callable(validators) or not all(map(callable, validators or ())):
            raise TypeError("validators must be a list of functions, and key_fields a list of names")
        for name, budget in (("budget_usd", budget_usd), ("budget_tokens", budget_tokens)):
            if budget is not None and not budget > 0:
                raise ValueError(f"{name} must be above 0, not {budget!r}")
        self._config = config = config or active_settings().config.scoring
        self._given = (validators, key_fields, budget_usd, budget_tokens)
        self._demands: dict[str | None, Demands] = {}
        self.rubric = Rubric(
            dict([*config.weights.items(), *(weights or {}).items()]),
            config.target if target is None else target,
            config.floor if floor is None else floor,
        )
        self._earlier = EarlierAnswers()
        self._windows = Windows()
        self._costs = CostBaselines()

    async def score(self, output: Any, domain: str | None = None, **known: Any) -> GARVISScore:
        """The awaitable form of `score_sync`, with the same arguments."""
        return self.score_sync(output, domain, **known)

    def score_sync(
        self,
        output: Any,
        domain: str | None = None,
        *,
        sources: Any = (),
        expected: Any = None,
        operation: str | None = None,
        case_id: str | None = None,
        cost: float | None = None,
        tokens: int | None = None,
    ) -> GARVISScore:
        """Score text or a structured value. `sources` is all that it was made from, the question included."""
        for name, amount in (("cost", cost), ("tokens", tokens)):
            if amount is not None and not 0 <= amount < inf:
                raise ValueError(f"{name} must be 0 or more, not {amount!r}")
        if domain is not None and domain not in get_args(Domain):
            warn_once(f"the domain {domain!r} has no checks of its own; known: {', '.join(get_args(Domain))}")
        parsed = Output.of(output)
        request = Request(messages=[Message("user", text) for text in source_texts(sources)])
        safety = safety_of(parsed.text)
        if (attempt := current_attempt.get()) and operation is None:
            operation, request.partial = attempt.operation, attempt.partial
            cost = attempt.cost if cost is None and attempt.calls else cost
        name = operation or ""
        return self._score(
            parsed,
            request,
            parsed,
            () if request.partial else evidence(request.messages, None),
            Occasion(hash(name), request, case_id, 0),
            self._demands_of(name, strict=True),
            domain=domain or self._config.domain,
            expected=expected,
            cost=cost,
            tokens=tokens,
            safety=safety,
        )

    def score_call(
        self,
        request: Request,
        answer: Answer | None,
        *,
        operation: str,
        cost: float | None,
        safety: float | None,
        case: Hashable = None,
        run: int = 0,
        restored: tuple[Request, Answer] | None = None,
    ) -> GARVISScore:
        """Score a model call. Without a whole answer only safety is known, and no baseline changes.

        `restored` is a tokenized call as the app sees it, which is what its schemas and validators describe.
        """
        if attempt := current_attempt.get():
            attempt.note_call(request, cost, safety)
        if answer is None or answer.error or not (answer.complete and answer.readable):
            return GARVISScore(safety=safety, rubric=self.rubric)
        usage, output = answer.usage, Output(answer.text, answer.tool_calls)
        asked, got = restored or (request, answer)
        return self._score(
            output,
            asked,
            output if got == answer else Output(got.text, got.tool_calls),
            () if request.partial else evidence(request.messages, attempt),
            Occasion(hash((operation, frozenset(request.tools))), request, case, run),
            self._demands_of(operation, strict=False),
            domain=self._config.domain,
            expected=None,
            cost=cost,
            tokens=((usage.input or 0) + (usage.output or 0) or None) if usage else None,
            safety=safety,
        )

    def _score(
        self,
        output: Output,
        request: Request,
        received: Output,
        sources: Sequence[str],
        occasion: Occasion,
        demands: Demands,
        *,
        domain: str,
        expected: Any,
        cost: float | None,
        tokens: int | None,
        safety: float | None,
    ) -> GARVISScore:
        grounded = check_groundedness(output.text, sources, output.tool_calls) if sources else None
        groundedness = grounded.score if grounded else None
        accurate = accuracy.by_user(received, expected, demands.validators) or accuracy.built_in(
            received, request, check_codes=domain == "healthcare_rcm"
        )
        decisions = decisions_of(output)
        reliability = self._earlier.score(occasion, decisions)
        if demands.key_fields:
            readings = key_readings(output, demands.key_fields)
        else:
            readings = score_readings({"groundedness": groundedness, "accuracy": accurate.score})

        operation = occasion.operation
        inference_cost = cost_score(demands.budget_usd, demands.budget_tokens, cost, tokens)
        if inference_cost is None:
            inference_cost = self._costs.score(operation, cost, tokens)

        def remember() -> None:
            self._earlier.record(occasion, decisions)
            self._windows.record(operation, readings)
            self._costs.record(operation, cost, tokens)

        if attempt := current_attempt.get():
            attempt.if_accepted(remember)
        else:
            remember()
        variance = self._windows.score(operation, pending=readings if attempt else [])
        return GARVISScore(
            groundedness,
            accurate.score,
            reliability,
            variance,
            inference_cost,
            safety,
            rubric=self.rubric,
            accuracy_basis=accurate.basis,
            checked=grounded.checked if grounded else 0,
            unsupported=grounded.unsupported if grounded else (),
            failed_checks=accurate.failures,
        )

    def _demands_of(self, operation: str, strict: bool) -> Demands:
        """Validators load on first need, since they live in the app, which starts after us."""
        name = operation if operation in self._config.operations else None
        if name not in self._demands:
            demands = Demands().updated(self._config, strict)
            if name is not None:
                demands = demands.updated(self._config.operations[name], strict)
            pairs = zip(self._given, demands, strict=True)
            self._demands[name] = Demands._make(theirs if ours is None else ours for ours, theirs in pairs)
        return self._demands[name]
