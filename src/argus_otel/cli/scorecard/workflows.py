"""The runs of one workflow, as its part of the scorecard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest

from rapidfuzz.distance import LCSseq

from argus_otel.cli.scorecard.model import BadRun, Outcomes, Recovery, Step, Unrecovered, Workflow, WrongTurn
from argus_otel.cli.shown import shown
from argus_otel.runs.run import FaultKind, Run, Source
from argus_otel.runs.totals import SOURCES, Totals

_FAULT_KINDS: tuple[FaultKind, ...] = ("model", "tool", "guard")
_MAX_LISTED = 10
_MAX_BAD_RUNS = 200
_MAX_STEPS = 200

_ALL_PARTIAL = (
    "Every run is partial: some of its spans are missing. Give the traces of all its services, unsampled."
)
_NO_REFERENCE = (
    "No reference path. Set `references` under [workflows.NAME] in the config, "
    "or let `argus-otel learn` find them."
)
_NO_FAULT = "No fault occurred, so there was none to recover from. Make a tool or model fail to test it."
_NO_OUTCOME = "No outcome was recorded. Call record_outcome(), or give a file to `report --outcomes`."
_NO_COST = (
    "No whole run has a price for each of its model calls. Add the models under [prices] in the config."
)


def summarize_workflow(name: str, runs: Sequence[Run]) -> Workflow:
    totals = Totals(runs)
    partial = totals.runs(basis="partial")
    bad = [run for run in runs if _problems(run)]
    unmeasured = {}
    if totals.asf() is None:
        unmeasured["asf"] = _ALL_PARTIAL if partial == len(runs) else _NO_REFERENCE
    if totals.err() is None:
        unmeasured["err"] = _ALL_PARTIAL if any(run.faults for run in runs) else _NO_FAULT
    if not totals.runs("recorded"):
        unmeasured["success_rate"] = _NO_OUTCOME
    return Workflow(
        name=name,
        runs=len(runs),
        partial_runs=partial,
        escalated_runs=sum(run.escalated for run in runs),
        asf=totals.asf(),
        asf_runs=totals.compared(),
        exact_runs=totals.compared(exact=True),
        err=totals.err(),
        faults=totals.faults(),
        recovered=totals.faults(recovered=True),
        recovery={
            kind: Recovery(totals.faults(kind), totals.faults(kind, recovered=True), totals.err(kind))
            for kind in _FAULT_KINDS
            if totals.faults(kind)
        },
        outcomes={source: _outcomes(totals, source, runs) for source in SOURCES if totals.runs(source)},
        wrong_turns=_wrong_turns(runs),
        unrecovered=_unrecovered(runs),
        bad_run_count=len(bad),
        bad_runs=[_bad_run(run) for run in nsmallest(_MAX_BAD_RUNS, bad, key=_worst_first)],
        unmeasured=unmeasured,
    )


def _outcomes(totals: Totals, source: Source, runs: Sequence[Run]) -> Outcomes:
    count, correct, cost = totals.runs(source), totals.runs(source, correct=True), totals.cost(source)
    figures = {"cpcs": totals.cpcs(source), "loaded_cpcs": totals.loaded_cpcs(source)}
    if totals.runs(source, basis="partial") == count:
        why = _ALL_PARTIAL
    elif cost:
        why = "No priced run was correct." if source == "recorded" else "No priced run completed."
    else:
        why = _NO_COST
    unmeasured = {name: why for name, value in figures.items() if value is None}
    if source == "inferred":
        unmeasured["success_rate"] = _NO_OUTCOME
    priced = (run for run in runs if run.source == source and run.cost_basis == "estimated")
    estimated = sum(call.cost or 0 for run in priced for call in run.calls if call.estimated)
    return Outcomes(
        runs=count,
        correct=correct,
        success_rate=correct / count if source == "recorded" else None,
        unpriced_runs=totals.runs(source, basis="unpriced"),
        estimated_share=estimated / cost if cost else None,
        unmeasured=unmeasured,
        **figures,
    )


def _wrong_turns(runs: Sequence[Run]) -> list[WrongTurn]:
    missing: Counter[str] = Counter()
    extra: Counter[str] = Counter()
    for run in runs:
        if run.comparison and not run.comparison.exact:
            missing.update({shown(step) for step in run.comparison.missing})
            extra.update({shown(step) for step in run.comparison.extra})
    turns = [WrongTurn(step, "missing", count) for step, count in missing.items()]
    turns += [WrongTurn(step, "extra", count) for step, count in extra.items()]
    return nsmallest(_MAX_LISTED, turns, key=lambda turn: (-turn.runs, turn.step))


def _unrecovered(runs: Sequence[Run]) -> list[Unrecovered]:
    counts = Counter(
        (shown(fault.step), fault.kind)
        for run in runs
        if run.partial != "unfinished"
        for fault in run.faults
        if not run.recovered(fault)
    )
    faults = [Unrecovered(step, kind, count) for (step, kind), count in counts.items()]
    return nsmallest(_MAX_LISTED, faults, key=lambda fault: (-fault.faults, fault.step, fault.kind))


def _problems(run: Run) -> list[str]:
    problems = {
        "recorded as incorrect": run.outcome and not run.outcome.correct,
        "ended in an error": run.failed,
        "never ended": run.partial == "unfinished",
        "escalated": run.escalated,
        "unrecovered fault": not all(map(run.recovered, run.faults)),
        "off its reference": run.comparison and not run.comparison.exact,
    }
    return [problem for problem, present in problems.items() if present]


def _worst_first(run: Run) -> tuple[bool, float, str]:
    return run.correct, 1 if run.asf is None else run.asf, run.id


def _bad_run(run: Run) -> BadRun:
    steps = list(_aligned(run.path, run.comparison.reference if run.comparison else run.path))
    return BadRun(
        run_id=run.id,
        trace_id=run.trace_id,
        kind=run.kind and shown(run.kind),
        problems=_problems(run),
        asf=run.asf,
        cost_usd=run.cost if run.calls else None,
        steps=steps[:_MAX_STEPS],
        more_steps=len(steps[_MAX_STEPS:]),
    )


def _aligned(path: Sequence[str], reference: Sequence[str]) -> Iterator[Step]:
    for tag, start, end, path_start, path_end in LCSseq.opcodes(reference, path).as_list():
        if tag == "delete":
            yield from (Step(shown(name), "missing") for name in reference[start:end])
        else:
            yield from (
                Step(shown(name), "extra" if tag == "insert" else "on_path")
                for name in path[path_start:path_end]
            )
