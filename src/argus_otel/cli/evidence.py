"""One pass over trace files and outcome files: all that `report`, `run` and `learn` know."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from sys import intern
from typing import Any

from msgspec import structs

from argus_otel.cli.joining import join_outcomes
from argus_otel.cli.otlp.files import progress_bars, read_batches
from argus_otel.cli.otlp.spans import Seen
from argus_otel.cli.outcomes import read_outcomes
from argus_otel.cli.scorecard.calls import Scores, Screening, Spending
from argus_otel.cli.scorecard.model import OutcomeRows
from argus_otel.runs.assembler import Assembler
from argus_otel.runs.run import Outcome, Run, Spend
from argus_otel.runs.spans import Call, SpanRecord
from argus_otel.settings import Settings
from argus_otel.telemetry import semconv

_COUNTED = "\0"
"""In place of the model's name, on a call that was counted when its span was read."""

_NOTICES = {
    "remote": "Pieces of runs whose root is in another service's traces, and so left out of ASF, ERR and CPCS",
    "late": "Pieces that came apart from their run, and so left out of ASF, ERR and CPCS",
    "capacity": "Runs finished early to bound memory, and so without any spans that came later",
    "outcome": "Outcomes recorded for runs that are not in these files",
}


class Evidence:
    def __init__(self, traces: Sequence[Path], outcomes: Sequence[Path], settings: Settings) -> None:
        self.runs: dict[str, Run] = {}
        self.spending, self.screening, self.scores = Spending(), Screening(), Scores()
        self.spans = self.repeated_spans = 0
        self.times: list[int] = []
        """The start of the first span and the end of the last."""
        self.notes: list[str] = []
        self.outcome_rows: OutcomeRows | None = None

        rows = list(chain.from_iterable(map(read_outcomes, outcomes)))  # a mistake here should show at once
        self._read(traces, settings)
        if outcomes and self.spans:
            self.outcome_rows = join_outcomes(self.runs, rows, settings, self.notes)

    def _read(self, traces: Sequence[Path], settings: Settings) -> None:
        late: list[Outcome] = []
        notices: Counter[str] = Counter()
        assembler = Assembler(settings.config, self._add_run, late.append, lambda why: notices.update([why]))
        seen = Seen()
        with progress_bars() as progress:
            for batch in read_batches(traces, progress, self.notes):
                for span, attributes in batch:
                    if not seen.add(span):
                        self.repeated_spans += 1
                        continue
                    if type(span.detail) is Call:
                        self._add_own_call(span, span.detail, attributes)
                    assembler.add(span)
                times = [time for span, _ in batch for time in (span.start, span.end) if time] + self.times
                self.times = [min(times), max(times)] if times else []
            progress.add_task("Evaluating runs", total=None)
            assembler.flush()
        self.spans = seen.count
        for outcome in late:
            if run := self.runs.get(outcome.run_id):
                self.runs[run.id] = run.with_outcome(outcome)
            else:
                notices["outcome"] += 1
        self.notes += [f"{_NOTICES[why]}: {count:,}." for why, count in notices.items()]

    def _add_own_call(self, span: SpanRecord, call: Call, attributes: dict[str, Any]) -> None:
        """Our calls count even where they are in no run. Only a run shows which foreign spans are repeats."""
        agent = str(attributes.get(semconv.AGENT_NAME) or "")
        self.spending.add(
            Spend(agent, call.model, call.cost, call.estimated, call.input_tokens, call.output_tokens)
        )
        self.spending.failed += span.failed
        self.screening.add(span, attributes)
        self.scores.add(span, attributes)
        call.model = _COUNTED

    def _add_run(self, run: Run) -> None:
        for call in run.calls:
            if call.model != _COUNTED:
                self.spending.add(call)
        # Every run is kept, because its outcome may come last. So it is kept small.
        self.runs[run.id] = structs.replace(run, calls=_summed(run.calls), path=tuple(map(intern, run.path)))


def _summed(calls: Sequence[Spend]) -> tuple[Spend, ...]:
    """The same cost and basis in at most three calls: reported, estimated and unpriced."""
    costs: dict[tuple[bool, bool], float] = {}
    for call in calls:
        key = (call.cost is not None, call.estimated)
        costs[key] = costs.get(key, 0) + (call.cost or 0)
    return tuple(
        Spend(None, "", cost if priced else None, estimated) for (priced, estimated), cost in costs.items()
    )
