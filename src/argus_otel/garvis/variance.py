"""Variance: how steady an operation's key fields are over its last calls."""

import re
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from math import isfinite, sqrt
from numbers import Integral, Real
from typing import Any

from argus_otel.cache import Cache
from argus_otel.garvis.memory import lock, replace
from argus_otel.garvis.output import Output
from argus_otel.garvis.values import canonical

MAX_BYTES = 16_000_000
MIN_CALLS = 10

_CODE_NAME = re.compile(
    r"(?i:cpt|hcpcs|procedure|drg|icd|npi|ndc|zip|code|modifier|(?<![a-z])id)s?[\d_]*$|Ids?$"
)
_AMOUNT_NAME = re.compile(r"amount|total|charge|cost|price|paid|cents|units|count|days|tokens", re.IGNORECASE)
_VISIT_CODES = range(99_202, 99_500)  # the one block of CPT codes that is no likely quantity
_FRACTION_BITS = 96

Reading = tuple[Hashable, int | None, int | None]
"""A field, its value as a number in fixed point, and its hash as a category. 99213 may be either."""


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
            leaving = self._window[0] if len(self._window) == self.window_size else []
            self._count(readings, 1)
            self._count(leaving, -1)
            score = self.score()
            self._count(leaving, 1)
            self._count(readings, -1)
        return score

    def _count(self, readings: list[Reading], sign: int) -> None:
        self.readings += sign * len(readings)
        for field, number, category in readings:
            spread = self._fields.get(field) or self._fields.setdefault(field, _Spread())
            spread.size += sign
            if number is not None:
                spread.numbers += sign
                spread.total += sign * number
                spread.squares += sign * number * number
            if category is not None:
                spread.categories[category] += sign
                if not spread.categories[category]:
                    del spread.categories[category]
            if not spread.size:
                del self._fields[field]


class Windows:
    """A monitor for each operation."""

    def __init__(self) -> None:
        self._monitors: Cache[VarianceMonitor] = Cache(MAX_BYTES)

    def score(self, operation: int, pending: list[Reading]) -> float | None:
        with lock:
            monitor = self._monitors.get(operation)
        if monitor is None:
            return None
        return monitor.score_with(pending) if pending else monitor.score()

    def record(self, operation: int, readings: list[Reading]) -> None:
        with lock:
            monitor = self._monitors.get(operation) or VarianceMonitor()
            before = monitor.readings
            monitor.add(readings)
            if monitor.readings != before:
                replace(self._monitors, operation, monitor, 2000 + 200 * monitor.readings)


class _Spread:
    """Sums are integers, so that a huge value leaves no rounding error behind when it leaves the window."""

    __slots__ = ("categories", "numbers", "size", "squares", "total")

    def __init__(self) -> None:
        self.size = self.numbers = self.total = self.squares = 0
        self.categories: Counter[int] = Counter()

    def variation(self) -> float:
        if self.categories and self.categories.total() == self.size:
            # The same coefficient, of the yes-or-no "is this the commonest value?"
            commonest = max(self.categories.values())
            return _coefficient(self.size, commonest, commonest)
        variation = _coefficient(self.numbers, self.total, self.squares)
        if self.numbers < self.size:  # some amounts came as words, such as "unknown"
            return max(variation, _coefficient(self.size, self.numbers, self.numbers))
        return variation


def _coefficient(count: int, total: int, squares: int) -> float:
    """Standard deviation over the mean's size. At most 1, which is what any spread around zero gets."""
    level = total * total
    spread = count * squares - level
    return 0.0 if not spread else 1.0 if spread >= level else sqrt(spread / level)


def read(field: Hashable, value: Any) -> Reading | None:
    name = field if isinstance(field, str) else ""
    is_amount = _AMOUNT_NAME.search(name)
    if isinstance(value, str) and (is_amount or value.startswith("$")):
        value = canonical(value)
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return None if value is None else (field, None, _category(value))
    if isinstance(value, Integral):
        top, bottom = int(value), 1
    elif isfinite(value):
        top, bottom = float(value).as_integer_ratio()
    else:
        return None
    if _CODE_NAME.search(name):
        return field, None, _category(str(value))
    maybe_code = isinstance(value, Integral) and top in _VISIT_CODES and not is_amount
    return field, (top << _FRACTION_BITS) // bottom, _category(str(value)) if maybe_code else None


def _category(value: Any) -> int:
    return hash(repr(canonical(value)))


def key_readings(output: Output, key_fields: Sequence[str]) -> list[Reading]:
    """A key field is a dotted path in the output or in a tool's arguments, or the end of one."""
    leaves = [(f".{path}", value) for path, value in output.leaves()]
    readings = []
    for field in key_fields:
        values = [value for path, value in leaves if path.endswith(f".{field}")]
        if len(values) > 1:  # a list of amounts is steady when its total is; any other list is one category
            amounts = _AMOUNT_NAME.search(field) and all(type(value) in (int, float) for value in values)
            values = [sum(values) if amounts else sorted(repr(canonical(value)) for value in values)]
        if values and (reading := read(field, values[0])):
            readings.append(reading)
    return readings


def score_readings(scores: Mapping[str, float | None]) -> list[Reading]:
    return [(name, int(score * 2**40), None) for name, score in scores.items() if score is not None]
