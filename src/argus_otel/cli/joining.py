"""Outcome rows, joined to their runs by run id or by the keyed hash of a case id."""

from collections import defaultdict
from collections.abc import Iterable
from unicodedata import normalize

from msgspec import structs

from argus_otel.cli.errors import BadInput
from argus_otel.cli.outcomes import Row, is_later
from argus_otel.cli.scorecard.model import OutcomeRows
from argus_otel.runs.identity import case_hash, key_fingerprint
from argus_otel.runs.run import Outcome, Run
from argus_otel.settings import Settings

_SET_THE_KEY = "Set OTEL_ARGUS_PHI_KEY or OTEL_ARGUS_PHI_KEY_FILE to the key that the app used"


def join_outcomes(
    runs: dict[str, Run], rows: Iterable[Row], settings: Settings, notes: list[str]
) -> OutcomeRows:
    """Give the runs their outcomes. A row replaces what the app recorded, since it was made afterwards."""
    counts = OutcomeRows()
    cases: dict[str, list[Run]] | None = None
    latest: dict[str, Row] = {}
    for row in rows:
        counts.rows += 1
        if row.correct is None:
            counts.undecided += 1
            continue
        if row.run_id or not row.case_id:
            matches = [runs[row.run_id]] if row.run_id in runs else []
        else:
            cases = _by_case(runs, row, settings, notes) if cases is None else cases
            # A file and the app may write one accented letter in two ways.
            spellings = {row.case_id, normalize("NFC", row.case_id), normalize("NFD", row.case_id)}
            of_case = [run for case_id in spellings for run in cases.get(case_hash(settings, case_id), ())]
            matches = [run for run in of_case if row.workflow in ("", run.workflow)]
        counts.unmatched += not matches
        for run in matches:
            if run.id not in latest or is_later(row, latest[run.id]):
                latest[run.id] = row
    for run_id, row in latest.items():
        runs[run_id] = structs.replace(runs[run_id], outcome=Outcome(bool(row.correct)))
    counts.runs_matched = len(latest)
    notes.append(
        f"Outcome rows: {counts.rows:,} read, {counts.undecided:,} undecided, {counts.unmatched:,} matching no run. "
        f"Runs given an outcome: {counts.runs_matched:,}."
    )
    return counts


def _by_case(runs: dict[str, Run], row: Row, settings: Settings, notes: list[str]) -> dict[str, list[Run]]:
    cases: defaultdict[str, list[Run]] = defaultdict(list)
    ours, under_other_keys = key_fingerprint(settings), 0
    for run in runs.values():
        if run.case_hash and run.key_fingerprint in (ours, None):
            cases[run.case_hash].append(run)
        elif run.case_hash:
            under_other_keys += 1
    problem = f"{row.path}, line {row.line}: case ids cannot be joined, because"
    if not (cases or under_other_keys):
        raise BadInput(
            f"{problem} no run has a case hash. The app must pass case_id to workflow() and run with "
            "OTEL_ARGUS_PHI_KEY set. Or join on a run_id column."
        )
    if not settings.has_own_key:
        raise BadInput(f"{problem} spans hold only their keyed hash and no key is set. {_SET_THE_KEY}.")
    if not cases:
        raise BadInput(f"{problem} the traces were hashed with a different key. {_SET_THE_KEY}.")
    if under_other_keys:
        notes.append(f"Runs hashed with a different key, which no case id can match: {under_other_keys:,}.")
    return cases
