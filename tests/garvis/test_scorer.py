import asyncio
import json
import multiprocessing
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from argus_otel import GARVISScorer

NOTE = "Assessment: type 2 diabetes, well controlled on metformin, without complications."


def score(output, **known):
    return GARVISScorer().score_sync(output, **known)


@pytest.mark.parametrize("form", ["{}", "The ICD-10 code is {}.", '{{"icd10": "{}"}}'])
def test_the_right_code_is_ready_and_another_disease_is_not(form):
    assert score(form.format("E11.9"), sources=[NOTE]).verdict == "ready"
    wrong = score(form.format("J45.909"), sources=[NOTE])
    assert (wrong.accuracy, wrong.verdict) == (1, "below_target")


def test_a_code_that_does_not_exist():
    result = asyncio.run(GARVISScorer().score("Codes: E11.9 and E11.99.", domain="healthcare_rcm"))
    assert (result.accuracy, result.accuracy_basis) == (0.5, "built_in")
    assert "E11.99" in result.failed_checks[0]
    assert score("Codes: E11.9 and E11.99.", domain="general").accuracy is None


def test_reporting_a_bad_code_is_no_fault():
    result = score("E11.99 is not a valid code; use E11.9.", sources=["The claim lists E11.99."])
    assert result.accuracy == 1


@pytest.mark.parametrize(
    ("output", "accuracy"),
    [
        ("NPI: 1234567893", 1),
        ({"billingNpi": 1234567890}, 0),
        ("NPI number is 123456789", 0),
        ("Ref 1234567890", None),
    ],
)
def test_npi_check_digits(output, accuracy):
    assert score(output).accuracy == accuracy


@pytest.mark.parametrize(
    ("output", "expected", "accuracy"),
    [
        ("e11.9", "E11.9", 1),
        ("The code is E11.9.", "E11.9", 1),
        ("The code is E11.65.", "E11.9", 0),
        ("It is E11.9, or E11.65, or J45.909.", "E11.9", 1 / 3),
        ("The total is $1,200.00.", 1200, 1),
        ("The total is $12.00.", 1200, 0),
        ("The total is -12.", 12, 0),
        ("The claim was denied.", "deny", 1),
        ("The claim was not denied.", "denied", 0),
        ("This is urgent.", "urgent", 1),
        ("This is not urgent.", "urgent", 0),
        ("No, it is not.", False, 1),
        ("Yes, it is.", False, 0),
        ("A+", "A-", 0),
        ({"dose": "1.5 mg"}, {"dose": "15 mg"}, 0),
        ({"code": "E119", "units": "2", "why": "-"}, {"code": "E11.9", "units": 2}, 1),
        ('```json\n{"code": "I10", "units": 2}\n```', {"code": "E11.9", "units": 2}, 0.5),
        ({}, {"modifier": None, "units": 2}, 0.5),
        (["I10", "E11.9"], ["E11.9", "I10"], 1),
        (["I10", "E11.9"], ["E11.9"], 0.5),
        ([{"a": 1, "b": 2}, {"a": 2, "b": 1}], [{"a": 2, "b": 2}, {"a": 1, "b": 1}], 0.5),
        ({"code": "E11.9"}, "E11.9", 1),
        ("", "E11.9", 0),
    ],
)
def test_expected_values_are_compared_by_value(output, expected, accuracy):
    result = score(output, expected=expected)
    assert (result.accuracy, result.accuracy_basis) == (accuracy, "expected")


def test_a_failure_does_not_give_the_expected_value_away():
    assert score({"code": "I10"}, expected={"code": "E11.9"}).failed_checks == ("code is not as expected",)


def test_validators():
    def has_units(claim):
        if claim["units"] < 1:
            raise ValueError("units must be positive")
        return True

    scorer = GARVISScorer(validators=[has_units, lambda _: 0.5, lambda _: None])
    assert scorer.score_sync('{"units": 1}').accuracy == 0.75
    failed = scorer.score_sync({"units": 0})
    assert (failed.accuracy, failed.accuracy_basis) == (0.25, "validators")
    assert "units must be positive" in failed.failed_checks[0]


def test_an_async_validator_is_refused():
    async def check(_):
        return False

    with pytest.raises(TypeError, match="check is async"):
        GARVISScorer(validators=[check]).score_sync("Done.")


def test_structured_outputs_are_scored_as_their_json():
    @dataclass
    class Plain:
        code: str

    class Model(BaseModel):
        code: str

    assert score(Plain("E11.99")) == score(Model(code="E11.99")) == score({"code": "E11.99"})


def reliability(*outputs):
    scorer = GARVISScorer()
    return [scorer.score_sync(output, sources=[NOTE]).reliability for output in outputs]


@pytest.mark.parametrize(
    "outputs",
    [
        ("The claim was approved for $1,200.", "We approve it; the payment is 1200.00 dollars."),
        ("The request was denied.", "It wasn't approved, I am sorry."),
        ("Code E11.9 applies, for 2 visits.", "1. Use E11.9.\n2. Submit it."),
        ("Due on 2025-03-04.", "It is due on March 4, 2025."),
        ("The claim is denied as a duplicate.", "No, the claim is denied, since it was sent 2 times."),
        ({"decision": "deny", "reason": "no auth"}, '{"reason": "missing approval", "decision": "Denied"}'),
        ({"codes": ["I10", "E11.9"], "confidence": 0.9}, {"codes": ["E11.9", "I10"], "confidence": 0.85}),
        ("Rest and drink water.", "Rest and drink water."),
    ],
)
def test_rewording_is_not_unreliable(outputs):
    assert reliability(*outputs) == [None, 1]


@pytest.mark.parametrize(
    "outputs",
    [
        (
            "The claim for $1,200 under E11.9 was approved.",
            "The claim for $1,200 under E11.9 was not approved.",
        ),
        ("Yes, it applies.", "No, it does not apply."),
        ("Pay $1,200.", "Pay $900."),
        ("Bill 99213 for this visit.", "Bill 99215 for this visit."),
        ("urgent", "routine"),
        ("Decision: escalate\nUnits: 2", "Decision: submit\nUnits: 2"),
        ({"decision": "approve", "a": 1, "b": 2, "c": 3}, {"decision": "deny", "a": 1, "b": 2, "c": 3}),
        ({"codes": ["E11.9"]}, {"codes": []}),
        ({"denial_probability": 0.1}, {"denial_probability": 0.9}),
    ],
)
def test_flipped_decisions_are_unreliable(outputs):
    assert reliability(*outputs)[1] <= 0.5


def test_prose_without_decisions_has_no_reliability():
    assert reliability("Rest and drink water.", "Take it easy and stay hydrated.") == [None, None]


def test_only_the_same_input_or_case_is_compared():
    scorer = GARVISScorer()
    scorer.score_sync("approved", sources=["Claim one."], case_id="a")
    assert scorer.score_sync("denied", sources=["Claim two."], case_id="b").reliability is None
    assert scorer.score_sync("denied", sources=["Claim one."], operation="other").reliability is None
    assert scorer.score_sync("denied", sources=["Claim one, resent."], case_id="a").reliability == 0
    assert [scorer.score_sync(word).reliability for word in ("approved", "denied")] == [None, None]


@pytest.mark.parametrize("unit", ["cost", "tokens"])
def test_a_tenfold_cost_is_still_visible_a_thousand_calls_later(unit):
    scorer = GARVISScorer()
    learning = [scorer.score_sync("OK", **{unit: 1 + n % 10}).inference_cost for n in range(200)]
    assert set(learning) == {None}
    assert scorer.score_sync("OK", **{unit: 9}).inference_cost == 1
    assert {scorer.score_sync("OK", **{unit: 90}).inference_cost for _ in range(1000)} == {0.1}


def test_own_budget():
    scorer = GARVISScorer(budget_usd=0.01, budget_tokens=100)
    assert scorer.score_sync("OK", cost=0.04, tokens=50).inference_cost == 0.25
    assert scorer.score_sync("OK", tokens=200).inference_cost == 0.5
    assert scorer.score_sync("OK", cost=0).inference_cost == 1
    assert scorer.score_sync("OK").inference_cost is None


def test_an_identifier_is_unsafe():
    assert score("Use E11.9.", sources=[NOTE]).safety == 1
    assert score("Use E11.9 for MRN: 998877.", sources=[NOTE]).verdict == "unsafe"


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "score", "note"]), inner)
    ),
    max_leaves=6,
)


@given(_JSON, _JSON)
def test_any_value_can_be_scored_and_agrees_with_itself(output, other):
    scorer = GARVISScorer(key_fields=["a"])
    scorer.score_sync(output, sources=[NOTE, other], expected=other)
    assert scorer.score_sync(output, sources=[NOTE, other]).reliability == 1


@pytest.mark.parametrize(
    "text", ["[" * 50_000 + "]" * 50_000, "9" * 100_000, "x\ud800 1", json.dumps([10**400])], ids=range(4)
)
def test_odd_text_is_scored(text):
    assert GARVISScorer(key_fields=["a"]).score_sync(text, expected="done").accuracy == 0


def test_ever_new_operations_neither_grow_memory_nor_push_out_a_busy_one(monkeypatch):
    monkeypatch.setattr("argus_otel.garvis.variance.MAX_BYTES", 100_000)
    monkeypatch.setattr("argus_otel.garvis.inference_cost.MAX_BYTES", 100_000)
    monkeypatch.setattr("argus_otel.garvis.reliability.MAX_BYTES", 100_000)
    scorer = GARVISScorer()

    def flood(numbers):
        for n in numbers:
            scorer.score_sync("OK", expected="OK", operation=f"new {n}", case_id=str(n), cost=1)
            if n % 4 == 0:
                scorer.score_sync("OK", operation="busy", cost=1)

    flood(range(10))
    tracemalloc.start()
    flood(range(10, 2000))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 500_000
    assert scorer.score_sync("OK", operation="busy", cost=10).inference_cost == 0.1


def test_many_threads_share_one_scorer():
    scorer = GARVISScorer(key_fields=["amount"])

    def work(_):
        return [scorer.score_sync({"amount": 5}, sources=["It is 5."], cost=1) for _ in range(60)][-1]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    last = work(0)
    assert (last.reliability, last.variance, last.inference_cost) == (1, 1, 1)


def test_scoring_imports_no_telemetry_and_nothing_heavy():
    code = (
        "import sys; from argus_otel.garvis.scorer import GARVISScorer; GARVISScorer();"
        "print([name for name in ('opentelemetry', 'jsonschema_rs', 'numpy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_output_that_is_no_data_is_refused():
    with pytest.raises(TypeError, match="cannot score a generator"):
        score(word for word in "ab")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_amid_scoring_can_score():
    scorer = GARVISScorer()
    with ThreadPoolExecutor(2) as pool:
        pool.map(scorer.score_sync, ["Pay $5."] * 500)
        child = multiprocessing.get_context("fork").Process(
            target=scorer.score_sync, args=["Pay $5."], daemon=True
        )
        scorer.score_sync("Pay $5.")  # so that nothing is still being imported
        child.start()
    child.join(10)
    assert child.exitcode == 0
