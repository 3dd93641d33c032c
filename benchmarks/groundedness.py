"""Quality and speed of the fast groundedness score, with the committed weights.

python -m benchmarks.groundedness DATA
"""

import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from argus_otel.garvis.groundedness.check import check_groundedness
from argus_otel.wire.exchange import ToolCall
from benchmarks.groundedness_sets import LINE, own_sets, print_table, public_sets, read_lines

Turn = tuple[str, list[str], list[ToolCall]]

FIRST_USE = """
import time, msgspec, tomllib, xxhash, argus_otel.wire.exchange
start = time.process_time()
from argus_otel.garvis.groundedness.check import check_groundedness
check_groundedness("The code is E11.9, and $40 was paid.", ["She has type 2 diabetes. We paid $40."])
print(f"{1000 * (time.process_time() - start):.0f}")
"""
HOSTILE = {
    "one word": "a",
    "digits": "7",
    "capitals": "AB ",
    "numbers": "12 345.6 $78 ",
    "negations": "not no fever, ",
    "deep JSON": '{"a":[',
    "codes": "E11.9 Z7GOZK 2024-05-19 ",
}


def agent_turns(path: Path) -> Iterator[Turn]:
    for run in read_lines(path):
        sources: list[str] = []
        for message in run["messages"] if run["correct"] else ():
            if message["role"] != "assistant":
                sources.append(message["content"] or "")
                continue
            functions = [call["function"] for call in message.get("tool_calls") or ()]
            calls = [ToolCall("", function["name"], function["arguments"]) for function in functions]
            yield message["content"] or "", sources[:], calls


def microseconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.thread_time()
    function(*arguments)
    return 1e6 * (time.thread_time() - start)


def report_agent(path: Path) -> None:
    turns = list(agent_turns(path))
    times = [microseconds(check_groundedness, *turn) for turn in turns]
    scores = [result.score for turn in turns if (result := check_groundedness(*turn))]
    print(
        f"{path.stem}: {len(scores)} of {len(turns)} correct turns scored;"
        f" {sum(score >= 0.5 for score in scores) / len(scores):.1%} reach 0.5,"
        f" {sum(score >= LINE for score in scores) / len(scores):.1%} reach {LINE}; median {median(times):.0f} us"
    )
    passing = [turn for turn in turns if (result := check_groundedness(*turn)) and result.score >= 0.5]
    for kind, pattern in {
        "amount": r"(?<=\$)\d\d+",
        "id": r"(?<=HAT)\d+",
        "date": r"(?<=May )\d\d?\b",
    }.items():
        changed = [
            check_groundedness(
                answer.replace(found[0], str(int(found[0]) + 7).zfill(len(found[0])), 1), *rest
            )
            for answer, *rest in passing
            if (found := re.search(pattern, answer)) and answer.find(found[0]) == found.start()
        ]
        caught = sum(result is not None and result.score < 0.5 for result in changed)
        print(f"  with one {kind} changed: {caught} of {len(changed)} fall under 0.5")


def report_speed(data: Path) -> None:
    # Each source is new to the cache, as in a live app.
    for name, items in public_sets(data).items():
        unseen = [
            (item.answer, [item.sources[1] + " " * (index % 40 + 1)]) for index, item in enumerate(items)
        ]
        print(f"{name}: median {median(microseconds(check_groundedness, *item) for item in unseen):.0f} us")
    prose = " ".join(row["text"] for row in read_lines(data / "phi" / "clean_health_articles.jsonl"))
    starts = random.Random(0).sample(range(len(prose) - 5000), 300)
    for label, source, answer in (("200 B chat", 200, 200), ("4 KB of sources, 600 B answer", 4000, 600)):
        calls = [(prose[start + 100 :][:answer], [prose[start : start + source]]) for start in starts]
        print(f"{label}: median {median(microseconds(check_groundedness, *call) for call in calls):.0f} us")
    first = subprocess.run([sys.executable, "-c", FIRST_USE], capture_output=True, text=True, check=True)
    print(f"import and first use: {first.stdout.strip()} ms")
    print("ms at 400 KB and 4 MB: as the source; as both source and answer")
    for label, unit in {"prose": prose, **HOSTILE}.items():
        texts = [(unit * (size // len(unit) + 1))[:size] for size in (400_000, 4_000_000)]
        as_source = [microseconds(check_groundedness, "The total was not $91.", [text]) for text in texts]
        as_both = [microseconds(check_groundedness, text, ["It was so. " + text]) for text in texts]
        print(f"  {label:10}", *(f"{time / 1000:7.0f}" for time in as_source + as_both))


def main(data: Path) -> None:
    sets = public_sets(data) | own_sets()
    results = {name: [check_groundedness(item.answer, item.sources) for item in sets[name]] for name in sets}
    print_table(sets, {name: [result and result.score for result in row] for name, row in results.items()})
    for path in sorted((data / "runs").glob("*.jsonl")):
        report_agent(path)
    report_speed(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
