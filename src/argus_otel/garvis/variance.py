"""Variance: how steady an operation's key fields are over its last calls."""

import re
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from math import isfinite, sqrt
from numbers import Integral, Real
from typing import Any

from argus_otel.garvis.memory import lock
from argus_otel.garvis.output import Output
from argus_otel.garvis.values import canonical

MIN_CALLS = 10

_CODE_NAME = re.compile(
    r"(?:(?<![a-z])(?:cpt|hcpcs|drg|icd|npi|ndc|zip|pos|id)|code|modifier)s?[\d_]*$", re.I
)
_CPT_CODES = range(10_000, 100_000)
_FRACTION_BITS = 96

Reading = tuple[Hashable, bool, int]
"""A field, whether its value is a category, and the category's hash or the number in fixed point."""


class VarianceMonitor:
    """1 - the mean coefficient of variation of each field, over the last `window_size` vectors."""

    def __init__(self, window_size: int = 200) -> None:
        if window_size < 2:
            raise ValueError(f"window_size must be at least 2, not {window_size!r}")
        self.window_size = window_size
        self.readings = 0
        """How many values the window holds."""
        self._window: deque[list[Reading]] = deque()
        self._fields: dict[Hashable, _Spread] = {}

    def record(self, vector: Iterable[Any] | Mapping[str, Any]) -> None:
        """Values by position or by name. None, NaN and infinity are missing values."""
        if isinstance(vector, str | Real):
            vector = [vector]
        pairs = vector.items() if isinstance(vector, Mapping) else enumerate(vector)
        self.add([reading for field, value in pairs if (reading := read(field, value))])

    def add(self, readings: list[Reading]) -> None:
        if not readings:
            return
        with lock:
            self._window.append(readings)
            self._count(readings, 1)
            if len(self._window) > self.window_size:
                self._count(self._window.popleft(), -1)

    def score(self) -> float | None:
        """None until some field has 10 values, or a smaller window is full."""
        enough = min(MIN_CALLS, self.window_size)
        with lock:
            variations = [spread.variation() for spread in self._fields.values() if spread.size >= enough]
        return 1 - sum(variations) / len(variations) if variations else None

    def score_with(self, readings: list[Reading]) -> float | None:
        """The score that adding these would give. The window stays as it is."""
        with lock:
            leaving = self._window[0] if readings and len(self._window) == self.window_size else []
            self._count(readings, 1)
            self._count(leaving, -1)
            score = self.score()
            self._count(leaving, 1)
            self._count(readings, -1)
        return score

    def _count(self, readings: list[Reading], sign: int) -> None:
        self.readings += sign * len(readings)
        for field, is_category, value in readings:
            spread = self._fields.get(field) or self._fields.setdefault(field, _Spread())
            spread.size += sign
            if is_category:
                spread.categories[value] += sign
                if not spread.categories[value]:
                    del spread.categories[value]
            else:
                spread.numbers += sign
                spread.total += sign * value
                spread.squares += sign * value * value
            if not spread.size:
                del self._fields[field]


class _Spread:
    """Sums are integers, so that a huge value leaves no rounding error behind when it leaves the window."""

    __slots__ = ("categories", "numbers", "size", "squares", "total")

    def __init__(self) -> None:
        self.size = self.numbers = self.total = self.squares = 0
        self.categories: Counter[int] = Counter()

    def variation(self) -> float:
        """At most 1, which is also what any spread around a mean of zero gets."""
        spread, level = self.numbers * self.squares - self.total**2, self.total**2
        of_numbers = 0.0 if not spread else 1.0 if spread >= level else sqrt(spread / level)
        if not self.categories:
            return of_numbers
        # The same coefficient, of the yes-or-no "is this the commonest value?". Numbers count as one value.
        commonest = max(self.numbers, *self.categories.values())
        return max(of_numbers, min(1.0, sqrt((self.size - commonest) / commonest)))


def read(field: Hashable, value: Any) -> Reading | None:
    if value is None:
        return None
    if isinstance(value, str) and isinstance(field, str) and not value.isdigit():
        value = canonical(value)  # an amount may come as "$1,200.50"
    if isinstance(value, bool) or not isinstance(value, float | Real | Decimal):
        return field, True, hash(repr(canonical(value)))
    if not isinstance(value, Integral) and not isfinite(value):
        return None
    if _is_code(field, value):
        return field, True, hash(repr(canonical(str(value))))
    top, bottom = (int(value), 1) if isinstance(value, Integral) else float(value).as_integer_ratio()
    return field, False, (top << _FRACTION_BITS) // bottom


def _is_code(field: Hashable, number: Any) -> bool:
    if isinstance(field, str):
        return bool(_CODE_NAME.search(field))
    return isinstance(number, Integral) and int(number) in _CPT_CODES


def key_readings(output: Output, key_fields: Sequence[str]) -> list[Reading]:
    """A key field is a dotted path in the output or in a tool's arguments, or the end of one."""
    leaves = [(f".{path}", value) for path, value in output.leaves()]
    readings = []
    for field in key_fields:
        values = [value for path, value in leaves if path.endswith(f".{field}")]
        if len(values) > 1:  # a list of amounts is steady when its total is; any other list is one category
            amounts = not _CODE_NAME.search(field) and all(type(value) in (int, float) for value in values)
            values = [sum(values) if amounts else sorted(repr(canonical(value)) for value in values)]
        if values and (reading := read(field, values[0])):
            readings.append(reading)
    return readings


def score_readings(scores: Mapping[str, float | None]) -> list[Reading]:
    return [(name, False, int(score * 2**40)) for name, score in scores.items() if score is not None]
