"""The `[thresholds]` table of the config file: the limits that fail `argus-otel report`."""

from typing import Annotated

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]
Dollars = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=0)]


class Thresholds(Struct, frozen=True, kw_only=True):
    max_unsafe: Count | None = None
    max_unscanned: Count | None = None
    min_composite: Share | None = None
    min_coverage: Share | None = None
    min_groundedness: Share | None = None
    min_accuracy: Share | None = None

    # Each of these holds for every workflow, or for those that `workflows` names.
    min_runs: Count | None = None
    min_asf: Share | None = None
    min_err: Share | None = None
    min_success_rate: Share | None = None
    max_cpcs: Dollars | None = None
    max_loaded_cpcs: Dollars | None = None
    workflows: tuple[str, ...] = ()
