import math

import pytest

from argus_otel import GARVISScore, GARVISScorer, SettingsError
from argus_otel.config import read_config


def test_composite_of_all_six():
    score = GARVISScore(
        groundedness=0.962,
        accuracy=0.948,
        reliability=0.931,
        variance=0.917,
        inference_cost=0.953,
        safety=1.0,
    )
    assert (score.composite, score.coverage, score.is_production_ready) == (0.95077, 1.0, True)


def test_composite_leaves_out_what_was_not_measured():
    score = GARVISScore(groundedness=0.8, safety=1.0)
    assert score.coverage == 0.35
    assert score.composite == pytest.approx((0.2 * 0.8 + 0.15) / 0.35)
    assert GARVISScore().composite is None


@pytest.mark.parametrize(
    ("dimensions", "verdict"),
    [
        ((1, 1, 1, 1, 1, 0), "unsafe"),
        ((None, None, None, None, None, 0), "unsafe"),
        ((1, 1, 1, 1, 1, None), "insufficient_evidence"),
        ((None, None, 1, 1, 1, 1), "insufficient_evidence"),
        ((0.49, 1, 1, 1, 1, 1), "below_target"),
        ((1, 0.49, 1, 1, 1, 1), "below_target"),
        ((0.8, 0.8, 0.8, 0.8, 0.8, 1), "below_target"),
        ((0.85,) * 6, "ready"),
        ((0.5, 1, 1, 1, 1, 1), "ready"),
        ((None, 1, None, None, None, 1), "ready"),
    ],
)
def test_verdict(dimensions, verdict):
    assert GARVISScore(*dimensions).verdict == verdict


@pytest.mark.parametrize("value", [-0.1, 1.1, math.nan])
def test_a_score_out_of_range_is_refused(value):
    with pytest.raises(ValueError, match="variance must be from 0 to 1"):
        GARVISScore(variance=value)


def test_repr_quotes_nothing():
    assert "secret" not in repr(GARVISScore(0, 0, unsupported=("secret",), failed_checks=("secret",)))


def test_own_weights_and_thresholds():
    def verdict(**options):
        return GARVISScorer(validators=[lambda _: 0.6], **options).score_sync("Done.").verdict

    assert verdict() == "below_target"
    assert verdict(target=0.7) == "ready"
    assert verdict(target=0.7, floor=0.65) == "below_target"
    assert verdict(weights={"safety": 2}) == "ready"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"groundness": 1}}, "unknown dimension 'groundness'"),
        ({"weights": {"safety": -1}}, "weight of safety"),
        ({"target": 85}, "target must be from 0 to 1"),
        ({"budget_usd": 0}, "budget_usd must be above 0"),
        ({"key_fields": "amount"}, "list of names"),
        ({"validators": bool}, "list of functions"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        GARVISScorer(**options)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("weights = {groundness = 1}", "did you mean 'groundedness'"),
        ("target = 85", "target must be from 0 to 1"),
        ('domain = "healthcare-rcm"', "did you mean 'healthcare_rcm'"),
        ('validators = ["check"]', "package.module:function"),
        ("operations.coder.budget_usd = -1", "budget_usd"),
    ],
)
def test_bad_config_names_its_cause(tmp_path, line, message):
    (tmp_path / "argus.toml").write_text(f"[scoring]\n{line}\n")
    with pytest.raises(SettingsError, match=message):
        read_config(tmp_path / "argus.toml")
