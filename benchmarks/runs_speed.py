"""CPU and memory that runs cost, live and from exported spans. Needs no data.

python -m benchmarks.runs_speed live|load|exported
"""

import argparse
import random
import resource
import time
from statistics import median

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import SpanKind, set_span_in_context

from argus_otel import ArgusSpanProcessor
from argus_otel.config import Config
from argus_otel.runs import names as run_names
from argus_otel.runs.assembler import Assembler
from argus_otel.runs.identity import run_id
from argus_otel.runs.spans import read_span
from argus_otel.telemetry import names, semconv

HTTP = {f"http.field_{number}": "value" for number in range(12)}
CALL = {
    semconv.OPERATION: "chat",
    semconv.REQUEST_MODEL: "gpt-4o",
    semconv.INPUT_TOKENS: 900,
    semconv.OUTPUT_TOKENS: 80,
    names.ATTEMPTS: 1,
    names.COST: 0.003,
}
AGENTS = [f"specialist_{number}" for number in range(10)]


def megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def tracing(with_runs):
    provider = TracerProvider(shutdown_on_exit=False)
    if with_runs:
        meters = MeterProvider([InMemoryMetricReader()], shutdown_on_exit=False)
        provider.add_span_processor(ArgusSpanProcessor(tracer_provider=provider, meter_provider=meters))
    return provider


def http_spans(provider, count):
    tracer = provider.get_tracer("http")
    for _ in range(count):
        tracer.start_span("GET /", kind=SpanKind.SERVER, attributes=HTTP).end()


def call(tracer, parent=None):
    links = {names.FOLLOWS: [random.randbytes(12).hex()], names.LEADS: [random.randbytes(12).hex()]}
    tracer.start_span("chat", parent, SpanKind.CLIENT, CALL if parent else CALL | links).end()


def calls_in_a_run(provider, count):
    tracer = provider.get_tracer(names.SCOPE)
    for _ in range(count // 20):
        root = tracer.start_span("claim", attributes={semconv.OPERATION: semconv.INVOKE_WORKFLOW})
        for _ in range(20):
            call(tracer, set_span_in_context(root))
        root.end()


def lone_calls(provider, count):
    tracer = provider.get_tracer(names.SCOPE)
    for _ in range(count):
        call(tracer)
    provider.shutdown()


def added_microseconds(work, count=1000):
    def cost(provider):
        started = time.process_time()
        work(provider, count)
        return (time.process_time() - started) / count * 1e6

    return median(cost(tracing(with_runs=True)) - cost(tracing(with_runs=False)) for _ in range(21))


def endless_load():
    """Lone calls, and runs that never end under ever-new names."""
    provider = tracing(with_runs=True)
    tracer = provider.get_tracer(names.SCOPE)
    for number in range(1, 100_001):
        call(tracer)
        attributes = {semconv.OPERATION: semconv.INVOKE_AGENT, semconv.AGENT_NAME: f"agent_{number}"}
        call(tracer, set_span_in_context(tracer.start_span("agent", attributes=attributes)))
        if number % 50_000 == 0:
            print(f"peak memory after {2 * number:,} calls: {megabytes():.0f} MB")


def claim_spans(number):
    """The arguments of `read_span` for a run of 31 spans, children first."""
    trace, root, clock = random.getrandbits(128), random.getrandbits(64), 10**18 + number * 10**9
    inside = {run_names.RUN_ID: run_id(trace, root)}
    for place, name in enumerate(AGENTS):
        agent, start = random.getrandbits(64), clock + place * 100
        asks = {
            names.TOOL_CALL_NAMES: ["look_up"],
            names.TOOL_CALL_IDS: ["call_" + random.randbytes(12).hex()],
        }
        tool = {semconv.OPERATION: semconv.EXECUTE_TOOL, semconv.TOOL_NAME: "look_up", **inside}
        yield trace, random.getrandbits(64), agent, "chat", start + 1, start + 2, CALL | asks
        yield trace, random.getrandbits(64), agent, "tool", start + 3, start + 4, tool, random.random() < 0.02
        yield trace, agent, root, name, start, start + 5, {semconv.OPERATION: semconv.INVOKE_AGENT, **inside}
    references = {
        run_names.GIVEN_REFERENCES: '[["specialist_0", "look_up", ["specialist_1", "specialist_2"]]]'
    }
    yield (
        trace,
        root,
        0,
        "claim",
        clock,
        clock + 2000,
        {semconv.OPERATION: semconv.INVOKE_WORKFLOW, **references},
    )


def assemble(runs):
    costs, spent, spans = [], 0.0, 0
    assembler = Assembler(Config(), lambda run: costs.append(run.cost))
    for first in range(0, runs, 100):
        batch = [span for number in range(first, first + 100) for span in claim_spans(number)]
        started = time.process_time()
        for span in batch:
            assembler.add(read_span(*span, service="revenue-cycle"))
        spent += time.process_time() - started
        spans += len(batch)
    started = time.process_time()
    assembler.flush()
    spent += time.process_time() - started
    whole = sum(cost is not None for cost in costs)
    print(
        f"{spans:,} spans to {whole:,} whole runs: {spent:.1f} s, {spans / spent:,.0f} a second, {megabytes():.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["live", "load", "exported"])
    parser.add_argument("--runs", type=int, default=50_000)
    options = parser.parse_args()
    if options.part == "live":
        for work in (http_spans, calls_in_a_run, lone_calls):
            print(f"{work.__name__}: {added_microseconds(work):.1f} µs added to each")
    elif options.part == "load":
        endless_load()
    else:
        assemble(options.runs)


if __name__ == "__main__":
    main()
