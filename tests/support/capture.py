"""The instrumentor with real SDK providers that export to memory."""

from importlib import import_module

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import SpanKind

from argus_otel import ArgusInstrumentor
from argus_otel.telemetry import background, names
from argus_otel.telemetry.logs_api import sdk_logs

log_export = import_module(f"{sdk_logs.__name__}.export")


class Capture:
    def __init__(self, sampler=None, **settings):
        resource = Resource.create({"service.name": "test-app"})
        self._spans = InMemorySpanExporter()
        self._logs = log_export.InMemoryLogRecordExporter()
        self._reader = InMemoryMetricReader()
        self.tracer_provider = TracerProvider(sampler, resource, shutdown_on_exit=False)
        self.tracer_provider.add_span_processor(SimpleSpanProcessor(self._spans))
        self.meter_provider = MeterProvider([self._reader], resource, shutdown_on_exit=False)
        self.logger_provider = sdk_logs.LoggerProvider(resource, shutdown_on_exit=False)
        self.logger_provider.add_log_record_processor(log_export.SimpleLogRecordProcessor(self._logs))
        self.tracer = self.tracer_provider.get_tracer("app")
        self.instrument(**settings)

    def instrument(self, **settings):
        self._closed = False
        ArgusInstrumentor().instrument(
            tracer_provider=self.tracer_provider,
            meter_provider=self.meter_provider,
            logger_provider=self.logger_provider,
            **settings,
        )

    @property
    def spans(self):
        background.drain()
        return list(self._spans.get_finished_spans())

    @property
    def calls(self):
        """Our spans of model calls."""
        ours = (span for span in self.spans if span.instrumentation_scope.name == names.SCOPE)
        return [span for span in ours if span.kind is SpanKind.CLIENT]

    @property
    def runs(self):
        return [span for span in self.spans if span.name == "argus.run"]

    @property
    def logs(self):
        background.drain()
        return [item.log_record for item in self._logs.get_finished_logs()]

    def metrics_data(self):
        background.drain()
        return self._reader.get_metrics_data()

    def points(self, name, labels=None):
        """The metric's data points that have all of these labels."""
        data = self.metrics_data()
        return [
            point
            for resource in (data.resource_metrics if data else ())
            for scope in resource.scope_metrics
            for metric in scope.metrics
            if metric.name == name
            for point in metric.data.data_points
            if (labels or {}).items() <= point.attributes.items()
        ]

    def total(self, name, labels=None):
        """The sum of a counter or histogram."""
        return sum(point.sum if hasattr(point, "sum") else point.value for point in self.points(name, labels))

    def finish(self):
        """Shut tracing down as at exit, which ends open calls and runs. All stays readable."""
        self.tracer_provider.shutdown()

    def close(self):
        if not self._closed:
            self._closed = True
            ArgusInstrumentor().uninstrument()
