"""Sends clean text as prompts through the real stack, and counts the pages. Then times the page for one identifier.

    stack/install.sh && python -m benchmarks.quiet_pager DATA

All intervals are the shipped ones and the SDK's defaults.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from tests.stack.programs import Stack, wait_for
from tests.support.provider import Provider

# The app stays up, so that its counts wait for the SDK's export interval.
APP = """
import json, sys, time, openai
client = openai.OpenAI(base_url=sys.argv[1], api_key="unused")
for text in json.load(open(sys.argv[2])):
    client.chat.completions.create(model="gpt-4o", messages=[{"role": "user", "content": text}])
time.sleep(int(sys.argv[3]))
"""
IDENTIFIER = "Patient: Odalys Brennecke, MRN 48210937."


def clean_texts(data: Path) -> list[str]:
    files = [*sorted(data.glob("phi/clean_*.jsonl")), data / "phi/clinical_queries.jsonl"]
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    return [row["text"] for row in rows if not row.get("spans")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    texts = clean_texts(parser.parse_args().data)
    requests = 'argus_phi_checks_total{job="clean", argus_phi_direction="request"}'
    with (
        tempfile.TemporaryDirectory() as folder,
        Provider() as model,
        Stack(Path(folder), interval="10s") as stack,
    ):
        stack.run_app("clean", "-c", APP, model.url, stack.write("clean.json", json.dumps(texts)), "0")
        wait_for("the counts", lambda: stack.value(f"sum({requests})") == len(texts))
        print(f"{len(texts)} clean prompts")
        for labels, count in stack.query(f"sum by (argus_phi_status, argus_phi_confidence) ({requests})"):
            print(f"  {count:.0f} {labels['argus_phi_status']}, confidence {labels['argus_phi_confidence']}")

        # This page comes later than any for the clean text would, and shows that the pager works.
        model.reset()
        stack.start_app(
            "leak", "-c", APP, model.url, stack.write("leak.json", json.dumps([IDENTIFIER])), "300"
        )
        wait_for("the request", lambda: model.requests)
        sent = time.monotonic()
        wait_for("the page", lambda: stack.pages_for("leak"), seconds=240)
        print(f"one identifier paged after {time.monotonic() - sent:.0f} s")
        print(f"pages for the clean prompts: {len(stack.pages_for('clean'))}")
        return 1 if stack.pages_for("clean") else 0


if __name__ == "__main__":
    sys.exit(main())
