"""Time and memory of `argus-otel learn` and `report`, at full size and at a tenth.

python -m benchmarks.report [--runs 50000]      (needs about 2.3 GB of temporary disk)
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from benchmarks.report_traces import PLANTED, batches

ARGUS = Path(sys.executable).with_name("argus-otel")


def measure(output: Path, *arguments: object) -> str:
    started = time.perf_counter()
    with output.open("wb") as file:
        child = subprocess.Popen([ARGUS, *map(str, arguments)], stdout=file)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"argus-otel {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cpu = usage.ru_utime + usage.ru_stime
    return f"{cpu:5.1f} s CPU, {time.perf_counter() - started:5.1f} s wall, {megabytes:4.0f} MB"


def trial(runs: int, folder: Path) -> None:
    traces, config, card = folder / "traces.jsonl", folder / "learned.toml", folder / "card.json"
    with traces.open("w") as file:
        file.writelines(batch + "\n" for batch in batches(runs))
    learning = measure(config, "learn", traces)
    reporting = measure(card, "report", traces, "--config", config, "--json", "--html", folder / "page.html")

    kinds = tomllib.loads(config.read_text())["workflows"]["aria"]["kinds"]
    recovered = sum(sorted(kinds[kind]["references"]) == sorted(paths) for kind, paths in PLANTED.items())
    figures = json.loads(card.read_text())
    print(f"{figures['runs']:,} runs, {figures['spans']:,} spans, {traces.stat().st_size / 1e6:,.0f} MB")
    print(f"  learn   {learning}; exactly the planted paths for {recovered} of {len(PLANTED)} kinds")
    print(f"  report  {reporting}; ASF {figures['workflows'][0]['asf']:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50_000)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        for size in (runs // 10, runs):
            trial(size, Path(folder))


if __name__ == "__main__":
    main()
