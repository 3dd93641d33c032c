"""A call's G-ARVIS score as span attributes, metrics and evaluation events."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from opentelemetry.trace import SpanContext

from argus_otel.garvis.attempt import current_attempt, evidence
from argus_otel.garvis.score import DIMENSIONS, GARVISScore
from argus_otel.garvis.scorer import GARVISScorer
from argus_otel.telemetry import names, semconv
from argus_otel.telemetry.contexts import context_of
from argus_otel.telemetry.model_check import ModelCheck

if TYPE_CHECKING:
    from argus_otel.telemetry.runtime import Runtime
    from argus_otel.telemetry.tally import Labels
    from argus_otel.wire.exchange import Answer, Request

_ATTRIBUTE_OF = {dimension: names.GARVIS_PREFIX + dimension for dimension in DIMENSIONS}


def score_attributes(score: GARVISScore) -> dict[str, Any]:
    """Numbers and our own words, never a quote."""
    attributes: dict[str, Any] = {_ATTRIBUTE_OF[name]: value for name, value in score.measured.items()}
    attributes[names.COVERAGE] = score.coverage
    attributes[names.VERDICT] = score.verdict
    if score.composite is not None:
        attributes[names.COMPOSITE] = score.composite
    if score.accuracy_basis:
        attributes[names.ACCURACY_BASIS] = score.accuracy_basis
    if score.checked:
        attributes[names.CHECKED] = score.checked
        attributes[names.UNSUPPORTED] = len(score.unsupported)
    return attributes


class CallScoring:
    def __init__(self, runtime: Runtime) -> None:
        self._config = runtime.settings.config.scoring
        self._metrics = runtime.metrics
        self._logger = runtime.logger
        self._scorer = GARVISScorer(config=self._config)
        self.model_check = ModelCheck(self._config.model_check, runtime.meter, runtime.logger)

    def score(
        self,
        request: Request,
        answer: Answer | None,
        *,
        operation: str,
        case: str | None,
        cost: float | None,
        safety: float | None,
        place: Labels,
        span_context: SpanContext | None,
        restored: tuple[Request, Answer] | None = None,
    ) -> dict[str, Any]:
        """Score the call, record the result, and return the attributes for its span."""
        score = self._scorer.score_call(
            request,
            answer,
            operation=operation,
            cost=cost,
            safety=safety,
            case=None if case is None else (place[0], case),
            run=span_context.trace_id if span_context else 0,
            restored=restored,
        )
        self._record(score, place, span_context)
        if self._config.evaluation_events:
            self._emit(score, answer, span_context)
        if self._config.model_check.enabled and answer and score.groundedness is not None:
            sources = evidence(request.messages, current_attempt.get())
            self.model_check.submit(answer.text, sources, place, span_context)
        return score_attributes(score)

    def _record(self, score: GARVISScore, place: Labels, span_context: SpanContext | None) -> None:
        metrics = self._metrics
        metrics.verdicts.add((score.verdict, *place))
        for name, value in (*score.measured.items(), ("coverage", score.coverage)):
            labels = (name, *place)
            metrics.measured.add(labels)
            metrics.points.add(labels, value)
        if score.composite is not None and score.verdict != "insufficient_evidence":
            metrics.composite.add(place, score.composite, span_context)

    def _emit(self, score: GARVISScore, answer: Answer | None, span_context: SpanContext | None) -> None:
        results: list[dict[str, Any]] = [
            {semconv.EVALUATION_NAME: _ATTRIBUTE_OF[name], semconv.EVALUATION_SCORE: value}
            for name, value in score.measured.items()
        ]
        results.append({semconv.EVALUATION_NAME: names.COMPOSITE, semconv.EVALUATION_LABEL: score.verdict})
        if score.verdict != "insufficient_evidence":
            results[-1][semconv.EVALUATION_SCORE] = score.composite
        context = context_of(span_context)
        for attributes in results:
            if answer and answer.id:
                attributes[semconv.RESPONSE_ID] = answer.id
            self._logger.emit(event_name=semconv.EVALUATION_EVENT, context=context, attributes=attributes)
