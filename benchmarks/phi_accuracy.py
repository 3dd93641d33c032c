"""Recall and false alarms of the PHI detector: python -m benchmarks.phi_accuracy DATA

Every third row of each file is held out: `--errors` never shows it.
"""

import argparse
import json
import random
import re
from pathlib import Path

from argus_otel import find_phi
from argus_otel.phi import lexicon
from argus_otel.phi.prose.vocabulary import GIVEN_NAMES
from benchmarks import phi_texts

CLEAN = ["clean_prompts", "clean_health_articles", "clean_tool_schemas", "clean_code"]


def read(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text("utf-8").splitlines()]


def recased(rows, change):
    same_length = lambda c: change(c) if len(change(c)) == 1 else c  # noqa: E731
    return [row | {"text": "".join(map(same_length, row["text"]))} for row in rows]


def invented_word(length, rng):
    while True:
        word = "".join(rng.choice("aeiou" if i % 2 else "bdfghjklmnprstvz") for i in range(length))
        if not any(word in words for words in (GIVEN_NAMES, lexicon.SURNAMES, lexicon.DICTIONARY)):
            return word.title()


def renamed(rows):
    """Only the names count here, each replaced by invented words of the same length."""
    rng, changed = random.Random(0), []
    for row in rows:
        text, names = row["text"], [span for span in row["spans"] if span[2] == "NAME"]
        for start, end, _ in names:
            name = re.sub(
                r"\b(?!Mrs)[A-Z][a-z]{2,}", lambda word: invented_word(len(word[0]), rng), text[start:end]
            )
            text = text[:start] + name + text[end:]
        changed.append({"text": text, "spans": names, "only_recall": True})
    return changed


def measure(rows, errors=None):
    spans = caught = clean = alarms = high_alarms = with_phi = paged = masked = size = 0
    for row in rows:
        text, findings = row["text"], find_phi(row["text"])
        covered = {i for finding in findings for i in range(finding.start, finding.end)}
        high = any(finding.confidence == "high" for finding in findings)
        masked, size = masked + len(covered), size + len(text)
        for start, end, kind in row["spans"]:
            missed = "".join(text[i] for i in range(start, end) if text[i].isalnum() and i not in covered)
            spans, caught = spans + 1, caught + (not missed)
            if missed and errors is not None:
                errors.append(f"missed {kind} {missed!r}: {text[max(0, start - 30) : end + 20]!r}")
        if row["spans"]:
            with_phi, paged = with_phi + 1, paged + high
        elif not row.get("only_recall"):
            clean, alarms, high_alarms = clean + 1, alarms + bool(findings), high_alarms + high
            for f in findings if errors is not None else ():
                around = text[max(0, f.start - 30) : f.end + 20]
                errors.append(f"alarm {f.confidence} {f.rule} {text[f.start : f.end]!r}: {around!r}")
    parts = (
        [f"recall {caught / spans:6.1%} of {spans}, high {paged / with_phi:.0%}, masked {masked / size:.1%}"]
        if spans
        else []
    )
    return "; ".join(parts + ([f"false alarms {alarms}/{clean} ({high_alarms} high)"] if clean else []))


def data_sets(folder):
    queries = read(folder, "clinical_queries")
    yield "clinical_queries", queries
    yield "lower-cased", recased(queries, str.lower)
    yield "upper-cased", recased(queries, str.upper)
    yield "names from no list", renamed(queries)
    yield "no list, lower-cased", recased(renamed(queries), str.lower)
    for name in ("visit_notes", "visit_dialogue", "general_text", "fhir", "hl7v2"):
        yield name, [row | {"only_recall": True} for row in read(folder, name)]
    for name in CLEAN:
        yield name, read(folder, name)
    yield "own notes", phi_texts.planted(phi_texts.NOTES, 150)
    yield "own notes, lower-cased", phi_texts.planted(phi_texts.NOTES, 150, str.lower)
    yield "own notes, upper-cased", phi_texts.planted(phi_texts.NOTES, 150, str.upper)
    yield "own X12", phi_texts.planted(phi_texts.X12, 60, str.upper)
    yield "own clean text", [{"text": text, "spans": []} for text in phi_texts.CLEAN]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds phi/")
    parser.add_argument("--errors", metavar="SET", nargs="*", default=[], help="list these sets' errors")
    arguments = parser.parse_args()
    for name, rows in data_sets(arguments.data / "phi"):
        errors = [] if name in arguments.errors else None
        if name.startswith("own"):
            print(f"{name:22} {measure(rows, errors)}", *errors or (), sep="\n    ")
            continue
        print(f"{name:22} tuned on: {measure([row for i, row in enumerate(rows) if i % 3 != 2], errors)}")
        print(f"{'':22} held out: {measure(rows[2::3])}", *errors or (), sep="\n    ")


if __name__ == "__main__":
    main()
