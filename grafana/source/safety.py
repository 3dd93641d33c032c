"""The Safety dashboard."""

from grafana.source import figures
from grafana.source.figures import (
    AGENT,
    CHECKS,
    DETECTED,
    HIGH,
    LOW,
    REQUEST,
    RESPONSE,
    SERVICE,
)
from grafana.source.panels import FILTERS, bars, board, linked, number
from grafana.source.shared import (
    CALLS,
    CALLS_OVER_TIME,
    COUNT,
    GATE,
    WARNING,
    counts,
    named,
)

STATUS, DIRECTION = "argus_phi_status", "argus_phi_direction"


def safety():
    requests = CALLS.where(REQUEST)

    def checks(title, description, scope, *filters, scale=WARNING):
        return number(title, description, figures.count_or_zero(scope, CHECKS, *filters), scale, width=4)

    breaches = figures.count_or_zero(requests.by(SERVICE), CHECKS, DETECTED, HIGH)
    processes = f"count by (job, argus_phi_mode) (argus_info{{{FILTERS[0]}}})"
    panels = [
        checks(
            "Safety gate: breaches",
            "Requests sent with a high-confidence identifier. Each one pages.",
            requests,
            DETECTED,
            HIGH,
            scale=GATE,
        ),
        checks(
            "Sent, low confidence",
            "Requests sent with only a name, place or date in prose. Unsafe, but no page.",
            requests,
            DETECTED,
            LOW,
        ),
        checks("Blocked", "Requests that the plugin refused to send.", requests, f'{STATUS}="blocked"'),
        checks("Returned", "Answers that held an identifier.", CALLS.where(RESPONSE), DETECTED),
        checks(
            "Unscanned",
            "Requests with an image, audio, a file or too much text to check.",
            requests,
            f'{STATUS}="unscanned"',
        ),
        number(
            "Requests checked",
            "The evidence behind this row. With none, the row shows no data.",
            f"{requests.count(CHECKS)} > 0",
            COUNT,
            width=4,
        ),
        linked(
            bars("Breaches by service", "Click a bar for its traces.", breaches, GATE, named(SERVICE)),
            {"argus.phi.status": "detected"},
        ),
        counts(
            "Checks by status",
            "Requests and answers checked in each interval.",
            CALLS_OVER_TIME,
            CHECKS,
            DIRECTION,
            STATUS,
        ),
        counts(
            "Identifiers by kind",
            "What was found, and what became of it.",
            CALLS,
            "argus_phi_findings_total",
            "argus_phi_kind",
            STATUS,
        ),
        counts(
            "Checks not clean, by agent",
            "Where to look for the source.",
            CALLS.where(f'{STATUS}!="clean"'),
            CHECKS,
            AGENT,
            DIRECTION,
            STATUS,
        ),
        bars(
            "Processes with the plugin",
            "By PHI mode. One that has exited stays 15 minutes. A service missing here is not checked.",
            processes,
            COUNT,
            named(SERVICE, "argus_phi_mode"),
            width=24,
        ),
    ]
    return board("argus-safety", "Safety", "Whether patient identifiers reached a model.", panels)
