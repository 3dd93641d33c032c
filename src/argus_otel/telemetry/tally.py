"""Counters that cost one dictionary update, and label values that stay bounded."""

import os
import threading
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from opentelemetry.metrics import CallbackOptions, Meter, Observation

MAX_SERIES = 2000
OVERFLOW = "_other"

Labels = tuple[str | None, ...]


def as_attributes(label_names: tuple[str, ...], labels: Labels) -> dict[str, str]:
    return {name: value for name, value in zip(label_names, labels, strict=True) if value is not None}


class Tally:
    """A monotonic counter that the SDK reads at each collection.

    A call adds to about twenty series. Recording each through the SDK would cost more than all else we do.
    """

    def __init__(self, label_names: tuple[str, ...], fixed: int) -> None:
        self._label_names = label_names
        self._fixed = fixed
        self.reset()

    def reset(self) -> None:
        self._totals: dict[Labels, float] = {}
        self._lock = threading.Lock()

    def add(self, labels: Labels, amount: float = 1) -> None:
        """`labels` follow the order of the label names; None leaves one out."""
        with self._lock:
            totals = self._totals
            if labels not in totals and len(totals) >= MAX_SERIES:
                labels = (*labels[: self._fixed], *[OVERFLOW] * (len(labels) - self._fixed))
            totals[labels] = totals.get(labels, 0) + amount

    def observe(self, _options: CallbackOptions) -> Iterator[Observation]:
        for labels, total in self._totals.copy().items():
            yield Observation(total, as_attributes(self._label_names, labels))


_tallies: WeakKeyDictionary[Meter, dict[str, Tally]] = WeakKeyDictionary()


def tally(
    meter: Meter, name: str, unit: str, description: str, fixed: tuple[str, ...], free: tuple[str, ...] = ()
) -> Tally:
    """The meter's counter of that name, labelled by `fixed` (our own few values) and then `free` (users' names).

    Past MAX_SERIES, new series keep their fixed labels, so that alerts still see them.
    """
    known = _tallies.setdefault(meter, {})
    if name not in known:  # the SDK ignores the callbacks of a second registration
        known[name] = Tally(fixed + free, len(fixed))
        meter.create_observable_counter(name, [known[name].observe], unit, description)
    return known[name]


def _forget_parents_totals() -> None:
    for known in _tallies.values():
        for counter in known.values():
            counter.reset()


os.register_at_fork(after_in_child=_forget_parents_totals)
