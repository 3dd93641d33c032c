"""Where `serve` sends finished runs."""

import os
from concurrent.futures import ThreadPoolExecutor

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import MetricReader, PeriodicExportingMetricReader
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import ALWAYS_ON

from argus_otel.cli.exporters import chosen_exporters
from argus_otel.runs.run import Outcome, Run
from argus_otel.telemetry import names, semconv
from argus_otel.telemetry.labels import label
from argus_otel.telemetry.runs.metrics import RunMetrics
from argus_otel.telemetry.runs.span import emit_run_span
from argus_otel.version import __version__

_OWN_SERVICE = "argus-otel"
_MAX_QUEUED_RUN_SPANS = 65_536  # SIGTERM ends all the open runs at once
_EXPORT_MILLIS = 10_000  # what a worker has counted since its last export dies with it


class Outlet:
    """The SDK puts one resource on all that a provider exports, so each service needs providers of its own."""

    def __init__(self, service: str) -> None:
        resource = Resource.create({SERVICE_NAME: service})
        interval = None if os.environ.get("OTEL_METRIC_EXPORT_INTERVAL") else _EXPORT_MILLIS
        readers = [
            made
            if isinstance(made := entry.load()(), MetricReader)
            else PeriodicExportingMetricReader(made, interval)
            for entry in chosen_exporters("METRICS")
        ]
        meters = MeterProvider(readers, resource, shutdown_on_exit=False)
        tracers = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False)
        for entry in chosen_exporters("TRACES"):
            tracers.add_span_processor(
                BatchSpanProcessor(entry.load()(), max_queue_size=_MAX_QUEUED_RUN_SPANS)
            )
        self.providers = (meters, tracers)
        self.meter = meters.get_meter(names.SCOPE, __version__)
        self.tracer = tracers.get_tracer(names.SCOPE, __version__)
        self.metrics = RunMetrics(self.meter)


class Outlets:
    """A run is exported under the service of its root, as it would be by that service itself."""

    def __init__(self) -> None:
        own_name = os.environ.get("OTEL_SERVICE_NAME") or _OWN_SERVICE
        self.own = Outlet(own_name)
        self._by_service = {own_name: self.own, "": self.own}
        self._by_workflow: dict[str, Outlet] = {}

    def run(self, run: Run) -> None:
        service = run.service and label(SERVICE_NAME, run.service)  # which bounds their number
        if service not in self._by_service:
            self._by_service[service] = Outlet(service)
        outlet = self._by_workflow[label(semconv.WORKFLOW_NAME, run.workflow)] = self._by_service[service]
        outlet.metrics.run(run)
        emit_run_span(outlet.tracer, run)

    def late_outcome(self, outcome: Outcome) -> None:
        outlet = self._by_workflow.get(label(semconv.WORKFLOW_NAME, outcome.workflow), self.own)
        outlet.metrics.late_outcome(outcome)

    def shutdown(self) -> None:
        """All at once: when the Collector is down, each waits for its own timeout."""
        providers = [one for outlet in set(self._by_service.values()) for one in outlet.providers]
        with ThreadPoolExecutor(len(providers)) as pool:
            list(pool.map(lambda provider: provider.shutdown(), providers))
