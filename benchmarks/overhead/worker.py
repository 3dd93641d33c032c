"""One contender in a process of its own. Reads a job from each line of input, and prints its CPU µs a call."""

import json
import logging
import os
import sys
import time
from functools import cache
from importlib import import_module

from opentelemetry import metrics, trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import DEFAULT_ON, ParentBasedTraceIdRatio

from benchmarks.overhead.clients import CLIENTS, next_reply
from benchmarks.overhead.inputs import Prose, calls_of

PEERS = {
    "OpenLLMetry": "opentelemetry.instrumentation.openai",
    "official": "opentelemetry.instrumentation.genai.openai",
    "OpenInference": "openinference.instrumentation.openai",
}
OURS = {
    "argus": {},
    "argus off": {"phi_mode": "off", "scoring": "off", "scrub": "off"},
    "tokenize": {"phi_mode": "tokenize", "phi_key": "a key for the benchmark"},
}


class EncodingExporter(SpanExporter):
    """Does all of an OTLP exporter's work but the sending."""

    spans = 0
    encodes = not os.environ.get("NO_ENCODING")

    def export(self, spans):
        self.spans += len(spans)
        if self.encodes:
            encode_spans(spans).SerializeToString()
        return SpanExportResult.SUCCESS


class Contender:
    def __init__(self, name, data):
        self.name, _, sampled_away = name.partition(", ")
        self.prose = Prose(data)
        self.exporter = EncodingExporter()
        self.provider = TracerProvider(ParentBasedTraceIdRatio(0) if sampled_away else DEFAULT_ON)
        self.provider.add_span_processor(BatchSpanProcessor(self.exporter, max_queue_size=100_000))
        trace.set_tracer_provider(self.provider)
        metrics.set_meter_provider(MeterProvider([InMemoryMetricReader()]))
        self.settle = lambda: None
        if self.name in PEERS:
            import_module(PEERS[self.name]).OpenAIInstrumentor().instrument()
        elif self.name in OURS:
            self._instrument()

    def _instrument(self):
        from argus_otel import ArgusInstrumentor
        from argus_otel.telemetry import distribution
        from argus_otel.telemetry.logs_api import logs, sdk_logs
        from argus_otel.telemetry.sdk_internals import span_processors

        logs.set_logger_provider(sdk_logs.LoggerProvider())
        ArgusInstrumentor().instrument(**OURS[self.name])

        def settle():
            """A conversation's run ends minutes later, and histograms fill each second. Both go in the bill."""
            span_processors(self.provider)[0].shutdown()
            distribution.flush_all()

        self.settle = settle

    def prepare(self, client, workload, units, seed):
        """Returns the work, with all inputs made beforehand, and how many calls it holds."""
        self.prose.random.seed(f"{client} {workload} {seed}")
        if workload == "http":
            requests = [_http_attributes(self.prose.random) for _ in range(units)]
            return lambda: _serve(requests), units
        reply_to, send = _client(client)
        calls = [(call, reply_to(call)) for _ in range(units) for call in calls_of(workload, self.prose)]

        def work():
            for call, reply in calls:
                next_reply.set(reply)
                send(call)

        return work, len(calls)

    def measure(self, **job):
        work, count = self.prepare(**job)
        exported = self.exporter.spans
        start = time.process_time()
        work()
        self.settle()
        self.provider.force_flush()
        spent = time.process_time() - start
        if self.name != "bare" and job["workload"] != "http" and self.exporter.spans - exported < count:
            raise SystemExit(f"{self.name} did not trace every call of {job}")
        return spent / count * 1e6


@cache
def _client(name):
    return CLIENTS[name]()


def _http_attributes(random):
    path, query = f"/api/orders/{random.getrandbits(24)}", f"page={random.randrange(50)}&sort=created"
    return {
        "http.request.method": "GET",
        "http.route": "/api/orders/{id}",
        "http.response.status_code": 200,
        "url.scheme": "https",
        "url.path": path,
        "url.query": query,
        "url.full": f"https://shop.example.com{path}?{query}",
        "server.address": "shop.example.com",
        "server.port": 443,
        "client.address": f"10.0.{random.randrange(256)}.{random.randrange(256)}",
        "network.protocol.version": "1.1",
        "user_agent.original": "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    }


def _serve(requests):
    tracer = trace.get_tracer("web")
    for attributes in requests:
        with tracer.start_as_current_span(
            "GET /api/orders/{id}", kind=trace.SpanKind.SERVER, attributes=attributes
        ):
            pass


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # some clients print
    logging.disable(logging.WARNING)  # a peer overflows the span's attribute limit on every agent turn
    contender = Contender(*sys.argv[1:])
    for line in sys.stdin:
        print(contender.measure(**json.loads(line)), file=answers, flush=True)
