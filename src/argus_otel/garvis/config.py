"""The `[scoring]` table of the config file."""

from msgspec import Struct


class ScoringConfig(Struct, frozen=True, kw_only=True):
    domain: str = "healthcare_rcm"
    evaluation_events: bool = False
