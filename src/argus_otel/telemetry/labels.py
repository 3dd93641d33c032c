"""Users' names as metric labels: masked, short, and few."""

from argus_otel.cache import Cache
from argus_otel.errors import contained
from argus_otel.settings import active_settings
from argus_otel.telemetry import semconv
from argus_otel.telemetry.scrub.masking import Masker
from argus_otel.telemetry.tally import OVERFLOW

MAX_LENGTH = 100
MAX_VALUES = 200
"""Distinct values of one label. Later ones all become `_other`."""
_CACHE_BYTES = 2 << 20  # of hashes and finished labels
_ENTRY_BYTES = 200

_cached: Cache[str] = Cache(_CACHE_BYTES)
_values: dict[str, set[str]] = {}
_masker: Masker | None = None


def label(name: str, value: str) -> str:
    key = hash((name, value))
    made = _cached.get(key)
    if made is None:
        made = OVERFLOW
        with contained("labels"):
            made = _admitted(name, _masked(name, value)[:MAX_LENGTH])
        _cached.keep(key, made, _ENTRY_BYTES + len(made))
    return made


def start_over(masker: Masker | None) -> None:
    """Other settings may mask other things. With no masker, the active settings decide."""
    global _masker, _cached
    _masker, _cached = masker, Cache(_CACHE_BYTES)
    _values.clear()


def _masked(name: str, value: str) -> str:
    global _masker
    masker = _masker = _masker or Masker(active_settings())
    return masker.model(value) if name == semconv.REQUEST_MODEL else masker.name(value)


def _admitted(name: str, value: str) -> str:
    """With no lock: threads that race for the last place each get one."""
    values = _values.setdefault(name, set())
    if len(values) < MAX_VALUES:
        values.add(value)
    return value if value in values else OVERFLOW
