"""What all calls of one `instrument()` share."""

from typing import TYPE_CHECKING

from argus_otel.cache import lazy
from argus_otel.errors import contained
from argus_otel.loading import load
from argus_otel.prices import Prices, sellers
from argus_otel.telemetry.runtime import Runtime

if TYPE_CHECKING:
    from argus_otel.phi.gate import Gate
    from argus_otel.telemetry.scoring import CallScoring


class Observer:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.settings = runtime.settings
        self.prices = Prices(runtime.settings.config.prices)

    def load_ahead(self) -> None:
        """Once the app is seen to use a model, so that no request waits for this, and forked workers share it."""
        with contained("loading"):
            sellers()
            if self.settings.phi_mode != "off":
                load("argus_otel.phi.rules")
            if self.settings.scoring:
                load("argus_otel.telemetry.scoring")

    @lazy
    def gate(self) -> "Gate":
        from argus_otel.phi.gate import Gate

        return Gate(self.settings)

    @lazy
    def scoring(self) -> "CallScoring":
        scoring: CallScoring = load("argus_otel.telemetry.scoring").CallScoring(self.runtime)
        return scoring
