"""Figures over time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import TypeVar

from argus_otel.cli.scorecard.model import Trend
from argus_otel.cli.scorecard.wording import COST_TITLES
from argus_otel.runs.run import Run
from argus_otel.runs.totals import SOURCES, Totals

T = TypeVar("T")

_MAX_PERIODS = 30


def call_trend(name: str, times: Sequence[int], scores: Sequence[float]) -> Trend:
    return Trend(name, "score", [(start, fmean(some)) for start, some in _periods(times, scores)])


def run_trends(workflow: str, runs: Sequence[Run]) -> Iterator[Trend]:
    periods = [(start, Totals(some)) for start, some in _periods([run.start for run in runs], runs)]

    def points(figure: Callable[..., float | None], *arguments: str) -> list[tuple[float, float]]:
        return [
            (start, value) for start, totals in periods if (value := figure(totals, *arguments)) is not None
        ]

    yield Trend(f"ASF of {workflow}", "score", points(Totals.asf))
    yield Trend(f"ERR of {workflow}", "score", points(Totals.err))
    for source in SOURCES:
        yield Trend(f"{COST_TITLES[source]['cpcs']} of {workflow}", "usd", points(Totals.cpcs, source))


def _periods(times: Sequence[int], items: Sequence[T]) -> list[tuple[float, list[T]]]:
    """The items in equal periods, each with its start in seconds. Few items make few periods."""
    first = min(times, default=0)
    length = (max(times, default=0) - first) // min(_MAX_PERIODS, len(times) // 2 or 1) + 1
    length = max(length, 1_000_000)  # as seconds in a float, starts must still differ
    periods: defaultdict[int, list[T]] = defaultdict(list)
    for time, item in zip(times, items, strict=True):
        periods[(time - first) // length].append(item)
    return [((first + number * length) / 1e9, periods[number]) for number in sorted(periods)]
