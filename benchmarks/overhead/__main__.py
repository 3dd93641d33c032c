"""CPU added to a call, beside other tracers. See docs/benchmarks.md.

python -m benchmarks.overhead DATA                     every table
python -m benchmarks.overhead DATA --only calls --quick
python -m benchmarks.overhead DATA --profile agent     where our time goes
"""

import argparse
import cProfile
import json
import os
import pstats
import subprocess
import sys
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.overhead.clients import CLIENTS
from benchmarks.overhead.inputs import TEXTS
from benchmarks.overhead.worker import OURS, PEERS, Contender

ROOT = Path(__file__).parents[2]
PEER_PACKAGES = [
    "opentelemetry-instrumentation-openai",
    "opentelemetry-instrumentation-genai-openai",
    "openinference-instrumentation-openai",
]
TITLES = {
    "chat": "200 B chat",
    "sources": "4 KB of sources, 600 B answer",
    "agent": "30-turn agent, 10 tools, to 50 KB",
    "stream": "200-chunk stream",
    "chart": "4 KB with identifiers",
}
UNITS = {"chat": 60, "sources": 40, "agent": 1, "stream": 8, "chart": 40, "http": 1000}
"""How much of a workload makes one round."""


class Race:
    """Contenders in their own processes, taking turns on the same inputs."""

    def __init__(self, stack, options, names):
        self._rounds = 5 if options.quick else 25
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
        self._workers = {
            name: stack.enter_context(
                subprocess.Popen(
                    [
                        peers_python(options.peers) if name in PEERS else sys.executable,
                        "-m",
                        "benchmarks.overhead.worker",
                        name,
                        options.data,
                    ],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=environment
                    | {"ARGUS_RAISE_ERRORS": "1", "NO_ENCODING": "1" if options.no_encoding else ""},
                )
            )
            for name in names
        }

    def run(self, workload, client="openai", units=None, rounds=None):
        """The bare client's median µs a call, and the median that each other contender adds to it."""
        job = {"client": client, "workload": workload, "units": units or UNITS[workload]}
        times = [
            {name: self._turn(name, job | {"seed": seed}) for name in self._workers}
            for seed in range(1 + (rounds or self._rounds))
        ][1:]  # the first round warms up
        added = {name: median(turn[name] - turn["bare"] for turn in times) for name in self._workers}
        return added | {"bare": median(turn["bare"] for turn in times)}

    def _turn(self, name, job):
        worker = self._workers[name]
        print(json.dumps(job), file=worker.stdin, flush=True)
        return float(worker.stdout.readline() or sys.exit(f"{name} failed on {job}"))


def peers_python(folder):
    """The peers get an environment of their own, with our versions of the client and the SDK."""
    python = Path(folder, "bin", "python")
    if not python.exists():
        same = [f"{name}=={version(name)}" for name in ("openai", "opentelemetry-sdk")]
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "opentelemetry-exporter-otlp-proto-common"]
        subprocess.run([*install, *same, *PEER_PACKAGES], check=True)
    return python


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else cell for cell in cells),
        "|",
        flush=True,
    )


def ratio(value):
    return f"{value:.2f}"


def calls(stack, options):
    race = Race(stack, options, ["bare", *PEERS, *OURS])
    results = {workload: race.run(workload) for workload in TITLES}
    heading("Everything on, µs added a call", "Workload", "Bare client", "OpenLLMetry", "argus-otel", "Ratio")
    for workload, us in results.items():
        row(
            TITLES[workload],
            us["bare"],
            us["OpenLLMetry"],
            us["argus"],
            ratio(us["argus"] / us["OpenLLMetry"]),
        )

    heading(
        "PHI, scoring and scrubbing off",
        "Workload",
        "Official",
        "OpenInference",
        "argus-otel",
        "To the faster",
    )
    ratios = []
    for workload, us in list(results.items())[:4]:
        ratios.append(us["argus off"] / min(us["official"], us["OpenInference"]))
        row(TITLES[workload], us["official"], us["OpenInference"], us["argus off"], ratio(ratios[-1]))
    row("Geometric mean", "", "", "", ratio(geometric_mean(ratios)) if min(ratios) > 0 else "too noisy")

    heading("PHI modes, µs added a call", "Workload", "`detect`", "`tokenize`", "Ratio")
    for workload, us in results.items():
        row(TITLES[workload], us["argus"], us["tokenize"], ratio(us["tokenize"] / us["argus"]))


def clients(stack, options):
    race = Race(stack, options, ["bare", "argus", "tokenize"])
    heading("Clients, µs added a call", "Client", "Workload", "Bare client", "`detect`", "`tokenize`")
    for client in CLIENTS:
        for workload in ["chat", "chart"] + ([] if client in ("bedrock", "litellm") else ["stream"]):
            us = race.run(workload, client)
            row(client, TITLES[workload], us["bare"], us["argus"], us["tokenize"])


def span(stack, options):
    us = Race(stack, options, ["bare", "argus", "argus, sampled away"]).run("http")
    heading("An HTTP span with 12 attributes", "Span", "µs", "Ratio")
    bare = us.pop("bare")
    for title, total in {"without argus-otel": bare, **{name: bare + us[name] for name in us}}.items():
        row(title, total, ratio(total / bare))


def sizes(stack, options):
    race = Race(stack, options, ["bare", "argus", "tokenize"])
    units = {4: 20, 40: 4, 400: 1} | ({} if options.quick else {4000: 1})
    heading("Sizes, µs added a KB (`detect` / `tokenize`)", "Text", *(f"{size:,} KB" for size in units))
    for text in TEXTS:
        results = {size: race.run(f"{text}:{size * 1000}", units=units[size], rounds=3) for size in units}
        row(
            text,
            *(f"{us['argus'] / size:,.0f} / {us['tokenize'] / size:,.0f}" for size, us in results.items()),
        )


def profile(options):
    contender = Contender(options.contender, options.data)
    units = UNITS.get(options.profile, 1)
    contender.measure(client=options.client, workload=options.profile, units=units, seed=0)
    work, count = contender.prepare(options.client, options.profile, units * 10, seed=1)
    profiler = cProfile.Profile()
    profiler.runcall(work)
    print(f"{count} calls, on the calling thread")
    statistics = pstats.Stats(profiler)
    statistics.sort_stats("cumulative").print_stats("argus_otel|opentelemetry", 45)
    statistics.sort_stats("tottime").print_stats(30)


TABLES = {"calls": calls, "clients": clients, "span": span, "sizes": sizes}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?", default="", help="without it, the prose is Python's own manual")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument(
        "--quick", action="store_true", help="5 rounds in place of 25, and nothing over 400 KB"
    )
    parser.add_argument(
        "--no-encoding", action="store_true", help="the exporter drops spans without encoding them"
    )
    parser.add_argument("--peers", default=ROOT / ".venv-peers", help="their environment; made if missing")
    parser.add_argument("--profile", metavar="WORKLOAD", help=f"{', '.join(UNITS)}, or such as digits:400000")
    parser.add_argument("--contender", choices=OURS, default="argus", help="what to profile")
    parser.add_argument("--client", choices=CLIENTS, default="openai", help="what to profile")
    options = parser.parse_args()
    if options.profile:
        profile(options)
        return
    for name in options.only:
        with ExitStack() as stack:
            TABLES[name](stack, options)


if __name__ == "__main__":
    main()
