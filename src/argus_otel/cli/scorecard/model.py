"""The scorecard. `--json` prints exactly this.

A figure that could not be measured is None, and `unmeasured` beside it says why and how to get it.
"""

from typing import Literal

from msgspec import Struct

Reasons = dict[str, str]


class Spend(Struct):
    name: str
    calls: int = 0
    unpriced_calls: int = 0
    cost_usd: float | None = None


class Calls(Struct):
    count: int
    failed: int
    without_usage: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    estimated_cost_usd: float | None
    unpriced: int
    by_model: list[Spend]
    by_agent: list[Spend]
    unmeasured: Reasons


class UnsafeCall(Struct):
    trace_id: str
    agent: str | None
    status: str
    confidence: str | None
    kinds: list[str]
    locations: list[str]


class Gate(Struct):
    state: Literal["passed", "failed", "incomplete", "not measured"]
    unsafe: int | None
    unscanned: int
    returned: int
    statuses: dict[str, int]
    kinds: dict[str, int]
    examples: list[UnsafeCall]
    unmeasured: Reasons


class Dimension(Struct):
    mean: float | None
    calls: int
    coverage: float
    """The share of all model calls that have this score."""


class Quality(Struct):
    dimensions: dict[str, Dimension]
    composite: float | None
    coverage: float | None
    verdicts: dict[str, int]
    unmeasured: Reasons


class Recovery(Struct):
    faults: int
    recovered: int
    err: float | None


class Outcomes(Struct):
    """The runs of one workflow whose outcomes have one source. Inferred `correct` means only completed."""

    runs: int
    correct: int
    success_rate: float | None
    cpcs: float | None
    loaded_cpcs: float | None
    unpriced_runs: int
    estimated_share: float | None
    unmeasured: Reasons


class WrongTurn(Struct):
    step: str
    turn: Literal["missing", "extra"]
    runs: int


class Unrecovered(Struct):
    step: str
    kind: str
    faults: int


class Step(Struct, array_like=True):
    name: str
    turn: Literal["on_path", "missing", "extra"]


class BadRun(Struct):
    run_id: str
    trace_id: str
    kind: str | None
    problems: list[str]
    asf: float | None
    cost_usd: float | None
    steps: list[Step]
    """The path and its reference, laid along each other."""
    more_steps: int


class Workflow(Struct):
    name: str
    runs: int
    partial_runs: int
    escalated_runs: int
    asf: float | None
    asf_runs: int
    exact_runs: int
    err: float | None
    faults: int
    recovered: int
    recovery: dict[str, Recovery]
    outcomes: dict[str, Outcomes]
    wrong_turns: list[WrongTurn]
    unrecovered: list[Unrecovered]
    bad_run_count: int
    bad_runs: list[BadRun]
    unmeasured: Reasons


class Trend(Struct):
    name: str
    unit: Literal["score", "usd"]
    points: list[tuple[float, float]]
    """Seconds since 1970, and the mean in the period that starts then."""


class OutcomeRows(Struct):
    rows: int = 0
    undecided: int = 0
    unmatched: int = 0
    runs_matched: int = 0


class Check(Struct):
    threshold: str
    subject: str
    limit: float
    value: float | None
    passed: bool
    reason: str | None


class Scorecard(Struct):
    version: str
    spans: int
    repeated_spans: int
    start: float | None
    end: float | None
    runs: int
    calls: Calls
    gate: Gate
    quality: Quality
    workflows: list[Workflow]
    trends: list[Trend]
    outcome_rows: OutcomeRows | None
    notes: list[str]
    unmeasured: Reasons
    checks: list[Check] = []

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)
