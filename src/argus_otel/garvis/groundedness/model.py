"""From readings to a score. The weights come from `scripts/fit_groundedness.py`."""

from bisect import bisect
from collections.abc import Sequence
from math import exp, log1p
from pathlib import Path

import msgspec
from msgspec import Struct

from argus_otel.garvis.groundedness.reading import Reading

WEIGHTS = Path(__file__).parents[1] / "data" / "groundedness.json"

_NAME_WEIGHT = 3
_PARTLY = 0.75
_WRONG = 0.45
# How far the risk is above the fitted line, and the score. Wording alone rarely goes under 0.5.
_BY_RISK = ((0.0, 0.85), (1.5, 0.7), (4.0, 0.5), (12.0, 0.2))
# The share of the whole answer that is new, and the score. Long answers never get near; short ones need it.
_BY_SHARE = ((0.0, 1.0), (0.25, 0.95), (0.45, 0.85), (0.7, 0.5), (1.0, 0.05))


class Model(Struct, frozen=True):
    weights: dict[str, float]
    line: float
    """The risk that scores 0.85."""

    def risk(self, readings: Sequence[Reading]) -> float:
        return sum([self.weights[name] * value for name, value in features(readings).items()])

    def score(self, readings: Sequence[Reading]) -> float:
        risk = self.risk(readings)
        by_risk = _curve(risk - self.line, ((-self.line, 1.0), *_BY_RISK))
        score = min(by_risk, _curve(new_share(readings), _BY_SHARE))
        if any(reading.partly for reading in readings):
            score *= _PARTLY
        wrong = sum([len(reading.wrong) for reading in readings])
        return score * _WRONG * exp((1 - min(wrong, 20)) / 4) if wrong else score


def features(readings: Sequence[Reading]) -> dict[str, float]:
    """Each is 0 for an answer that its sources support word for word."""
    return {
        "worst_statement": max(map(novelty, readings)),
        "last_statement": novelty(readings[-1]),  # models stray most as they close
        "new_names": log1p(sum([reading.new_names + reading.doubts for reading in readings])),
        "unset_fields": log1p(sum([reading.unset for reading in readings])),
        "opposed": sum([reading.opposed for reading in readings]) / len(readings),
    }


def novelty(reading: Reading) -> float:
    return (reading.new_words + reading.new_pairs / 5) / (reading.words + reading.values + 4)


def new_share(readings: Sequence[Reading]) -> float:
    new = said = 0.0
    for reading in readings:
        extra = (_NAME_WEIGHT - 1) * (reading.new_names + reading.unset)
        new += reading.new_words + reading.doubts / 2 + extra
        said += reading.words + reading.values + extra
    return new / max(said, 1)


def _curve(x: float, points: Sequence[tuple[float, float]]) -> float:
    index = min(max(bisect(points, (x,)), 1), len(points) - 1)
    (x0, y0), (x1, y1) = points[index - 1], points[index]
    return y0 + (y1 - y0) * min(max((x - x0) / (x1 - x0), 0), 1)


def load_model() -> Model:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Model)
