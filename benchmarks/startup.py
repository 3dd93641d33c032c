"""Start-up, the first call and memory, under the real `opentelemetry-instrument`, with and without us.

python -m benchmarks.startup
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.overhead.clients import URL, next_reply, openai_sync
from benchmarks.overhead.inputs import Prose, chart

ROUNDS = 9
STARTED = "import time; print(time.time(), time.process_time())"


def first_call():
    """Runs in the instrumented process."""
    began = time.perf_counter()
    reply_to, send = openai_sync()
    client = time.perf_counter() - began
    [call] = chart(Prose(None))
    next_reply.set(reply_to(call))
    wall, cpu = time.perf_counter(), time.process_time()
    send(call)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([client * 1000, wall * 1000, cpu * 1000, peak]))


def run(code, disabled):
    """The exporters are the default ones, aimed at a port that we hold. The process ends before they send."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")}
    environment |= {"OTEL_PYTHON_DISABLED_INSTRUMENTATIONS": disabled, "ARGUS_RAISE_ERRORS": "1"}
    environment |= {"OTEL_EXPORTER_OTLP_ENDPOINT": URL, "OTEL_BLRP_SCHEDULE_DELAY": "60000"}
    launcher = Path(sys.executable).with_name("opentelemetry-instrument")
    command = [launcher, sys.executable, "-u", "-c", f"{code}; import os; os._exit(0)"]
    return subprocess.check_output(command, env=environment, cwd=Path(__file__).parents[1], text=True)


def measure(disabled):
    began = time.time()
    ready, cpu = map(float, run(STARTED, disabled).split())
    return [
        (ready - began) * 1000,
        cpu * 1000,
        *json.loads(run("from benchmarks import startup; startup.first_call()", disabled)),
    ]


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with TemporaryDirectory() as os.environ["PYTHONPYCACHEPREFIX"]:
        # The first round compiles bytecode.
        _, *rounds = [(measure("argus"), measure("")) for _ in range(1 + ROUNDS)]
    print("| | Without | With | Added | Ratio |\n|---|---|---|---|---|")
    titles = [
        "Start-up, ms",
        "Start-up, CPU ms",
        "Importing openai and making a client, ms",
        "First call, ms",
        "First call, CPU ms",
        "Peak memory by then, MB",
    ]
    for column, title in enumerate(titles):
        without, ours = (median(pair[side][column] for pair in rounds) for side in (0, 1))
        print(f"| {title} | {without:,.0f} | {ours:,.0f} | {ours - without:,.0f} | {ours / without:.2f} |")


if __name__ == "__main__":
    main()
