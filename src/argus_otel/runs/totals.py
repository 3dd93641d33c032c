"""Runs to ASF, ERR and CPCS. A figure with no evidence is None."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from argus_otel.runs.run import FaultKind, Outcome, Run, Source

SOURCES: tuple[Source, ...] = ("recorded", "inferred")
_PRICED = ("reported", "estimated")
_EITHER = (True, False)


class Totals:
    """Sums that take the same memory for any number of runs, and add up across processes."""

    def __init__(self, runs: Iterable[Run] = ()) -> None:
        self._sums: defaultdict[tuple[object, ...], float] = defaultdict(float)
        for run in runs:
            self.add(run)

    def add(self, run: Run) -> None:
        sums, source, correct = self._sums, run.source, run.correct
        sums["runs", source, correct, run.cost_basis] += 1
        if cost := run.cost:
            sums["cost", source, correct] += cost
        if run.comparison:
            sums["compared", run.comparison.exact] += 1
            sums["asf",] += run.comparison.asf
        if run.partial != "unfinished":
            for fault in run.faults:
                self.add_fault(fault.kind, run.recovered(fault))

    def add_fault(self, kind: FaultKind, recovered: bool) -> None:
        self._sums["faults", kind, recovered] += 1

    def add_late(self, outcome: Outcome) -> None:
        """For an outcome whose run is no longer at hand. Otherwise add `run.with_outcome(outcome)`."""
        self._sums["late", outcome.correct] += 1

    def update(self, other: "Totals") -> None:
        for key, amount in other._sums.copy().items():
            self._sums[key] += amount

    def runs(
        self, source: Source | None = None, correct: bool | None = None, basis: str | None = None
    ) -> int:
        return int(self._sum("runs", source, correct, basis))

    def faults(self, kind: FaultKind | None = None, recovered: bool | None = None) -> int:
        return int(self._sum("faults", kind, recovered))

    def cost(self, source: Source | None = None, correct: bool | None = None) -> float:
        """Of the runs that are whole and priced."""
        return self._sum("cost", source, correct)

    def compared(self, exact: bool | None = None) -> int:
        return int(self._sum("compared", exact))

    def asf(self) -> float | None:
        return _ratio(self._sum("asf"), self.compared())

    def err(self, kind: FaultKind | None = None) -> float | None:
        return _ratio(self.faults(kind, recovered=True), self.faults(kind))

    def cpcs(self, source: Source) -> float | None:
        return self._mean_cost(source, correct=True)

    def loaded_cpcs(self, source: Source) -> float | None:
        outcomes = Counter({correct: self._priced(source, correct) for correct in _EITHER})
        late = source == "recorded" and self._sum("late", None)
        if late:
            outcomes.update({correct: int(self._sum("late", correct)) for correct in _EITHER})
        # The run of a late outcome was counted as inferred, and its cost lies there.
        mean = self._mean_cost(None if late else source)
        return None if mean is None else _ratio(mean * outcomes.total(), outcomes[True])

    def _mean_cost(self, source: Source | None, correct: bool | None = None) -> float | None:
        if not self.cost():  # no call was seen to cost anything, which is no evidence that runs are free
            return None
        return _ratio(self.cost(source, correct), self._priced(source, correct))

    def _priced(self, source: Source | None, correct: bool | None) -> int:
        return sum(self.runs(source, correct, basis) for basis in _PRICED)

    def _sum(self, *wanted: object) -> float:
        """None matches anything."""
        return sum(
            amount
            for key, amount in self._sums.items()
            if key[0] == wanted[0]
            and all(want in (None, part) for want, part in zip(wanted, key, strict=True))
        )


def _ratio(amount: float, count: float) -> float | None:
    return amount / count if count else None


class Window:
    """Totals of the recent past, in slices of time. Times are in seconds."""

    def __init__(self, length: float, slice_length: float) -> None:
        self._slice_length = slice_length
        self._max_slices = int(length / slice_length) + 1
        self._slices: dict[int, Totals] = {}

    def at(self, time: float) -> Totals:
        number = int(time // self._slice_length)
        totals = self._slices.get(number)
        if totals is None:
            totals = self._slices[number] = Totals()
            if len(self._slices) > self._max_slices * 1.1:  # in batches, because sorting is dear
                self._slices = {
                    kept: self._slices[kept] for kept in sorted(self._slices)[-self._max_slices :]
                }
        return totals

    def since(self, time: float) -> Totals:
        """From the start of the slice that holds this time."""
        totals, first = Totals(), time // self._slice_length
        for number, part in self._slices.copy().items():
            if number >= first:
                totals.update(part)
        return totals
