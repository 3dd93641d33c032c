"""The scopes, scales and breakdowns that the three dashboards share."""

from grafana.source.figures import (
    WORKFLOW,
    Scope,
)
from grafana.source.panels import FILTERS, Scale, bars, trend

CALLS, CALLS_OVER_TIME = Scope("$__range", FILTERS), Scope("$__interval", FILTERS)
# A run spans agents and models, so those two variables do not apply to it.
RUNS, RUNS_OVER_TIME = (Scope(window, FILTERS[:2]).by(WORKFLOW) for window in ("$__range", "$__interval"))

COUNT = Scale("locale", 0)
GATE = Scale("locale", 0, "green", ((1, "red"),))
WARNING = Scale("locale", 0, "green", ((1, "orange"),))
SCORE = Scale("none", 3, "red", ((0.5, "orange"), (0.85, "green")), top=1)
RECOVERY = Scale("percentunit", 1, "red", ((0.5, "orange"), (0.85, "green")), top=1)
SHARE = Scale("percentunit", 1, top=1)
USD = Scale("currencyUSD", 4)
SECONDS = Scale("s")


def named(*labels: str) -> str:
    return " · ".join("{{" + label + "}}" for label in labels)


def counts(title: str, description: str, scope: Scope, counter: str, *labels: str, scale: Scale = COUNT):
    """Bars for the whole range, or a trend, by the scope's window."""
    scope = scope.by(*labels)
    draw = bars if scope.window == "$__range" else trend
    return draw(title, description, f"{scope.count(counter)} > 0", scale, named(*scope.labels))
