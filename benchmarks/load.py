"""The load trial: threads, asyncio tasks, abandoned streams, endless new names and a collector outage.

python -m benchmarks.load [DATA] [--calls 200000]

Exits with 1 unless counters are exact, label sets bounded and memory flat. Linux only.
"""

import argparse
import asyncio
import faulthandler
import gc
import logging
import resource
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader, PeriodicExportingMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import use_span

from argus_otel import ArgusInstrumentor, tool, workflow
from argus_otel.telemetry.labels import MAX_VALUES
from argus_otel.telemetry.tally import MAX_SERIES
from benchmarks.overhead.clients import (
    INPUT_TOKENS,
    next_reply,
    openai_arguments,
    openai_client,
    openai_reply,
)
from benchmarks.overhead.inputs import SYSTEM, Call, Prose, user

THREADS, TASKS = 32, 1000
STALL_SECONDS = 120


class Collector(ThreadingHTTPServer):
    """Takes OTLP on loopback. While it is down, it hangs up on every request."""

    down = False
    received = 0

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if not self.server.down:
                self.rfile.read(int(self.headers["content-length"]))
                self.server.received += 1
                self.send_response(200)
                self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class App:
    """Call number n is a stream if n ends in 0 (abandoned) or 1 (read), and holds a patient if it ends in 2."""

    def __init__(self, data, tracer):
        self.prose, self.tracer = Prose(data), tracer
        self.create = openai_client().chat.completions.create
        self.create_async = openai_client(asynchronous=True).chat.completions.create

    def arguments(self, n):
        question = self.prose.patient() if n % 10 == 2 else self.prose.passage(160)
        call = Call([SYSTEM, user(question)], self.prose.passage(100), chunks=10 if n % 10 < 2 else 0)
        next_reply.set(openai_reply(call))
        return openai_arguments(call) | ({"model": f"model-{n:x}"} if n % 7 == 0 else {})

    def run(self, n):
        if n % 50 == 3:  # a run whose root never ends
            return use_span(self.tracer.start_span("POST"), end_on_exit=False)
        return workflow("claims", tenant=f"tenant-{n:x}", case_id=str(n))

    def call(self, n):
        with self.run(n):
            with tool(f"tool-{n:x}"):
                reply = self.create(**self.arguments(n))
            if n % 10 == 0:
                _abandon(reply, next(reply))
            elif n % 10 == 1:
                list(reply)

    async def call_async(self, n):
        with self.run(n):
            with tool(f"tool-{n:x}"):
                await asyncio.sleep(0)
                reply = await self.create_async(**self.arguments(n))
            if n % 10 == 0:
                _abandon(reply, await anext(reply))
            elif n % 10 == 1:
                [chunk async for chunk in reply]

    async def tasks(self, numbers):
        async def task(share):
            for n in share:
                await self.call_async(n)

        await asyncio.gather(*(task(numbers[start::TASKS]) for start in range(TASKS)))
        gc.collect()  # a stream that is collected while the loop closes cannot be closed, with or without us
        await asyncio.sleep(0.5)

    def serve(self, numbers):
        """Half on threads and half on asyncio tasks, at the same time."""
        half = len(numbers) // 2
        with ThreadPoolExecutor(THREADS) as threads:
            calls = threads.map(self.call, numbers[:half])
            asyncio.run(self.tasks(numbers[half:]))
            list(calls)


def _abandon(*cycle):
    """Leave the stream to the garbage collector, which may then run on any thread, under any lock."""
    cycle = list(cycle)
    cycle.append(cycle)


def _complaint(record):
    return f"{record.getMessage()[:60]} {record.exc_info[1] if record.exc_info else ''}"


def resident_mb():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?")
    parser.add_argument("--calls", type=int, default=200_000, help="a multiple of 1,000")
    options = parser.parse_args()
    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)  # the exporters complain of the outage

    complaints = Counter()  # asyncio logs what goes wrong in closing an abandoned stream
    logging.getLogger("asyncio").addFilter(lambda record: complaints.update([_complaint(record)]))

    collector, reader = Collector(), InMemoryMetricReader()
    tracing = TracerProvider()
    tracing.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{collector.url}/traces")))
    periodic = PeriodicExportingMetricReader(OTLPMetricExporter(f"{collector.url}/metrics"), 2000)
    ArgusInstrumentor().instrument(tracer_provider=tracing, meter_provider=MeterProvider([reader, periodic]))
    app = App(options.data, tracing.get_tracer("app"))

    memory, began, step = [], time.monotonic(), options.calls // 10
    for tenth in range(10):
        faulthandler.dump_traceback_later(STALL_SECONDS + step / 20, exit=True)
        collector.down = tenth in (2, 3)
        received = collector.received
        app.serve(range(tenth * step, (tenth + 1) * step))
        memory.append(resident_mb())
        print(f"{(tenth + 1) * step:,} calls, {memory[-1]:.0f} MB", file=sys.stderr)
    tracing.shutdown()
    checks = judge(reader.get_metrics_data(), options.calls, memory)
    checks.append(("Errors logged by asyncio", complaints.total(), 0, not complaints))
    for complaint, count in complaints.items():
        print(f"asyncio, {count} times: {complaint}", file=sys.stderr)
    checks.append(
        ("Exports in the last tenth", collector.received - received, "some", collector.received > received)
    )

    print(f"{options.calls:,} calls in {time.monotonic() - began:,.0f} s\n")
    print("| Check | Found | Expected | |\n|---|---|---|---|")
    for title, found, expected, passed in checks:
        print(f"| {title} | {found} | {expected} | {'ok' if passed else 'FAILED'} |")
    sys.exit(0 if all(passed for *_, passed in checks) else 1)


def judge(data, calls, memory):
    scopes = [scope for resource_metrics in data.resource_metrics for scope in resource_metrics.scope_metrics]
    points = {metric.name: metric.data.data_points for scope in scopes for metric in scope.metrics}

    def total(name, field="value", **labels):
        chosen = (p for p in points.get(name, ()) if set(labels.values()) <= set(p.attributes.values()))
        return sum(getattr(point, field) for point in chosen)

    exact = {
        "Calls counted": (total("argus.calls"), calls),
        "Durations recorded": (total("gen_ai.client.operation.duration", "count"), calls),
        "Requests checked for PHI": (total("argus.phi.checks", direction="request"), calls),
        "Input tokens": (
            total("gen_ai.client.token.usage", "sum", type="input"),
            calls * 9 // 10 * INPUT_TOKENS,
        ),
        "Runs counted": (total("argus.runs"), calls),
        "Errors of our own": (total("argus.errors"), 0),
    }
    pairs = {pair for series in points.values() for point in series for pair in point.attributes.items()}
    values = max(Counter(name for name, _ in pairs).values())
    series = max(map(len, points.values()))
    growth = memory[-1] / memory[4] - 1
    return [
        *((title, f"{found:,}", f"{wanted:,}", found == wanted) for title, (found, wanted) in exact.items()),
        ("Most values of one label", values, f"≤ {MAX_VALUES + 1}", values <= MAX_VALUES + 1),
        ("Most series of one metric", f"{series:,}", f"≤ {MAX_SERIES + 100:,}", series <= MAX_SERIES + 100),
        ("Memory growth, second half", f"{growth:.1%} (to {memory[-1]:.0f} MB)", "≤ 5%", growth <= 0.05),
    ]


if __name__ == "__main__":
    main()
