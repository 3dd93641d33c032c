"""What happens to the figures when a worker joins, stops or dies while ARIA runs in three processes.

stack/install.sh && python -m benchmarks.worker_churn
"""

import tempfile
import time
from pathlib import Path

from tests.stack.figures import recorded_figures, report_of_aria, reported_figures
from tests.stack.programs import ARIA_CONFIG, Programs, Stack, wait_for
from tests.stack.workers import Worker, create_topic, start_broker

CLAIMS = "--claims=200"
CHANGE_AFTER_SECONDS = 30
DRAIN_SECONDS = 30


def nothing(stack, broker, workers):
    pass


def joins(stack, broker, workers):
    workers.append(Worker(stack, broker, "third"))


def stops(stack, broker, workers):
    workers.pop().stop()


def dies(stack, broker, workers):
    workers.pop().kill()


def trial(folder: Path, change) -> dict:
    with Programs(folder) as programs:
        broker = start_broker(programs)
        with Stack(folder, kafka=broker) as stack:
            create_topic(stack)
            workers = [Worker(stack, broker, name) for name in ("first", "second")]
            wait_for("both workers to join", lambda: all(worker.has_partitions() for worker in workers))
            app = ["-m", "examples.aria", "--split", CLAIMS, "--pause=0.25"]
            aria = stack.start_app("aria", *app, OTEL_ARGUS_RUNS="collector", OTEL_ARGUS_CONFIG=ARIA_CONFIG)
            time.sleep(CHANGE_AFTER_SECONDS)
            change(stack, broker, workers)
            assert aria.wait() == 0
            time.sleep(DRAIN_SECONDS)
            for worker in workers:  # so that they give up the runs that still wait for spans
                worker.stop()
            time.sleep(5)
            partial = stack.value('sum(argus_runs_total{argus_run_cost_basis="partial"})')
            lost = stack.value("sum(argus_serve_held and on (instance) argus_serve_running == 1)")
            return recorded_figures(stack) | {"partial": partial, "lost": lost}


def show(name: str, figures: dict) -> None:
    print(
        f"| {name} | {figures['runs']:.0f} | {figures.get('partial') or 0:.0f} | {figures.get('lost') or 0:.0f} "
        f"| {figures['asf']:.4f} | {figures['err']:.4f} | ${figures['recorded cpcs']:.6f} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| Trial | Runs | Partial | Reported lost | ASF | ERR | CPCS |\n|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        show("one process", reported_figures(report_of_aria(Path(folder), CLAIMS)))
    for change in (nothing, joins, stops, dies):
        with tempfile.TemporaryDirectory() as folder:
            show(change.__name__, trial(Path(folder), change))
