"""The Agents and cost dashboard."""

from grafana.source import figures
from grafana.source.figures import (
    AGENT,
    MODEL,
    OURS,
    SERVICE,
    SOURCE,
    WORKFLOW,
    Scope,
)
from grafana.source.panels import FILTERS, bars, board, linked, number, trend
from grafana.source.shared import (
    CALLS,
    CALLS_OVER_TIME,
    COUNT,
    RECOVERY,
    RUNS,
    RUNS_OVER_TIME,
    SCORE,
    SECONDS,
    SHARE,
    USD,
    counts,
    named,
)


def agents_and_cost():
    workflow, kind = named(WORKFLOW), "argus_fault_kind"
    unrecovered = RUNS.where('argus_fault_recovered="false"')
    latency = figures.quantile(CALLS_OVER_TIME.by(MODEL), "gen_ai_client_operation_duration_seconds", 0.95)
    runs_by_service = f"{Scope('$__range', FILTERS[:2]).by(SERVICE).count('argus_runs_total')} > 0"

    def figure(title, description, query, scale):
        return number(title, description, query, scale, legend=workflow, width=8)

    panels = [
        figure(
            "ASF",
            "Mean likeness of each run's path to its reference. Needs reference paths.",
            figures.asf(RUNS),
            SCORE,
        ),
        figure(
            "Exact paths",
            "Share of compared runs that took a reference path exactly.",
            figures.share(RUNS, "argus_run_compared_total", 'argus_run_exact="true"'),
            SHARE,
        ),
        figure(
            "ERR",
            "Share of faults that were recovered with no escalation. No faults, no data.",
            figures.err(RUNS),
            RECOVERY,
        ),
        figure(
            "CPCS",
            "Mean cost of the runs recorded as correct. Needs record_outcome.",
            figures.cpcs(RUNS, "recorded"),
            USD,
        ),
        figure(
            "Loaded CPCS",
            "Mean cost of all runs over the share recorded as correct, so failed runs count too.",
            figures.loaded_cpcs(RUNS, "recorded"),
            USD,
        ),
        figure(
            "Cost per completed run",
            "For runs with no recorded outcome. Completed does not mean correct.",
            figures.cpcs(RUNS, "inferred"),
            USD,
        ),
        trend(
            "ASF over time",
            "Of the runs that finished in each interval.",
            figures.asf(RUNS_OVER_TIME),
            SCORE,
            workflow,
        ),
        counts(
            "Wrong turns",
            "Steps missing from a path, or extra in it.",
            RUNS,
            "argus_run_deviations_total",
            "argus_run_deviation",
            "argus_run_step",
        ),
        bars(
            "ERR by kind of fault",
            "Model, tool and guard apart, so that rate-limit retries do not hide the rest.",
            figures.err(RUNS.by(kind)),
            RECOVERY,
            named(WORKFLOW, kind),
        ),
        counts(
            "Unrecovered faults",
            "By kind and step.",
            unrecovered,
            "argus_run_faults_total",
            kind,
            "argus_fault_step",
        ),
        counts(
            "Runs by source of outcome and basis of cost",
            "Unpriced and partial runs are left out of CPCS.",
            RUNS,
            "argus_runs_total",
            SOURCE,
            "argus_run_cost_basis",
        ),
        linked(
            bars("Runs by service", "Click a bar for its traces.", runs_by_service, COUNT, named(SERVICE)),
            {"gen_ai.operation.name": "invoke_workflow"},
        ),
        counts(
            "Spend by model",
            "In each interval. Unpriced calls add nothing.",
            CALLS_OVER_TIME,
            "argus_cost_usd_total",
            MODEL,
            "argus_cost_basis",
            scale=USD,
        ),
        counts(
            "Spend by agent", "Unpriced calls add nothing.", CALLS, "argus_cost_usd_total", AGENT, scale=USD
        ),
        counts(
            "Tokens",
            "As billed, in each interval.",
            CALLS_OVER_TIME.where(OURS),
            "gen_ai_client_token_usage_sum",
            MODEL,
            "gen_ai_token_type",
        ),
        trend(
            "Latency, 95th percentile",
            "Of whole calls, retries included, estimated from buckets.",
            latency,
            SECONDS,
            named(MODEL),
        ),
    ]
    description = "Paths, recovery and cost. Agent and model filter only spend, tokens and latency."
    return board("argus-agents-and-cost", "Agents and cost", description, panels)
