"""Histograms that cost one append. The SDK's own histogram gets the values in bulk."""

import math
import os
import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from opentelemetry.metrics import CallbackOptions, Histogram, Meter, Observation
from opentelemetry.trace import SpanContext

from argus_otel.errors import contained
from argus_otel.telemetry import background
from argus_otel.telemetry.contexts import context_of
from argus_otel.telemetry.sdk_internals import record_many
from argus_otel.telemetry.tally import Labels, as_attributes

_MAX_PENDING = 4096


class Distribution:
    """Values are handed over once a second, and before every collection."""

    def __init__(self, histogram: Histogram, label_names: tuple[str, ...]) -> None:
        self._histogram = histogram
        self._label_names = label_names
        self.reset()
        background.every_second(self.flush)

    def reset(self) -> None:
        self._pending: deque[tuple[Labels, float, SpanContext | None]] = deque()
        self._lock = threading.RLock()

    def add(self, labels: Labels, value: float, span_context: SpanContext | None = None) -> None:
        """`labels` follow the order of the label names; None leaves one out. The span is for an exemplar."""
        if 0 <= value < math.inf:  # the SDK refuses the rest too
            self._pending.append((labels, value, span_context))
            if len(self._pending) > _MAX_PENDING and not background.in_finalizer():
                self.flush()

    def flush(self) -> None:
        with self._lock:  # a collection must wait for values that are on their way
            series: defaultdict[Labels, list[tuple[float, SpanContext | None]]] = defaultdict(list)
            for _ in range(len(self._pending)):
                labels, value, span_context = self._pending.popleft()
                series[labels].append((value, span_context))
            for labels, entries in series.items():
                attributes = as_attributes(self._label_names, labels)
                values = [value for value, _ in entries]
                # The largest goes the ordinary way, so that it can become an exemplar.
                largest = values.index(max(values))
                self._histogram.record(values.pop(largest), attributes, context_of(entries[largest][1]))
                if values:
                    record_many(self._histogram, values, attributes)


_distributions: WeakKeyDictionary[Meter, dict[str, Distribution]] = WeakKeyDictionary()


def distribution(
    meter: Meter,
    name: str,
    unit: str,
    description: str,
    boundaries: Sequence[float],
    label_names: tuple[str, ...],
) -> Distribution:
    """The meter's histogram of that name. The SDK bounds its series."""
    if meter not in _distributions:
        # Callbacks are the only notice of a collection. This gauge has no points, so it is never exported.
        meter.create_observable_gauge("argus.pending", [_before_collection])
    known = _distributions.setdefault(meter, {})
    if name not in known:
        histogram = meter.create_histogram(
            name, unit, description, explicit_bucket_boundaries_advisory=boundaries
        )
        known[name] = Distribution(histogram, label_names)
    return known[name]


def flush_all() -> None:
    for one in _all():
        one.flush()


def _all() -> list[Distribution]:
    return [one for known in list(_distributions.values()) for one in list(known.values())]


def _before_collection(_options: CallbackOptions) -> list[Observation]:
    with contained("metrics"):
        flush_all()
    return []


def _forget_parents_values() -> None:
    for one in _all():
        one.reset()


os.register_at_fork(after_in_child=_forget_parents_values)
