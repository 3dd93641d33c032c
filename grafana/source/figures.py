"""The PromQL of each figure, shared by the recording rules and the dashboards."""

from dataclasses import dataclass, replace

SERVICE = "job"
WORKFLOW = "gen_ai_workflow_name"
AGENT = "gen_ai_agent_name"
MODEL = "gen_ai_request_model"
SOURCE = "argus_outcome_source"

CHECKS = "argus_phi_checks_total"
REQUEST, RESPONSE = 'argus_phi_direction="request"', 'argus_phi_direction="response"'
DETECTED, HIGH, LOW = (
    'argus_phi_status="detected"',
    'argus_phi_confidence="high"',
    'argus_phi_confidence="low"',
)

OURS = 'otel_scope_name="argus_otel"'
"""For the standard GenAI metrics, which another instrumentor may report for the same calls."""

_CORRECT = 'argus_outcome_correct="true"'
_PRICED = 'argus_run_cost_basis=~"reported|estimated"'
_COSTED = 'argus_run_cost_basis=~"reported|estimated|late"'
_LONGEST_GAP = "1h"


@dataclass(frozen=True)
class Scope:
    """The window of time and the series that a figure covers, and the labels that it is grouped by."""

    window: str
    filters: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    def by(self, *labels: str) -> "Scope":
        return replace(self, labels=self.labels + labels)

    def where(self, *filters: str) -> "Scope":
        return replace(self, filters=self.filters + filters)

    def count(self, counter: str, *filters: str) -> str:
        """How much the counter grew. `increase()` would lose all that a new series was born with."""
        matchers = ", ".join(self.filters + filters)
        series = f"{counter}{{{matchers}}}" if matchers else counter
        now = f"last_over_time({series}[{self.window}])"
        before = f"last_over_time({series}[{_LONGEST_GAP}] offset {self.window})"
        return f"sum by ({', '.join(self.labels)}) (\n  {now}\n  - {before} >= 0\n  or {now}\n)"


def ratio(top: str, bottom: str) -> str:
    return f"({top})\n/ ({bottom} > 0)"


def share(scope: Scope, counter: str, *filters: str) -> str:
    return ratio(count_or_zero(scope, counter, *filters), scope.count(counter))


def count_or_zero(scope: Scope, counter: str, *filters: str) -> str:
    """0 only where the counter shows that something was measured."""
    return f"{scope.count(counter, *filters)} > 0\nor 0 * ({scope.count(counter)} > 0)"


def quantile(scope: Scope, histogram: str, rank: float) -> str:
    return f"histogram_quantile({rank}, {scope.by('le').count(histogram + '_bucket', OURS)}) >= 0"


def composite(scope: Scope) -> str:
    return ratio(scope.count("argus_garvis_composite_sum"), scope.count("argus_garvis_composite_count"))


def score(scope: Scope) -> str:
    return ratio(scope.count("argus_garvis_points_total"), scope.count("argus_garvis_measured_total"))


def asf(scope: Scope) -> str:
    return ratio(scope.count("argus_run_asf_points_total"), scope.count("argus_run_compared_total"))


def err(scope: Scope) -> str:
    return share(scope, "argus_run_faults_total", 'argus_fault_recovered="true"')


def cpcs(scope: Scope, source: str) -> str:
    return _mean_cost(scope.where(f'{SOURCE}="{source}"', _CORRECT))


def loaded_cpcs(scope: Scope, source: str) -> str:
    own = scope.where(f'{SOURCE}="{source}"')
    mean_cost = _mean_cost(own)
    if source == "recorded":
        # The run of a late outcome was counted as inferred when it finished, and its cost with it.
        late = own.count("argus_run_outcomes_total", 'argus_run_cost_basis="late"')
        mean_cost = f"{_mean_cost(scope)}\nand {late} > 0\nor {mean_cost}"
    correct = own.count("argus_run_outcomes_total", _COSTED, _CORRECT)
    return ratio(f"({mean_cost})\n* {own.count('argus_run_outcomes_total', _COSTED)}", correct)


def _mean_cost(scope: Scope) -> str:
    cost = scope.count("argus_run_cost_usd_total")
    return ratio(f"{cost} > 0", scope.count("argus_runs_total", _PRICED))
