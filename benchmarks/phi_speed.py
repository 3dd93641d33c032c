"""CPU time of the PHI detector: python -m benchmarks.phi_speed DATA"""

import json
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import process_time

from argus_otel import find_phi

FILES = """visit_notes visit_dialogue clean_health_articles clean_prompts clean_tool_schemas clean_code
    clinical_queries fhir hl7v2"""
SHORT = [
    "get_patient_record",
    "4bf92f3577b34da6a3ce929d0e0e4736",
    "https://api.openai.com/v1/chat/completions",
]
HOSTILE = [
    "a", "1", "A", " ", "\\", '"', "1-", "1 ", "a@", "é", "\\u00e9", "{", '{"mrn":', '"mrn":[1,', "PID|", "NM1*IL*",
    "Mr. ", "John ", "Aa ", "patient ", "at ", "mrn,dob\n", "<a ", "123-45-6789 ", "http://", ", abc",
    "\"dob\":'x ", '"patient":"a",', ",", "\n", "Al ", "[", "1,", "12 Elm St ", "Mercy Hospital ", "May 3 ",
    "C:\\a", " \\\\a", "your mrn?\n1234 ", "name ", "mrn (a) <b> | 1234 ", '["a"],', '["mrn"],[',
    "\n0 a", "<th>mrn</th><tr><td>1234", "mrns 1234, ",
    "patient:\n  last: A\n", "a:\n ", "name=", "name='a' ", "<input ", '<input name="mrn" value="123">', "one ",
    "1 2 ", "A-", "a\\nancy", "123456,", "Ann,Lee,123456\n", "mrn  dob\n123  ", "insert into a (mrn) values (",
    "Lee, 69M, ", "__", "dot com ", "best,\nphone 617-555-0142 ", "<id ", "name: A\n",
]  # fmt: skip
FIRST_USE = """
import resource, time
import argus_otel.settings
memory = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 2**20
before, start = memory(), time.process_time()
from argus_otel import find_phi
find_phi("Patient John Smith, MRN 998877, was seen at Mercy Hospital in Dayton on 3/4/2024.")
print(f"import and first use: {(time.process_time() - start) * 1e3:.0f} ms, {memory() - before:.1f} MB")
"""


def seconds(text, repeats=1):
    start = process_time()
    for _ in range(repeats):
        find_phi(text)
    return (process_time() - start) / repeats


def microseconds(text, size):
    """The median over pieces of this size. Each is read once, as a second reading takes about half as long."""
    pieces = [text[i : i + size] for i in range(0, len(text) - size + 1, size)][:60]
    return median(map(seconds, pieces)) * 1e6


def main(folder):
    subprocess.run([sys.executable, "-c", FIRST_USE], check=True)
    for name in FILES.split():
        lines = (folder / f"phi/{name}.jsonl").read_text("utf-8").splitlines()
        text = "\n".join(json.loads(line)["text"] for line in lines)
        print(
            f"{name:22} {microseconds(text, 4096):6.0f} µs per 4 KB {microseconds(text, 200):5.0f} µs per 200 B"
        )
    for text in SHORT:
        print(f"{text:44} {seconds(text, 2000) * 1e6:.1f} µs")
    if "--hostile" in sys.argv:
        for unit in HOSTILE:
            small, large = (seconds(unit * (size // len(unit))) / size * 1e6 for size in (2**15, 2**18))
            print(f"{unit!r:16} repeated: {small:5.2f} s per MB at 32 KB, {large:5.2f} at 256 KB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
