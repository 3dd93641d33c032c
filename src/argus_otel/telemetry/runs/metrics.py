"""Finished runs to counters and gauges. `runs/names.py` says how they add up across a fleet."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

from opentelemetry.metrics import CallbackOptions, Meter, Observation

from argus_otel.cache import Cache
from argus_otel.errors import warn_once
from argus_otel.runs import names
from argus_otel.runs.engine import Notice
from argus_otel.runs.identity import parse_run_id
from argus_otel.runs.names import CORRECT, COST_BASIS, KIND, SOURCE, TENANT
from argus_otel.runs.run import Outcome, Run, Source
from argus_otel.runs.totals import SOURCES, Totals, Window
from argus_otel.telemetry.labels import label
from argus_otel.telemetry.semconv import WORKFLOW_NAME
from argus_otel.telemetry.tally import Tally, tally

_DAY = 24 * 3600
_SLICE = 15 * 60
_OUTCOME_BYTES = 250
_WORD = {True: "true", False: "false"}


class RunMetrics:
    """Its three methods are the engine's callbacks."""

    def __init__(self, meter: Meter) -> None:
        def counter(name: str, unit: str, text: str, fixed: tuple[str, ...], *free: str) -> Tally:
            return tally(meter, name, unit, text, (WORKFLOW_NAME, *fixed), free)

        result = (SOURCE, CORRECT, COST_BASIS)
        fault = (names.FAULT_KIND, names.FAULT_RECOVERED)
        self._runs = counter(names.RUNS_METRIC, "{run}", "Runs", (*result, names.PARTIAL), KIND, TENANT)
        self._cost = counter(names.COST_METRIC, "{USD}", "Cost of whole, priced runs", result, KIND, TENANT)
        self._outcomes = counter(names.OUTCOMES_METRIC, "{outcome}", "Outcomes, late ones included", result)
        self._compared = counter(
            names.COMPARED_METRIC, "{run}", "Runs with a reference", (names.EXACT,), KIND
        )
        self._points = counter(names.ASF_POINTS_METRIC, "{score}", "Sum of the runs' ASF", (), KIND)
        self._deviations = counter(
            names.DEVIATIONS_METRIC, "{step}", "Missing and extra steps", (names.DEVIATION,), names.STEP
        )
        self._faults = counter(
            names.FAULTS_METRIC, "{fault}", "Faults of finished runs", fault, names.FAULT_STEP
        )
        self._escalations = counter(names.ESCALATIONS_METRIC, "{run}", "Runs handed to a person", ())
        self._evictions = tally(meter, names.EVICTIONS_METRIC, "{run}", "Runs ended early", (names.REASON,))
        self._pieces = tally(
            meter, names.PIECES_METRIC, "{piece}", "Work left out of its run", (names.REASON,)
        )
        self._late: Cache[bool] = Cache(20_000 * _OUTCOME_BYTES)
        if meter not in _gauges:  # the SDK ignores the callbacks of a second registration
            _gauges[meter] = _Gauges(meter)
        self._gauges = _gauges[meter]

    def run(self, run: Run) -> None:
        workflow = label(WORKFLOW_NAME, run.workflow)
        kind = run.kind and label(KIND, run.kind)
        tenant = run.tenant and label(TENANT, run.tenant)
        result = (workflow, run.source, _WORD[run.correct], run.cost_basis)
        self._runs.add((*result, run.partial, kind, tenant))
        self._outcomes.add(result)
        if (cost := run.cost) is not None:
            self._cost.add((*result, kind, tenant), cost)
        if comparison := run.comparison:
            self._compared.add((workflow, _WORD[comparison.exact], kind))
            self._points.add((workflow, kind), comparison.asf)
            for deviation, steps in (("missing", comparison.missing), ("extra", comparison.extra)):
                for step in steps:
                    self._deviations.add((workflow, deviation, label(names.STEP, step)))
        for fault in run.faults if run.partial != "unfinished" else ():
            self._faults.add(
                (workflow, fault.kind, _WORD[run.recovered(fault)], label(names.STEP, fault.step))
            )
        if run.escalated:
            self._escalations.add((workflow,))
        with self._gauges.lock:
            self._gauges.now(workflow).add(run)

    def late_outcome(self, outcome: Outcome) -> None:
        if ids := parse_run_id(outcome.run_id):
            if self._late.get(ids) is outcome.correct:  # as from a webhook that is retried
                return
            self._late.keep(ids, outcome.correct, _OUTCOME_BYTES)
        workflow = label(WORKFLOW_NAME, outcome.workflow)
        self._outcomes.add((workflow, "recorded", _WORD[outcome.correct], "late"))
        with self._gauges.lock:
            self._gauges.now(workflow).add_late(outcome)

    def notice(self, notice: Notice) -> None:
        (self._evictions if notice in ("age", "capacity") else self._pieces).add((notice,))
        if notice == "remote":
            warn_once(
                "some work belongs to a run of another process, and is left out of run metrics; "
                "OTEL_ARGUS_RUNS=collector with `argus-otel serve` evaluates such runs whole"
            )


class _Gauges:
    def __init__(self, meter: Meter) -> None:
        self.reset()
        for name, unit, text, observe in (
            (names.ASF_GAUGE, "{score}", "Mean ASF", partial(self._observe, Totals.asf)),
            (names.ERR_GAUGE, "{score}", "Share of faults recovered", partial(self._observe, Totals.err)),
            (names.CPCS_GAUGE, "{USD}", "Mean cost of correct runs", partial(self._by_source, Totals.cpcs)),
            (names.LOADED_CPCS_GAUGE, "{USD}", "Loaded CPCS", partial(self._by_source, Totals.loaded_cpcs)),
        ):
            meter.create_observable_gauge(name, [observe], unit, f"{text}, in this process's last 24 hours")

    def reset(self) -> None:
        self.lock = threading.Lock()
        self._windows: dict[str, Window] = {}

    def now(self, workflow: str) -> Totals:
        if workflow not in self._windows:
            self._windows[workflow] = Window(_DAY, _SLICE)
        return self._windows[workflow].at(time.time())

    def _last_day(self) -> Iterator[tuple[str, Totals]]:
        for workflow, window in self._windows.copy().items():
            yield workflow, window.since(time.time() - _DAY)

    def _observe(self, figure: Callable[[Totals], float | None], _: CallbackOptions) -> Iterator[Observation]:
        for workflow, totals in self._last_day():
            if (value := figure(totals)) is not None:
                yield Observation(value, {WORKFLOW_NAME: workflow})

    def _by_source(
        self, figure: Callable[[Totals, Source], float | None], _: CallbackOptions
    ) -> Iterator[Observation]:
        for workflow, totals in self._last_day():
            for source in SOURCES:
                if (value := figure(totals, source)) is not None:
                    yield Observation(value, {WORKFLOW_NAME: workflow, SOURCE: source})


_gauges: WeakKeyDictionary[Meter, _Gauges] = WeakKeyDictionary()


def _forget_parents_runs() -> None:
    for gauges in _gauges.values():
        gauges.reset()


os.register_at_fork(after_in_child=_forget_parents_runs)
