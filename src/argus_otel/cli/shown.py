"""Names from trace files, made fit to show. Another tracer may have put anything in them."""

from functools import lru_cache

from argus_otel.phi.detector import find_phi
from argus_otel.phi.finding import mask

_MAX_LENGTH = 200


def masked(name: str) -> str:
    return mask(name, find_phi(name))


def shown(name: str) -> str:
    """Masked, short, and without control characters, which a terminal would obey."""
    # The margin keeps an identifier whole for the detector when it lies across the cut.
    return _shown(name[: 2 * _MAX_LENGTH])


@lru_cache(maxsize=8192)  # at most about 20 MB
def _shown(name: str) -> str:
    text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in masked(name))
    return text if len(text) <= _MAX_LENGTH else text[: _MAX_LENGTH - 3] + "..."
