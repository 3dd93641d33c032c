import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from argus_otel import GARVISScorer, VarianceMonitor


def score_of(vectors, **options):
    monitor = VarianceMonitor(**options)
    for vector in vectors:
        monitor.record(vector)
    return monitor.score()


def test_absent_under_ten_calls():
    assert score_of([[1.0]] * 9) is None
    assert score_of([[1.0]] * 10) == 1


@given(st.lists(st.tuples(st.floats(1, 2), st.floats(-900, -300)), min_size=10, max_size=40))
def test_it_is_one_minus_the_mean_coefficient_over_the_window(vectors):
    window = np.array(vectors[-20:])
    assert score_of(vectors, window_size=20) == pytest.approx(
        1 - np.mean(window.std(0) / abs(window.mean(0)))
    )


@given(
    st.lists(st.lists(st.one_of(st.floats(), st.integers(), st.text(), st.none()), max_size=3), max_size=30)
)
def test_any_values_give_a_share_or_nothing(vectors):
    score = score_of(vectors, window_size=5)
    assert score is None or 0 <= score <= 1


def test_zero_mean():
    assert score_of([[0.0]] * 10) == 1
    assert score_of([[-1.0], [1.0]] * 5) == 0


def test_missing_values_and_ragged_vectors():
    assert score_of([[5.0, math.nan], [5.0], [5.0, math.inf, 3], [5.0, None], []] * 4) == 1
    assert score_of([[math.nan]] * 20) is None
    assert score_of([[5.0], [5.0, 1.0], [5.0, 3.0]] * 6) == 0.75


def test_numpy_and_decimal_values():
    assert score_of([np.array([1, 1], "float32"), np.array([3, 3])] * 5) == 0.5
    assert score_of([[Decimal(1)], [Decimal(3)]] * 5) == 0.5


@pytest.mark.parametrize(
    "vector", [lambda c: [c], lambda c: [str(c)], lambda c: {"cpt": c}, lambda c: {"cptCode": float(c)}]
)
def test_codes_are_categories(vector):
    assert score_of(map(vector, [99213] * 20)) == 1
    assert score_of(map(vector, [99213, 99215] * 10)) == 0
    assert score_of(map(vector, [99213] * 199 + [99215])) > 0.9


def test_amounts_are_not_categories():
    assert score_of([{"amount": 99213}, {"amount": "$99,215.00"}, {"amount": "99214"}] * 10) > 0.99
    assert score_of([[10_001], [9_999]] * 10) > 0.99
    assert score_of([[52_000 + n % 3] for n in range(20)]) > 0.99
    assert score_of([{"platelets": 85_000 + 50 * n} for n in range(20)]) > 0.99


def test_an_outlier_leaves_nothing_behind():
    assert score_of([[1e300], *[[0.1]] * 200]) == 1


def test_erratic_key_fields_lower_the_score():
    def last(claims):
        scorer = GARVISScorer(key_fields=["amount", "line.cpt"])
        return [scorer.score_sync({"amount": amount, "line": {"cpt": cpt}}) for amount, cpt in claims][
            -1
        ].variance

    assert last([(120, "99213"), (125, "99213")] * 10) > 0.98
    assert last([(5, "99213"), (4000, "99215")] * 10) < 0.1


def test_without_key_fields_it_follows_accuracy_and_never_length():
    def last(outputs):
        scorer = GARVISScorer()
        return [scorer.score_sync(output) for output in outputs][-1].variance

    assert last("The code is E11.9." + " That is all." * n**2 for n in range(20)) == 1
    assert last(["The code is E11.9.", "The code is E11.99."] * 10) == 0
    assert last(["Hello there."] * 20) is None
