"""What all calls of one `instrument()` share. The heavy parts load with the first call."""

from typing import TYPE_CHECKING

from argus_otel.cache import lazy
from argus_otel.loading import load
from argus_otel.prices import Prices
from argus_otel.telemetry.runtime import Runtime

if TYPE_CHECKING:
    from argus_otel.phi.gate import Gate
    from argus_otel.telemetry.scoring import CallScoring


class Observer:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.settings = runtime.settings
        self.prices = Prices(runtime.settings.config.prices)

    @lazy
    def gate(self) -> "Gate":
        from argus_otel.phi.gate import Gate

        return Gate(self.settings)

    @lazy
    def scoring(self) -> "CallScoring":
        scoring: CallScoring = load("argus_otel.telemetry.scoring").CallScoring(self.runtime)
        return scoring
