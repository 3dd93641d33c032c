"""A finished run."""

from typing import Literal

from msgspec import Struct, structs

from argus_otel.runs.paths import Comparison

FaultKind = Literal["model", "tool", "guard"]
Source = Literal["recorded", "inferred"]
CostBasis = Literal["reported", "estimated", "unpriced", "partial"]
Partial = Literal["elsewhere", "incomplete", "unfinished"]
"""Part of the run is in another service; some of its spans never arrived; or it never ended."""


class Fault(Struct, frozen=True, gc=False):
    kind: FaultKind
    step: str
    """The tool; for a model or the guard, the step that they ran in, else the workflow."""
    overcome: bool
    """The step later succeeded, before any escalation. See `Run.recovered`."""


class Spend(Struct, frozen=True, gc=False):
    """One model call."""

    agent: str | None
    model: str
    cost: float | None
    estimated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None


class Outcome(Struct, frozen=True, gc=False):
    """What the user recorded."""

    correct: bool
    time: int = 0
    run_id: str = ""
    workflow: str = ""


class Run(Struct, frozen=True, kw_only=True, gc=False):
    """Times are nanoseconds since the epoch."""

    id: str
    workflow: str
    service: str = ""
    kind: str | None = None
    tenant: str | None = None
    case_hash: str | None = None
    key_fingerprint: str | None = None
    start: int = 0
    end: int = 0
    path: tuple[str, ...] = ()
    """Without the ignored steps."""
    comparison: Comparison | None = None
    """With the best reference. None without one, and for a partial run."""
    faults: tuple[Fault, ...] = ()
    calls: tuple[Spend, ...] = ()
    failed: bool = False
    """The root ended in an error."""
    escalated: bool = False
    outcome: Outcome | None = None
    partial: Partial | None = None
    sampled: bool = True

    @property
    def trace_id(self) -> str:
        return self.id.partition("-")[0]

    @property
    def asf(self) -> float | None:
        return self.comparison.asf if self.comparison else None

    @property
    def source(self) -> Source:
        return "recorded" if self.outcome else "inferred"

    @property
    def correct(self) -> bool:
        if self.outcome:
            return self.outcome.correct
        if self.failed or self.escalated or self.partial == "unfinished":
            return False
        return all(fault.overcome for fault in self.faults)

    @property
    def cost_basis(self) -> CostBasis:
        if self.partial:
            return "partial"
        basis: CostBasis = "reported"
        for call in self.calls:
            if call.cost is None:
                return "unpriced"
            if call.estimated:
                basis = "estimated"
        return basis

    @property
    def cost(self) -> float | None:
        """None when the run is partial or has an unpriced call."""
        total = 0.0
        for call in self.calls:
            if call.cost is None:
                return None
            total += call.cost
        return None if self.partial else total

    def recovered(self, fault: Fault) -> bool:
        return fault.overcome or (self.outcome is not None and self.outcome.correct and not self.escalated)

    def with_outcome(self, outcome: Outcome) -> "Run":
        """The latest outcome wins."""
        if self.outcome and self.outcome.time > outcome.time:
            return self
        return structs.replace(self, outcome=outcome)
