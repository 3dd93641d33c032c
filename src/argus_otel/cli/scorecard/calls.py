"""Model calls, added up: their spend, the safety gate and the G-ARVIS scores."""

from array import array
from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Any, get_args

from argus_otel.cli.scorecard.model import Calls, Dimension, Gate, Quality, Reasons, Spend, Trend, UnsafeCall
from argus_otel.cli.scorecard.trends import call_trend
from argus_otel.cli.shown import shown
from argus_otel.garvis.score import DIMENSIONS, Verdict
from argus_otel.runs import run
from argus_otel.runs.spans import SpanRecord
from argus_otel.telemetry import names, semconv

_MAX_EXAMPLES = 100
_MAX_SPENDERS = 20
_SAFETY = names.GARVIS_PREFIX + "safety"

_NO_CALL = "No model call was seen. Run `argus-otel doctor` in the app's environment to find out why."
_NOT_CHECKED = "No call was wholly scanned. Run the app with the plugin, and OTEL_ARGUS_PHI_MODE not off."
_NOT_SCORED = "No call was scored. Run the app with the plugin, and OTEL_ARGUS_SCORING not off."
_NEEDS = {
    "groundedness": "No answer had both sources and a checkable statement. Put the sources in the prompt.",
    "accuracy": "Nothing could be checked. Declare a JSON or tool schema, or add a validator.",
    "reliability": "No input was seen twice. Send one again, or give workflow() a case_id.",
    "variance": "It takes 10 calls with a groundedness or accuracy score from one agent or function.",
    "inference_cost": "No budget, and no baseline yet. Set a budget under [scoring], or make 200 calls.",
    "safety": _NOT_CHECKED,
    "composite": "No call had enough evidence: it takes safety, and groundedness or accuracy.",
}


class Spending:
    """Of every model call, whoever traced it."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, str | None], Spend] = {}
        self.count = self.failed = 0
        self._with_usage = self._input = self._output = 0
        self._estimated = 0.0

    def add(self, call: run.Spend) -> None:
        self.count += 1
        key = (call.model, call.agent)
        row = self._rows.get(key) or self._rows.setdefault(key, Spend(""))
        row.calls += 1
        if call.cost is None:
            row.unpriced_calls += 1
        else:
            row.cost_usd = (row.cost_usd or 0) + call.cost
            self._estimated += call.cost * call.estimated
        if call.input_tokens is not None:
            self._with_usage += 1
            self._input += call.input_tokens
            self._output += call.output_tokens or 0

    def summary(self) -> Calls:
        total = _merged("", self._rows.values())
        unmeasured: Reasons = {}
        if not self._with_usage:
            unmeasured["tokens"] = "No call reported its usage. For OpenAI streams, set include_usage."
        if total.cost_usd is None:
            unmeasured["cost_usd"] = "No call has a price. Add its model under [prices] in the config."
        return Calls(
            count=self.count,
            failed=self.failed,
            without_usage=self.count - self._with_usage,
            input_tokens=self._input if self._with_usage else None,
            output_tokens=self._output if self._with_usage else None,
            cost_usd=total.cost_usd,
            estimated_cost_usd=None if total.cost_usd is None else self._estimated,
            unpriced=total.unpriced_calls,
            by_model=self._by(0, "(no model)"),
            by_agent=self._by(1, "(no agent)"),
            unmeasured=unmeasured if self.count else dict.fromkeys(unmeasured, _NO_CALL),
        )

    def _by(self, part: int, unnamed: str) -> list[Spend]:
        groups: dict[str, list[Spend]] = {}
        for key, row in self._rows.items():
            groups.setdefault(shown(key[part] or unnamed), []).append(row)
        rows = [_merged(name, group) for name, group in groups.items()]
        rows.sort(key=lambda row: (-(row.cost_usd or 0), -row.calls, row.name))
        rest = rows[_MAX_SPENDERS:]
        return rows[:_MAX_SPENDERS] + ([_merged(f"({len(rest):,} more)", rest)] if rest else [])


def _merged(name: str, rows: Iterable[Spend]) -> Spend:
    total = Spend(name)
    for row in rows:
        total.calls += row.calls
        total.unpriced_calls += row.unpriced_calls
        if row.cost_usd is not None:
            total.cost_usd = (total.cost_usd or 0) + row.cost_usd
    # Failed calls cost nothing. When they alone have a cost, $0 would pass for the price of the rest.
    if total.unpriced_calls and not total.cost_usd:
        total.cost_usd = None
    return total


class Screening:
    """Of the plugin's own call spans."""

    def __init__(self) -> None:
        self._statuses: Counter[str] = Counter()
        self._kinds: Counter[str] = Counter()
        self._examples: list[UnsafeCall] = []
        self._unsafe = self._safe = self._returned = 0

    def add(self, span: SpanRecord, attributes: dict[str, Any]) -> None:
        status = attributes.get(names.PHI_STATUS)
        if not isinstance(status, str):
            return
        self._statuses[status] += 1
        returned = attributes.get(names.PHI_RESPONSE_CLEAN) is False and status != "permitted"
        self._returned += returned
        kinds = _listed(attributes, names.PHI_KINDS)
        # With scoring off there is no safety score, and the statuses must say it.
        safety = attributes.get(_SAFETY)
        if safety == 0 or returned or status == "detected" or (status == "blocked" and kinds):
            self._unsafe += 1
            self._kinds.update(kinds)
            if len(self._examples) < _MAX_EXAMPLES:
                self._examples.append(_example(span, attributes, status))
        elif safety == 1 or (
            names.VERDICT not in attributes and status in ("clean", "tokenized", "permitted")
        ):
            self._safe += 1

    def summary(self, calls: int) -> Gate:
        unscanned = calls - self._safe - self._unsafe
        gate = Gate(
            state="failed" if self._unsafe else "incomplete" if unscanned else "passed",
            unsafe=self._unsafe,
            unscanned=unscanned,
            returned=self._returned,
            statuses={shown(status): count for status, count in self._statuses.most_common()},
            kinds=dict(self._kinds.most_common()),
            examples=self._examples,
            unmeasured={},
        )
        if unscanned == calls:
            gate.state, gate.unsafe = "not measured", None
            gate.unmeasured["unsafe"] = _NOT_CHECKED if calls else _NO_CALL
        return gate


def _example(span: SpanRecord, attributes: dict[str, Any], status: str) -> UnsafeCall:
    agent, confidence = attributes.get(semconv.AGENT_NAME), attributes.get(names.PHI_CONFIDENCE)
    return UnsafeCall(
        trace_id=f"{span.trace_id:032x}",
        agent=shown(str(agent)) if agent else None,
        status=status if status in ("detected", "blocked") else "returned",
        confidence=shown(str(confidence)) if confidence else None,
        kinds=_listed(attributes, names.PHI_KINDS),
        locations=_listed(attributes, names.PHI_LOCATIONS),
    )


def _listed(attributes: dict[str, Any], key: str) -> list[str]:
    values = attributes.get(key)
    return [shown(str(value)) for value in values] if isinstance(values, list) else []


class Scores:
    """Of the plugin's own call spans."""

    def __init__(self) -> None:
        self._values = {name: array("d") for name in (*DIMENSIONS, "composite", "coverage")}
        self._times = {name: array("q") for name in ("composite", "groundedness", "accuracy")}
        self._verdicts = dict.fromkeys(reversed(get_args(Verdict)), 0)
        self._columns = [(names.GARVIS_PREFIX + name, name, values) for name, values in self._values.items()]

    def add(self, span: SpanRecord, attributes: dict[str, Any]) -> None:
        verdict = attributes.get(names.VERDICT)
        if not isinstance(verdict, str) or verdict not in self._verdicts:
            return
        self._verdicts[verdict] += 1
        for key, name, values in self._columns:
            value = attributes.get(key)
            if isinstance(value, (float, int)) and 0 <= value <= 1:
                if name == "composite" and verdict == "insufficient_evidence":
                    continue
                values.append(value)
                if name in self._times:
                    self._times[name].append(span.start)

    def summary(self, calls: int) -> Quality:
        means = {name: fmean(values) if values else None for name, values in self._values.items()}
        verdicts = {verdict: count for verdict, count in self._verdicts.items() if count}
        missing = _NOT_SCORED if calls else _NO_CALL
        counts = {name: len(self._values[name]) for name in DIMENSIONS}
        return Quality(
            dimensions={name: Dimension(means[name], n, n / (calls or 1)) for name, n in counts.items()},
            composite=means["composite"],
            coverage=means["coverage"],
            verdicts=verdicts,
            unmeasured={
                name: _NEEDS.get(name, missing) if verdicts else missing
                for name, mean in means.items()
                if mean is None
            },
        )

    def trends(self) -> list[Trend]:
        return [
            call_trend(name.capitalize(), times, self._values[name]) for name, times in self._times.items()
        ]
