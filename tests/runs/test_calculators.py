import time
from datetime import UTC, datetime, timedelta
from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from argus_otel.metrics import ASFCalculator, CPCSCalculator, ERRTracker, ExecutionEvent, SequenceCost

names = st.sampled_from(["a", "b", "c", "lookup"])
paths = st.lists(names, max_size=9)


def textbook_asf(path, reference):
    row = [0] * (len(reference) + 1)
    for step in path:
        above, row = row, [0]
        for n, wanted in enumerate(reference):
            row.append(above[n] + 1 if step == wanted else max(above[n + 1], row[n]))
    return 2 * row[-1] / (len(path) + len(reference)) if path or reference else 1.0


@given(paths, paths)
def test_asf_and_its_missing_and_extra_steps(path, reference):
    found = ASFCalculator({"claim": reference}).compare("claim", path)
    assert found.asf == pytest.approx(textbook_asf(path, reference))
    assert sorted([*path, *found.missing]) == sorted([*reference, *found.extra])
    assert found.exact == (path == reference)


@given(paths, st.lists(st.lists(names, max_size=3), max_size=3))
def test_groups_score_as_their_best_order(path, groups):
    orders = product(*map(permutations, groups))
    best = max(textbook_asf(path, [name for group in order for name in group]) for order in orders)
    assert ASFCalculator({"claim": [groups]}).calculate("claim", path) == pytest.approx(best)


def test_long_repetitive_paths_keep_their_score():
    reference = ["read", "write"] * 2500
    path = ["think", *reference[:-1]]
    assert ASFCalculator({"claim": reference}).calculate("claim", path) == 4999 / 5000


def test_best_reference_and_batches():
    calculator = ASFCalculator({"in": [["a", "b"], ["c"]], "out": ["a", {"b", "c"}]})
    executions = [("in", ["c"]), ("out", ["a", "c", "b"]), ("out", []), ("other", ["a"])]
    assert calculator.batch_asf({"claim_type": kind, "path": path} for kind, path in executions) == 2 / 3
    assert calculator.calculate("other", ["a"]) is None
    assert calculator.batch_asf([]) is None
    with pytest.raises(TypeError, match="list of step names"):
        ASFCalculator({"in": "a,b"})


def test_err_is_of_the_window():
    tracker = ERRTracker()
    assert tracker.calculate_err() is None
    now = datetime.now(UTC)
    tracker.record(ExecutionEvent("1", "coder", now, "Timeout", True, 2))
    tracker.record(ExecutionEvent("2", "coder", datetime.now(), "Timeout", False, 3))
    tracker.record(ExecutionEvent("3", "coder", time.time(), None, True, 1))
    tracker.record(ExecutionEvent("4", "coder", now - timedelta(hours=30), "Timeout", True, 2))
    assert (tracker.calculate_err(), tracker.calculate_err(window_hours=48)) == (1 / 2, 2 / 3)
    with pytest.raises(ValueError, match="window_hours"):
        tracker.calculate_err(window_hours=10_000)


def test_each_model_has_its_own_rate():
    calculator = CPCSCalculator()
    rates = {"large": (10, 30), "small": (1, 2)}
    million = 1_000_000
    calculator.record(SequenceCost("1", {"small": (million, million)}, rates, was_correct=False))
    assert calculator.calculate_cpcs() is calculator.calculate_loaded_cpcs() is None
    calculator.record(
        SequenceCost("2", {"large": (million, 0), "small": (0, million)}, rates, was_correct=True)
    )
    calculator.record(SequenceCost("3", {"home-made": (5, 5)}, {}, was_correct=True))
    assert (calculator.calculate_cpcs(), calculator.calculate_loaded_cpcs()) == (12, 15)
    assert calculator.unpriced == 1
    assert SequenceCost("4", {"gpt-4o": (million, 0)}, {}, was_correct=True).cost == 2.5
    with pytest.raises(ValueError, match="pairs"):
        SequenceCost("5", {"small": (-1, 0)}, {}, was_correct=True)
