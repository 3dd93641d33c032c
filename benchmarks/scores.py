"""What the scores say of real agent runs, read from the spans of a real `openai` client.

python -m benchmarks.scores DATA
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import SpanKind

from argus_otel import ArgusInstrumentor, workflow
from benchmarks.overhead.clients import next_reply, openai_client

STATE_CHANGING = ("book_", "update_", "cancel_", "send_")
DIMENSIONS = ("groundedness", "accuracy", "reliability", "variance", "inference_cost", "safety")


def replay(path):
    """Each run gains `calls`: its assistant messages, each with the scores on its span."""
    runs = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "argus.toml")
        config.write_text('[phi]\npermitted_hosts = ["127.0.0.1"]\n')
        ArgusInstrumentor().instrument(
            tracer_provider=provider, config=config, phi_key="a key for the benchmark alone"
        )
    client = openai_client()
    for run in runs:
        history, answers = [], []
        with workflow("airline", case_id=run["task"]):
            for message in map(dict, run["messages"]):
                usage = message.pop("usage", None)
                if message["role"] == "assistant":
                    choice = {"index": 0, "message": message, "finish_reason": "stop"}
                    next_reply.set(
                        json.dumps({"model": run["model"], "choices": [choice], "usage": usage}).encode()
                    )
                    client.chat.completions.create(model=run["model"], messages=history)
                    answers.append(message)
                history.append(message)
        spans = [span for span in exporter.get_finished_spans() if span.kind is SpanKind.CLIENT]
        scores = [
            {key.removeprefix("argus.garvis."): value for key, value in span.attributes.items()}
            for span in spans
        ]
        run["calls"] = list(zip(answers, scores, strict=True))
        exporter.clear()
    ArgusInstrumentor().uninstrument()
    return runs


def auroc(pairs):
    good, bad = ([score for score, correct in pairs if correct is wanted] for wanted in (True, False))
    wins = sum((high > low) + (high == low) / 2 for high in good for low in bad)
    return f"{wins / len(good) / len(bad):.3f} over {len(pairs)} runs"


def changes(message):
    calls = (call["function"] for call in message.get("tool_calls") or ())
    return {
        (call["name"], json.dumps(json.loads(call["arguments"]), sort_keys=True))
        for call in calls
        if call["name"].startswith(STATE_CHANGING)
    }


def print_good_work(runs):
    scores = [score for run in runs if run["correct"] for _, score in run["calls"]]
    verdicts = Counter(score["verdict"] for score in scores)
    with_evidence = len(scores) - verdicts["insufficient_evidence"]
    print(f"  calls of correct runs: {dict(verdicts)}")
    print(f"  ready: {verdicts['ready'] / with_evidence:.1%} of the {with_evidence} with evidence")
    for name in DIMENSIONS:
        if values := [score[name] for score in scores if name in score]:
            print(f"  mean {name}: {mean(values):.3f} over {len(values)} calls")


def print_prediction(runs):
    print("  AUROC for a correct run:")
    for title, counts in (("all calls", bool), ("state-changing calls", changes)):
        pairs = []
        for run in runs:
            if values := [
                s["reliability"] for answer, s in run["calls"] if "reliability" in s and counts(answer)
            ]:
                pairs.append((mean(values), run["correct"]))
        print(f"    mean reliability of {title}: {auroc(pairs)}")
    for run in runs:
        run["changes"] = set().union(*(changes(answer) for answer, _ in run["calls"]))

    def overlap(run):
        others = [other["changes"] for other in runs if other["task"] == run["task"] and other is not run]
        return mean(
            len(run["changes"] & other) / len(both) if (both := run["changes"] | other) else 1
            for other in others
        )

    for title, baseline in (
        ("few calls", lambda run: -len(run["calls"])),
        ("changing nothing", lambda run: not run["changes"]),
        ("overlap of a whole run's changes with all other runs, later ones too", overlap),
    ):
        print(f"    baseline, {title}: {auroc([(baseline(run), run['correct']) for run in runs])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds runs/")
    folder = parser.parse_args().data / "runs"
    print("claude_airline")
    print_good_work(replay(folder / "claude_airline.jsonl"))
    print("gpt4o_airline")
    runs = replay(folder / "gpt4o_airline.jsonl")
    print_good_work(runs)
    print_prediction(runs)


if __name__ == "__main__":
    main()
