"""Thresholds against a scorecard. A figure that was not measured fails, because nothing shows that it holds."""

from collections.abc import Iterator
from typing import Any

import msgspec

from argus_otel.cli.errors import BadInput
from argus_otel.cli.scorecard.model import Check, Scorecard, Workflow
from argus_otel.cli.scorecard.wording import COST_TITLES
from argus_otel.runs.thresholds import Thresholds

_Figure = tuple[str, str, float | None, str | None]
"""A threshold's name, what it is held against, the value, and why there is none."""

_PER_WORKFLOW = ("min_runs", "min_asf", "min_err", "min_success_rate", "max_cpcs", "max_loaded_cpcs")
_ROUNDING = 1e-9  # a mean of scores that are all 0.85 must not fail a limit of 0.85


def with_flags(configured: Thresholds, flags: dict[str, Any]) -> Thresholds:
    given = {name: value for name, value in flags.items() if value not in (None, (), [])}
    try:
        return msgspec.convert(msgspec.structs.asdict(configured) | given, Thresholds)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        raise BadInput(
            f"--{name.rstrip('`').replace('_', '-')}: {problem.replace('`', '').lower()}"
        ) from None


def check(card: Scorecard, thresholds: Thresholds) -> list[Check]:
    checks = []
    for name, subject, value, reason in _figures(card, thresholds.workflows):
        if (limit := getattr(thresholds, name)) is None:
            continue
        if value is None:
            checks.append(Check(name, subject, limit, None, False, reason))
        else:
            margin = value - limit if name.startswith("min_") else limit - value
            checks.append(Check(name, subject, limit, value, margin >= -_ROUNDING, None))
    return checks


def _figures(card: Scorecard, chosen: tuple[str, ...]) -> Iterator[_Figure]:
    gate, quality = card.gate, card.quality
    unscanned = gate.unscanned if card.calls.count else None
    yield "max_unsafe", "unsafe calls", gate.unsafe, gate.unmeasured.get("unsafe")
    yield "max_unscanned", "unscanned calls", unscanned, gate.unmeasured.get("unsafe")
    yield "min_composite", "composite", quality.composite, quality.unmeasured.get("composite")
    yield "min_coverage", "coverage", quality.coverage, quality.unmeasured.get("coverage")
    for name in ("groundedness", "accuracy"):
        yield f"min_{name}", name, quality.dimensions[name].mean, quality.unmeasured.get(name)

    workflows = {workflow.name: workflow for workflow in card.workflows}
    if not (workflows or chosen):
        yield from ((name, "runs", None, card.unmeasured["runs"]) for name in _PER_WORKFLOW)
    for wanted in chosen or workflows:
        if wanted in workflows:
            yield from _workflow_figures(workflows[wanted])
        else:
            reason = f"No run of this workflow was seen. Seen: {', '.join(workflows) or 'none'}."
            yield from ((name, wanted, None, reason) for name in _PER_WORKFLOW)


def _workflow_figures(workflow: Workflow) -> Iterator[_Figure]:
    name, why = workflow.name, workflow.unmeasured
    yield "min_runs", f"runs of {name}", workflow.runs, None
    yield "min_asf", f"ASF of {name}", workflow.asf, why.get("asf")
    yield "min_err", f"ERR of {name}", workflow.err, why.get("err")

    recorded = workflow.outcomes.get("recorded")
    rate, reason = (recorded.success_rate, recorded.unmeasured) if recorded else (None, why)
    yield "min_success_rate", f"success rate of {name}", rate, reason.get("success_rate")

    source = "recorded" if recorded else "inferred"
    outcomes = workflow.outcomes.get(source)
    for figure, title in COST_TITLES[source].items():
        value, reason = (getattr(outcomes, figure), outcomes.unmeasured) if outcomes else (None, why)
        yield f"max_{figure}", f"{title} of {name}", value, reason.get(figure)
