"""Spans that each program of the tier across services handles for each second of its CPU time.

stack/install.sh && python -m benchmarks.fleet
"""

import os
import tempfile
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.report_traces import batches
from benchmarks.serve import as_protobuf, count_spans
from tests.stack.programs import Programs, Stack, wait_for
from tests.stack.workers import Worker, create_topic, start_broker

RUNS = 5000


def cpu_seconds(process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main(folder: Path) -> None:
    bodies = [as_protobuf(batch) for batch in batches(RUNS)]
    spans = sum(map(count_spans, bodies))
    with Programs(folder) as programs:
        broker = start_broker(programs)
        with Stack(folder, kafka=broker) as stack:
            create_topic(stack)
            worker = Worker(stack, broker, "worker")
            wait_for("the worker to join", worker.has_partitions)
            processes = {
                "Collector": stack.gateway,
                "worker's Collector": worker.collector,
                "worker": worker.server,
            }
            before = {name: cpu_seconds(process) for name, process in processes.items()}
            for body in bodies:
                request = Request(
                    f"http://{stack.http}/v1/traces", body, {"content-type": "application/x-protobuf"}
                )
                urlopen(request).close()
            wait_for("every run", lambda: stack.value("sum(argus_runs_total)") == RUNS, seconds=300)
            print(f"{RUNS:,} runs, {spans:,} spans, {sum(map(len, bodies)) // spans} bytes a span")
            for name, process in processes.items():
                print(f"{name:20} {spans / (cpu_seconds(process) - before[name]):7,.0f} spans a CPU second")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
