"""What one `instrument()` call sets up, for the rest of the package to use."""

from __future__ import annotations

import os
from collections.abc import Iterator

from opentelemetry import metrics, trace
from opentelemetry.metrics import CallbackOptions, Observation

from argus_otel import errors
from argus_otel.settings import Settings
from argus_otel.telemetry import names
from argus_otel.telemetry.call_metrics import CallMetrics
from argus_otel.telemetry.early_export import EarlyExport
from argus_otel.telemetry.logs_api import LoggerProvider, logs
from argus_otel.telemetry.sdk_internals import get_meter
from argus_otel.version import __version__

_active: Runtime | None = None


class Runtime:
    """A provider that is not given is the global one, even if the app sets that later."""

    def __init__(
        self,
        settings: Settings,
        tracer_provider: trace.TracerProvider | None = None,
        meter_provider: metrics.MeterProvider | None = None,
        logger_provider: LoggerProvider | None = None,
    ) -> None:
        self.settings = settings
        self.tracer_provider = tracer_provider or trace.get_tracer_provider()
        self.meter_provider = meter_provider or metrics.get_meter_provider()
        self.logger_provider = logger_provider or logs.get_logger_provider()
        self.tracer = self.tracer_provider.get_tracer(names.SCOPE, __version__)
        self.meter = get_meter(self.meter_provider, names.SCOPE, __version__)
        self.logger = self.logger_provider.get_logger(names.SCOPE, __version__)
        self.metrics = CallMetrics(self.meter)
        self.last_traced_in: int | None = None
        self.export_metrics_now = EarlyExport(self.meter_provider)
        self.meter.create_observable_gauge(
            "argus.info", [self._observe_info], "{process}", "1 for each process that has loaded the plugin"
        )
        self.meter.create_observable_counter(
            "argus.errors", [_observe_errors], "{error}", "The plugin's own failures and bad settings"
        )

    def used_in_this_process(self) -> bool:
        counted = (self.metrics.calls, self.metrics.phi_checks)
        return self.last_traced_in == os.getpid() or any(
            any(one.observe(CallbackOptions())) for one in counted
        )

    def _observe_info(self, _options: CallbackOptions) -> Iterator[Observation]:
        # The SDK keeps a meter's first callback, so this one also speaks for later runtimes.
        if _active is not None and _active.meter is self.meter:
            yield Observation(1, {names.PHI_MODE: _active.settings.phi_mode, names.VERSION: __version__})


def _observe_errors(_options: CallbackOptions) -> Iterator[Observation]:
    for part, count in dict(errors.counts).items():
        yield Observation(count, {names.ERROR_PART: part})


def activate(runtime: Runtime | None) -> None:
    global _active
    _active = runtime


def is_active() -> bool:
    return _active is not None


def active_tracer() -> trace.Tracer:
    """The instrumentor's tracer; without an instrumentor, the global provider's."""
    runtime = _active
    if runtime is None:
        return trace.get_tracer(names.SCOPE, __version__)
    runtime.last_traced_in = os.getpid()
    return runtime.tracer
