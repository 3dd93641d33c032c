"""ASF, ERR and CPCS for figures that come from somewhere other than spans. A figure with no evidence is None."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import isfinite
from typing import Any

from argus_otel.prices import Prices, Rates
from argus_otel.runs.paths import Comparison, as_references, compare
from argus_otel.runs.run import Outcome, Run, Spend
from argus_otel.runs.totals import Totals, Window
from argus_otel.settings import active_settings
from argus_otel.wire.exchange import Usage

__all__ = ["ASFCalculator", "CPCSCalculator", "ERRTracker", "ExecutionEvent", "Rates", "SequenceCost"]

_HOUR = 3600
MAX_WINDOW_HOURS = 31 * 24


class ASFCalculator:
    """`optimal_paths` gives each claim type its reference path, or a list of them, as in `workflow()`."""

    def __init__(self, optimal_paths: Mapping[str, Iterable[Any]]) -> None:
        self._references = {claim_type: as_references(paths) for claim_type, paths in optimal_paths.items()}

    def compare(self, claim_type: str, actual_path: Sequence[str]) -> Comparison | None:
        """The score, with the best reference and the missing and extra steps."""
        if isinstance(actual_path, str):
            raise TypeError("a path is a list of step names, not str")
        return compare(tuple(actual_path), self._references.get(claim_type, ()))

    def calculate(self, claim_type: str, actual_path: Sequence[str]) -> float | None:
        comparison = self.compare(claim_type, actual_path)
        return comparison.asf if comparison else None

    def batch_asf(self, executions: Iterable[Mapping[str, Any]]) -> float | None:
        """The mean over `{"claim_type": ..., "path": ...}` items. Those with no reference are left out."""
        comparisons = (self.compare(execution["claim_type"], execution["path"]) for execution in executions)
        return Totals(Run(id="", workflow="", comparison=comparison) for comparison in comparisons).asf()


@dataclass(frozen=True)
class ExecutionEvent:
    """One fault, however many attempts it took. With no `exception_type` it is an execution without one."""

    execution_id: str
    agent_id: str
    timestamp: datetime | float
    """A naive datetime is local time, and a number is seconds since the epoch."""
    exception_type: str | None
    resolved_autonomously: bool
    attempts: int = 1


class ERRTracker:
    """Keeps counts by the minute, for the last MAX_WINDOW_HOURS."""

    def __init__(self) -> None:
        self._window = Window(MAX_WINDOW_HOURS * _HOUR, 60)
        self._lock = threading.Lock()

    def record(self, event: ExecutionEvent) -> None:
        if event.exception_type:
            when = event.timestamp.timestamp() if isinstance(event.timestamp, datetime) else event.timestamp
            with self._lock:
                self._window.at(when).add_fault("tool", bool(event.resolved_autonomously))

    def calculate_err(self, window_hours: float = 24) -> float | None:
        if not 0 < window_hours <= MAX_WINDOW_HOURS:
            raise ValueError(f"window_hours must be above 0 and at most {MAX_WINDOW_HOURS}")
        return self._window.since(time.time() - window_hours * _HOUR).err()


@dataclass(frozen=True)
class SequenceCost:
    """One run. Its tokens are those of all its attempts together."""

    execution_id: str
    tokens: Mapping[str, tuple[int, int]]
    """Input and output tokens by model."""
    rates: Mapping[str, Rates | tuple[float, float]]
    """US dollars per million input and output tokens, by model. Others are priced as the plugin prices calls."""
    was_correct: bool
    attempts: int = 1

    def __post_init__(self) -> None:
        pairs = [
            *self.tokens.values(),
            *(rate for rate in self.rates.values() if not isinstance(rate, Rates)),
        ]
        for pair in pairs:
            if not (
                isinstance(pair, Sequence) and len(pair) == 2 and all(isfinite(n) and n >= 0 for n in pair)
            ):
                raise ValueError(
                    f"tokens and rates are (input, output) pairs of numbers from 0 up, not {pair!r}"
                )

    @property
    def cost(self) -> float | None:
        """None when a model's price is unknown."""
        return _as_run(self).cost


class CPCSCalculator:
    """Keeps sums only. A sequence with an unknown price is left out, and counted in `unpriced`."""

    def __init__(self) -> None:
        self._totals = Totals()
        self._lock = threading.Lock()

    def record(self, sequence: SequenceCost) -> None:
        run = _as_run(sequence)
        with self._lock:
            self._totals.add(run)

    def calculate_cpcs(self) -> float | None:
        with self._lock:
            return self._totals.cpcs("recorded")

    def calculate_loaded_cpcs(self) -> float | None:
        with self._lock:
            return self._totals.loaded_cpcs("recorded")

    @property
    def unpriced(self) -> int:
        with self._lock:
            return self._totals.runs(basis="unpriced")


def _as_run(sequence: SequenceCost) -> Run:
    own = {
        model: rate if isinstance(rate, Rates) else Rates(input=rate[0], output=rate[1])
        for model, rate in sequence.rates.items()
    }
    prices = Prices(active_settings().config.prices | own)
    calls = tuple(
        Spend(None, model, prices.cost(None, model, Usage(input=used[0], output=used[1])))
        for model, used in sequence.tokens.items()
    )
    return Run(
        id=sequence.execution_id, workflow="", calls=calls, outcome=Outcome(bool(sequence.was_correct))
    )
