"""The scorecard as one HTML page, with no script and nothing to fetch."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from argus_otel.cli.scorecard import wording
from argus_otel.cli.scorecard.model import Scorecard, Trend

_CHART_WIDTH, _CHART_HEIGHT = 300, 80


class _Chart(NamedTuple):
    top: str
    dots: list[tuple[float, float, str]]


def render_page(card: Scorecard) -> str:
    folder = files(__package__)
    style = folder.joinpath("page.css").read_text(encoding="utf-8")
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(folder.joinpath("page.html").read_text(encoding="utf-8")).render(
        card=card,
        say=wording,
        chart=_chart,
        style=Markup(style),
        style_hash=b64encode(sha256(style.encode()).digest()).decode(),
    )


def _chart(trend: Trend) -> _Chart:
    """The axis starts at 0, so that a wobble does not look like a collapse."""
    show = wording.dollars if trend.unit == "usd" else wording.score
    top = max(value for _, value in trend.points) if trend.unit == "usd" else 1.0
    first, last = trend.points[0][0], trend.points[-1][0]
    dots = [
        (
            round(_CHART_WIDTH * (time - first) / (last - first), 1),
            round(_CHART_HEIGHT * (1 - value / (top or 1)), 1),
            f"{wording.moment(time)}: {show(value)}",
        )
        for time, value in trend.points
    ]
    return _Chart(show(top), dots)
