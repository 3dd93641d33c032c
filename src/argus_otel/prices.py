"""What a call costs."""

from msgspec import Struct


class Rates(Struct, frozen=True, kw_only=True):
    """US dollars per million tokens. Cached tokens cost as much as input unless priced apart."""

    input: float
    output: float = 0.0
    cache_read: float | None = None
    cache_write: float | None = None
