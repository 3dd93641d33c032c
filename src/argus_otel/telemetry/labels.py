"""Users' names as metric labels: masked, short, and few."""

import os
import threading

from argus_otel.errors import contained
from argus_otel.settings import active_settings
from argus_otel.telemetry import semconv
from argus_otel.telemetry.scrub.masking import Masker
from argus_otel.telemetry.tally import OVERFLOW

MAX_LENGTH = 100
MAX_VALUES = 200
"""Distinct values of one label. Later ones all become `_other`."""
_MAX_CACHED = 8192  # about 2 MB of hashes and finished labels

_cached: dict[int, str] = {}
_values: dict[str, set[str]] = {}
_lock = threading.RLock()
_masker: Masker | None = None


def label(name: str, value: str) -> str:
    key = hash((name, value))
    if (known := _cached.get(key)) is not None:
        return known
    made = OVERFLOW
    with contained("labels"):
        made = _admitted(name, _masked(name, value)[:MAX_LENGTH])
    if len(_cached) >= _MAX_CACHED:
        _cached.clear()
    _cached[key] = made
    return made


def start_over(masker: Masker | None) -> None:
    """Other settings may mask other things. With no masker, the active settings decide."""
    global _masker
    _masker = masker
    _cached.clear()
    _values.clear()


def _masked(name: str, value: str) -> str:
    global _masker
    masker = _masker = _masker or Masker(active_settings())
    return masker.model(value) if name == semconv.REQUEST_MODEL else masker.name(value)


def _admitted(name: str, value: str) -> str:
    with _lock:
        values = _values.setdefault(name, set())
        if len(values) < MAX_VALUES:
            values.add(value)
        return value if value in values else OVERFLOW


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)
