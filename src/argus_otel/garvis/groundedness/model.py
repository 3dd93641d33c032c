"""From readings to a score. The weights come from `scripts/fit_groundedness.py`."""

from bisect import bisect
from collections.abc import Sequence
from math import exp, expm1, log1p
from operator import mul
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from argus_otel.garvis.groundedness.reading import Reading

WEIGHTS = Path(__file__).parents[1] / "data" / "groundedness.json"

_SHARPNESS = 4
_NAME_WEIGHT = 3
_PARTLY = 0.75
_WRONG = 0.45
# How far the risk is above the fitted line, and the score. Wording alone rarely goes under 0.5.
_BY_RISK = ((0.0, 0.85), (1.5, 0.7), (4.0, 0.5), (12.0, 0.2))
# The share of the whole answer that is new, and the score. Long answers never get near; short ones need it.
_BY_SHARE = ((0.0, 1.0), (0.25, 0.95), (0.45, 0.85), (0.7, 0.5), (1.0, 0.05))


class Straying(NamedTuple):
    """How one statement leaves its sources. Each is 0 for one that they support word for word."""

    new_words: float
    new_name: float
    """Whether it has any: one name may be several words."""
    new_ending: float
    """What a model adds, it mostly appends."""


class Features(NamedTuple):
    """The same for a whole answer."""

    straying: float
    """A soft maximum over the statements: one invention counts for more than many loose paraphrases."""
    last_statement: float
    """Its share of new words. Models stray most as they close."""
    new_names: float
    unset_fields: float
    opposed: float


class Model(Struct, frozen=True):
    statement_weights: Straying
    weights: Features
    line: float
    """The risk that scores 0.85."""

    def score(self, readings: Sequence[Reading]) -> float:
        risk: float = sum(map(mul, self.weights, features(readings, self.statement_weights)))
        score = 1 - 0.15 * risk / self.line if risk < self.line else _curve(risk - self.line, _BY_RISK)
        new = said = 0.0
        wrong, partly = 0, False
        for reading in readings:
            extra = (_NAME_WEIGHT - 1) * (reading.new_names + reading.unset)
            new += reading.new_words + reading.doubts / 2 + extra
            said += reading.words + reading.values + extra
            wrong += len(reading.wrong)
            partly |= reading.partly
        if new:
            score = min(score, _curve(new / said, _BY_SHARE))
        if partly:
            score *= _PARTLY
        return score * _WRONG * exp((1 - min(wrong, 20)) / 4) if wrong else score


def features(readings: Sequence[Reading], statement_weights: Straying) -> Features:
    strayed = last = opposed = 0.0
    names = unset = 0
    for reading in readings:
        share = 0.0
        if reading.new_words:
            signs = straying(reading)
            strayed += expm1(_SHARPNESS * sum(map(mul, statement_weights, signs)))
            share = signs[0]
        # A closing caveat does not make up for the statement before it.
        last = max(last, share) if reading.statement.is_caveat else share
        names += reading.new_names + reading.doubts
        unset += reading.unset
        opposed += reading.opposed
    return Features(
        log1p(strayed) / _SHARPNESS, last, log1p(names), log1p(unset), opposed / (len(readings) + 1)
    )


def straying(reading: Reading) -> tuple[float, float, float]:
    """The fields of `Straying`."""
    size = reading.words + reading.values + 4
    return reading.new_words / size, min(reading.new_names, 1), log1p(reading.new_ending)


def _curve(x: float, points: Sequence[tuple[float, float]]) -> float:
    index = min(max(bisect(points, (x,)), 1), len(points) - 1)
    (x0, y0), (x1, y1) = points[index - 1], points[index]
    return y0 + (y1 - y0) * min(max((x - x0) / (x1 - x0), 0), 1)


def load_model() -> Model:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Model)
