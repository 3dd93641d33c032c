"""Reference paths, mined from runs whose outcome was recorded."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import sqrt

from msgspec import Struct

from argus_otel.runs.config import Reference
from argus_otel.runs.paths import compare
from argus_otel.runs.run import Run

_Path = tuple[str, ...]

# Each is a share of the support of the route that another is held against.
_RARE = 0.15
_REPLACES_REWORK = 0.25
_SHORTCUT = 1 / 3
_DETOUR = 0.5

_NEAR = 0.75
"""The ASF from which a path is a form of another, and not another way to do the work."""
_SETTLED = 0.75
"""The share of runs that must agree on which steps come before a place, for the order there to count."""
_MIN_RUNS_FOR_GROUPS = 12
_MAX_CANDIDATES = 50


class Route(Struct):
    reference: Reference
    support: int = 0
    """The correct runs that took it with no failed tool and no rejected answer."""
    correct: int = 0
    runs: int = 0

    @property
    def steps(self) -> _Path:
        return tuple(name for step in self.reference for name in ([step] if isinstance(step, str) else step))


def learn_routes(runs: Iterable[Run], limit: int) -> list[Route]:
    """The best routes of one workflow and kind, commonest first. Empty when no run succeeded first time."""
    routes = [route for route in _with_groups(_count(runs)) if route.support]
    routes.sort(key=lambda route: (-route.support, len(route.steps), route.steps))
    routes = _dependable(routes[:_MAX_CANDIDATES])
    for is_worse in (_is_rework, _is_slip):
        routes = [route for route in routes if not any(is_worse(route, other) for other in routes)]
    common = [route for route in routes[1:] if route.support >= max(2, _RARE * routes[0].support)]
    return (routes[:1] + common)[:limit]


def _count(runs: Iterable[Run]) -> list[Route]:
    routes: dict[_Path, Route] = {}
    for run in runs:
        if run.outcome and not run.partial:
            route = routes.setdefault(run.path, Route(run.path))
            route.runs += 1
            route.correct += run.correct
            # A model call that was retried is the provider's trouble, and says nothing of the path.
            reworked = any(fault.kind != "model" for fault in run.faults)
            route.support += run.correct and not (reworked or run.escalated)
    return list(routes.values())


def _with_groups(routes: list[Route]) -> list[Route]:
    """Parallel steps spread one route over many orders. Those become one route with any-order groups."""
    by_steps: defaultdict[_Path, list[Route]] = defaultdict(list)
    for route in routes:
        by_steps[tuple(sorted(route.steps))].append(route)
    merged = []
    for orders in by_steps.values():
        support = sum(order.support for order in orders)
        if support >= _MIN_RUNS_FOR_GROUPS and 3 * max(order.support for order in orders) < support:
            correct, runs = sum(order.correct for order in orders), sum(order.runs for order in orders)
            merged.append(Route(_consensus(orders, support), support, correct, runs))
        else:
            merged += orders
    return merged


def _consensus(orders: Sequence[Route], support: int) -> Reference:
    # A sum of hashes names a set of steps whatever their order, and keeps this linear in the path's length.
    votes: Counter[tuple[int, int]] = Counter()
    examples: dict[tuple[int, int], _Path] = {}
    for order in orders:
        steps, before = order.steps, 0
        for place, name in enumerate(steps, 1):
            before += hash(name)
            votes[place, before] += order.support
            examples[place, before] = steps
    settled = sorted(start for start, count in votes.items() if count >= _SETTLED * support)
    done = [Counter[str](), *(Counter(examples[start][: start[0]]) for start in settled)]
    groups = [tuple(sorted((after - before).elements())) for before, after in pairwise(done)]
    return tuple(group[0] if len(group) == 1 else group for group in groups)


def _dependable(routes: list[Route]) -> list[Route]:
    """Leave out a route that clearly fails more often than the best one, however common it is."""
    best = max((_success_bounds(route)[0] for route in routes), default=0)
    return [route for route in routes if _success_bounds(route)[1] >= 0.9 * best]


def _success_bounds(route: Route) -> tuple[float, float]:
    """The Agresti-Coull interval, at about 95%."""
    rate = (route.correct + 2) / (route.runs + 4)
    margin = 2 * sqrt(rate * (1 - rate) / (route.runs + 4))
    return rate - margin, rate + margin


def _is_rework(route: Route, other: Route) -> bool:
    """Whether the route is the other one, with some of its steps done again."""
    comparison = compare(route.steps, [other.reference])
    if not comparison or comparison.missing or not comparison.extra:
        return False
    return set(comparison.extra) <= set(other.steps) and other.support >= _REPLACES_REWORK * route.support


def _is_slip(route: Route, other: Route) -> bool:
    """Whether the route is a much rarer form of the other: a step added, skipped or out of place."""
    comparison = compare(route.steps, [other.reference])
    if not comparison or comparison.asf < _NEAR:
        return False
    if comparison.missing and comparison.extra and sorted(route.steps) != sorted(other.steps):
        return False  # one step instead of another is a choice
    return route.support < (_DETOUR if comparison.extra else _SHORTCUT) * other.support
