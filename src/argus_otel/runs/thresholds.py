"""The `[thresholds]` table of the config file: the limits that fail `argus-otel report`."""

from msgspec import Struct


class Thresholds(Struct, frozen=True, kw_only=True):
    pass
