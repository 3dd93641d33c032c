"""The Quality dashboard."""

from grafana.source import figures
from grafana.source.figures import (
    AGENT,
    MODEL,
    SERVICE,
)
from grafana.source.panels import bars, board, linked, number, trend
from grafana.source.shared import (
    CALLS,
    CALLS_OVER_TIME,
    GATE,
    SCORE,
    SHARE,
    WARNING,
    counts,
    named,
)

DIMENSION = "argus_garvis_dimension"


def quality():
    verdicts, verdict = "argus_garvis_verdicts_total", "argus_garvis_verdict"
    measured = CALLS.by(DIMENSION).count("argus_garvis_measured_total")
    coverage = f"{measured} / on () group_left () ({CALLS.count(verdicts)} > 0)"
    below_target = figures.count_or_zero(CALLS.by(SERVICE), verdicts, f'{verdict}="below_target"')

    def dimension(name, description):
        query = figures.score(CALLS.where(f'{DIMENSION}="{name}"'))
        return number(name.replace("_", " ").capitalize(), description, query, SCORE, width=4)

    panels = [
        number(
            "Composite",
            "Mean over the calls that had enough evidence.",
            figures.composite(CALLS),
            SCORE,
            width=8,
        ),
        number(
            "Ready",
            "Share of scored calls with the verdict ready.",
            figures.share(CALLS, verdicts, f'{verdict}="ready"'),
            SHARE,
            width=8,
        ),
        number(
            "Unsafe calls",
            "Calls with an identifier sent, blocked or returned. No composite makes up for one.",
            figures.count_or_zero(CALLS, verdicts, f'{verdict}="unsafe"'),
            GATE,
            width=8,
        ),
        dimension("groundedness", "Support for the answers in their sources."),
        dimension("accuracy", "Agreement with expected values, validators or the built-in checks."),
        dimension("reliability", "Agreement with earlier answers to the same input."),
        dimension(
            "variance", "Steadiness of key fields over an operation's last 200 calls. Higher is steadier."
        ),
        dimension("inference_cost", "Budget over cost, at most 1."),
        dimension(
            "safety",
            "Share of wholly scanned calls with no identifier. Any figure under 1 means unsafe calls.",
        ),
        trend(
            "Dimensions",
            "Mean of each dimension where it was measured.",
            figures.score(CALLS_OVER_TIME.by(DIMENSION)),
            SCORE,
            named(DIMENSION),
        ),
        bars(
            "Coverage",
            "Share of scored calls on which each dimension could be measured.",
            coverage,
            SHARE,
            named(DIMENSION),
        ),
        counts("Verdicts", "Scored calls in each interval.", CALLS_OVER_TIME, verdicts, verdict),
        linked(
            bars(
                "Below target, by service",
                "Click a bar for its traces.",
                below_target,
                WARNING,
                named(SERVICE),
            ),
            {"argus.garvis.verdict": "below_target"},
        ),
        trend(
            "Composite by model",
            "Choose one agent to compare models on the same work.",
            figures.composite(CALLS_OVER_TIME.by(MODEL)),
            SCORE,
            named(MODEL),
        ),
        bars(
            "Models side by side",
            "Each dimension for each model.",
            figures.score(CALLS.by(DIMENSION, MODEL)),
            SCORE,
            named(DIMENSION, MODEL),
        ),
        bars(
            "Composite by agent",
            "Mean over the calls that had enough evidence.",
            figures.composite(CALLS.by(AGENT)),
            SCORE,
            named(AGENT),
            width=24,
        ),
    ]
    return board(
        "argus-quality", "Quality", "The six G-ARVIS dimensions, and how much evidence they rest on.", panels
    )
