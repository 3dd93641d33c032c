"""CPU that scoring adds to a call, groundedness left out, and that direct scoring and a guard attempt take.

python -m benchmarks.scores_speed [DATA]
"""

import argparse
import json
from functools import partial
from statistics import median
from time import process_time
from unittest.mock import patch

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

from argus_otel import ARGUSGuard, GARVISScorer
from argus_otel.garvis.groundedness.check import Groundedness
from argus_otel.settings import Settings
from argus_otel.telemetry.runtime import Runtime
from argus_otel.telemetry.scoring import CallScoring
from argus_otel.wire.exchange import Answer, ToolCall, Usage
from argus_otel.wire.openai_chat import read_request
from benchmarks.overhead.inputs import Prose, calls_of

ROUNDS = 15


def microseconds(make_jobs):
    """The median over rounds, each with new inputs."""
    rounds = []
    for _ in range(ROUNDS):
        jobs = make_jobs()
        started = process_time()
        for job in jobs:
            job()
        rounds.append((process_time() - started) / len(jobs) * 1e6)
    return median(rounds)


def calls(scoring, prose, workload, units):
    jobs = []
    for call in (call for _ in range(units) for call in calls_of(workload, prose)):
        request = read_request(json.loads(json.dumps({"messages": call.messages, "tools": call.tools})))
        asked = (ToolCall(call.tool_call["id"], **call.tool_call["function"]),) if call.tool_call else ()
        answer = Answer(text=call.answer, tool_calls=asked, usage=Usage(input=120, output=30))
        facts = {
            "case": None,
            "cost": 0.001,
            "safety": 1.0,
            "place": ("app", None, "gpt-4o"),
            "span_context": None,
        }
        jobs.append(partial(scoring.score, request, answer, operation=workload, **facts))
    return jobs


def attempts(guard, prose, size, count):
    jobs = []
    for _ in range(count):
        task = {"patient": prose.patient(), "note": prose.passage(size)}
        jobs.append(partial(guard.execute_with_correction_sync, lambda task: task["note"][:100], task))
    return jobs


def outputs(scorer, prose, size, count):
    notes = [prose.passage(size) for _ in range(count)]
    return [
        partial(scorer.score_sync, prose.answer(note, min(size // 2, 600)), sources=[note]) for note in notes
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="the data folder, for its prose; else Python's own manual")
    prose = Prose(parser.parse_args().data)
    scoring = CallScoring(Runtime(Settings(), meter_provider=MeterProvider([InMemoryMetricReader()])))
    grounded = Groundedness(0.9, 1, ())  # any score will do, so that variance and the histogram have work
    with patch("argus_otel.garvis.scorer.check_groundedness", lambda *_: grounded):
        for workload, units in (("chat", 200), ("sources", 100), ("agent", 5), ("prose:4000000", 1)):
            print(
                f"{workload:<16}{microseconds(partial(calls, scoring, prose, workload, units)):10.0f} µs a call"
            )
    guard, scorer = ARGUSGuard(max_attempts=1), GARVISScorer()
    for size, count in ((200, 50), (4000, 20), (400_000, 1)):
        cost = microseconds(partial(outputs, scorer, prose, size, count))
        print(f"{f'scorer, {size} B':<16}{cost:10.0f} µs an output, with safety and groundedness")
        cost = microseconds(partial(attempts, guard, prose, size, count))
        print(f"{f'guard, {size} B':<16}{cost:10.0f} µs an attempt, with tokenizing and groundedness")


if __name__ == "__main__":
    main()
