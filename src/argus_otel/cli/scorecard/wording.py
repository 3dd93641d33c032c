"""How figures read, the same in the terminal and on the page."""

from datetime import UTC, datetime

from argus_otel.cli.scorecard.model import Calls, Check, Gate, Outcomes, Quality, Scorecard, Workflow

NOT_MEASURED = "not measured"
MAX_WORKFLOWS = 20
COST_TITLES = {
    "recorded": {"cpcs": "CPCS", "loaded_cpcs": "loaded CPCS"},
    "inferred": {"cpcs": "cost per completed run", "loaded_cpcs": "loaded cost per completed run"},
}

Line = tuple[str, str, str]
"""A figure's title, its value, and what it rests on or why it is missing."""


def score(value: float | None) -> str:
    if value is None:
        return NOT_MEASURED
    return f"{_off_the_ends(value, 0.001):.3f}"


def percent(share: float | None) -> str:
    if share is None:
        return NOT_MEASURED
    return f"{_off_the_ends(share, 0.001) * 100:.1f}".removesuffix(".0") + "%"


def dollars(amount: float | None) -> str:
    if amount is None:
        return NOT_MEASURED
    if 0 < amount < 0.000001:
        return "< $0.000001"
    return f"${amount:,.{2 if amount >= 10 or amount == 0 else 4 if amount >= 0.01 else 6}f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_of(shown: int, count: int, noun: str) -> str:
    return counted(count, noun) if shown == count else f"{shown:,} of {counted(count, noun)}"


def tallies(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"


def headline(card: Scorecard) -> str:
    size = f"{counted(card.runs, 'run')}, {counted(card.calls.count, 'model call')}, {counted(card.spans, 'span')}"
    if card.start is None or card.end is None:
        return size
    return f"{size}, from {moment(card.start)} to {moment(card.end)} UTC"


def gate_summary(gate: Gate, calls: Calls) -> str:
    if gate.unsafe is None:
        return gate.unmeasured["unsafe"]
    total = counted(calls.count, "call")
    if gate.unsafe:
        found = f"An identifier was sent, blocked or returned in {gate.unsafe:,} of {total}."
    elif gate.statuses.keys() & {"permitted", "tokenized"}:
        found = f"No identifier detected in {total}, apart from those tokenized or sent to a permitted host."
    else:
        found = f"No identifier detected in {total}."
    return found + (f" Not wholly scanned: {counted(gate.unscanned, 'call')}." if gate.unscanned else "")


def call_lines(calls: Calls) -> list[Line]:
    cost_notes = [
        f"{dollars(calls.estimated_cost_usd)} of it estimated" if calls.estimated_cost_usd else "",
        f"leaves out {counted(calls.unpriced, 'unpriced call')}" if calls.unpriced else "",
    ]
    tokens, usage_notes = NOT_MEASURED, []
    if calls.input_tokens is not None and calls.output_tokens is not None:
        tokens = f"{calls.input_tokens + calls.output_tokens:,}"
        usage_notes = [
            f"{calls.input_tokens:,} in, {calls.output_tokens:,} out",
            f"leaves out {counted(calls.without_usage, 'call')} with no usage" if calls.without_usage else "",
        ]
    return [
        ("Model calls", f"{calls.count:,}", f"{calls.failed:,} failed" if calls.failed else ""),
        ("Tokens", tokens, calls.unmeasured.get("tokens", _joined(usage_notes))),
        ("Cost", dollars(calls.cost_usd), calls.unmeasured.get("cost_usd", _joined(cost_notes))),
    ]


def composite_lines(quality: Quality) -> list[Line]:
    basis = f"the measured dimensions carry {percent(quality.coverage)} of the weight"
    lines = [("Composite", score(quality.composite), quality.unmeasured.get("composite", basis))]
    if quality.verdicts:
        others = {verdict: count for verdict, count in quality.verdicts.items() if verdict != "ready"}
        lines.append(("Verdicts", f"{quality.verdicts.get('ready', 0):,} ready", tallies(others)))
    return lines


def workflow_summary(workflow: Workflow) -> str:
    return _joined(
        [
            counted(workflow.runs, "run"),
            f"{workflow.escalated_runs:,} escalated" if workflow.escalated_runs else "",
            f"{workflow.partial_runs:,} partial and left out of ASF and cost"
            if workflow.partial_runs
            else "",
        ]
    )


def path_lines(workflow: Workflow) -> list[Line]:
    why = workflow.unmeasured
    exact = f"{workflow.exact_runs:,} of {counted(workflow.asf_runs, 'run')} match a reference exactly"
    kinds = ", ".join(
        f"{kind} {one.recovered:,} of {one.faults:,}" for kind, one in workflow.recovery.items()
    )
    recovered = f"{workflow.recovered:,} of {counted(workflow.faults, 'fault')} recovered: {kinds}"
    return [
        ("ASF", score(workflow.asf), why.get("asf", exact)),
        ("ERR", percent(workflow.err), why.get("err", recovered)),
    ]


def outcome_lines(workflow: Workflow) -> list[Line]:
    lines = []
    if recorded := workflow.outcomes.get("recorded"):
        basis = f"{recorded.correct:,} of {counted(recorded.runs, 'run')} recorded as correct"
        lines.append(("Success rate", percent(recorded.success_rate), basis))
    else:
        lines.append(("Success rate and CPCS", NOT_MEASURED, workflow.unmeasured["success_rate"]))
    for source, outcomes in workflow.outcomes.items():
        for figure, title in COST_TITLES[source].items():
            basis = outcomes.unmeasured.get(figure) or _cost_basis(source, figure, outcomes)
            lines.append((title[0].upper() + title[1:], dollars(getattr(outcomes, figure)), basis))
    return lines


def check_summary(check: Check) -> str:
    bound = "at least" if check.threshold.startswith("min_") else "at most"
    if check.value is None:
        return f"{check.subject}: not measured (needs {bound} {check.limit:g}). {check.reason}"
    return f"{check.subject}: {check.value:.7g} (needs {bound} {check.limit:g})"


def _cost_basis(source: str, figure: str, outcomes: Outcomes) -> str:
    if figure == "loaded_cpcs":
        return f"counts the cost of {'incorrect' if source == 'recorded' else 'uncompleted'} runs too"
    inferred = f"{counted(outcomes.runs, 'run')} with no recorded outcome; completed does not mean correct"
    return _joined(
        [
            "mean cost of a correct run, with its retries" if source == "recorded" else inferred,
            f"{percent(outcomes.estimated_share)} estimated" if outcomes.estimated_share else "",
            f"leaves out {counted(outcomes.unpriced_runs, 'unpriced run')}" if outcomes.unpriced_runs else "",
        ]
    )


def _joined(parts: list[str]) -> str:
    return "; ".join(filter(None, parts))


def _off_the_ends(share: float, step: float) -> float:
    """One bad call in 10,000 must not round to a perfect score."""
    return min(max(share, step), 1 - step) if 1e-9 < share < 1 - 1e-9 else share
