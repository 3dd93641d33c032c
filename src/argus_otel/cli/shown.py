"""Names from trace files, made fit to show. Another tracer may have put anything in them."""

from functools import cache, lru_cache

from argus_otel.settings import active_settings
from argus_otel.telemetry.scrub.masking import Masker

_MAX_LENGTH = 200


def masked(name: str) -> str:
    """As the scrubber would have, had the span been made under the plugin."""
    return _masker().text(name)


def shown(name: str) -> str:
    """Masked, short, and without control characters, which a terminal would obey."""
    return _remembered(name) if len(name) <= _MAX_LENGTH else _fit(name)


def _fit(name: str) -> str:
    start = masked(name)[: _MAX_LENGTH + 1]
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in start)
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 3] + "..."


_remembered = lru_cache(maxsize=8192)(_fit)  # at most about 15 MB


@cache
def _masker() -> Masker:
    return Masker(active_settings())
