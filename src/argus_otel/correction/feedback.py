"""Whether another attempt is worth making, and what it is told."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from argus_otel.correction.nested import rebuilt
from argus_otel.garvis.attempt import CORRECTION_END, CORRECTION_START
from argus_otel.garvis.score import GARVISScore

# Variance and cost describe the operation's history, and a retry only costs more.
_MOVABLE = ("groundedness", "accuracy", "reliability")
_MAX_QUOTES = 10
_MAX_QUOTE_CHARS = 300


def retry_can_help(score: GARVISScore) -> bool:
    if score.verdict != "below_target":
        return False
    if not replace(score, variance=None, inference_cost=None).is_production_ready:
        return True
    weak: dict[str, Any] = {
        name: 1.0 for name in _MOVABLE if score.measured.get(name, 1) < score.rubric.target
    }
    return replace(score, **weak).is_production_ready


def weaknesses(score: GARVISScore) -> list[str]:
    """A line for each weak dimension, weakest first, quoting what failed."""
    details = {
        "groundedness": [f'"{_short(quote)}" is not supported by the sources' for quote in score.unsupported],
        "accuracy": [_short(failure) for failure in score.failed_checks],
    }
    weak = {
        name: value
        for name, value in score.measured.items()
        if value < max(score.rubric.target, score.rubric.floor) or details.get(name)
    }
    details["reliability"] = ["it decides otherwise than earlier answers to this task"]
    return [
        f"- {name} {weak[name]:.2f}"
        + "".join(f"\n  - {detail}" for detail in details.get(name, [])[:_MAX_QUOTES])
        for name in sorted(weak, key=weak.__getitem__)
    ]


def task_for(task: Any, attempt: int, problems: list[str]) -> Any:
    """A copy of the task, which the agent may change. After the first attempt it carries the correction."""
    task = rebuilt(task, lambda leaf: leaf)
    if attempt == 1:
        return task
    opening = f"Attempt {attempt - 1} was not accepted. Answer again, and mend these, weakest first:"
    context = "\n".join([CORRECTION_START, opening, *problems, CORRECTION_END])
    if isinstance(task, Mapping):
        return {**task, "attempt": attempt, "correction_context": context}
    return f"{task}\n\n{context}"


def _short(quote: str) -> str:
    return quote.replace(CORRECTION_END, "")[:_MAX_QUOTE_CHARS]
