"""The labelled sets that groundedness is measured on, and the figures taken from them."""

import json
import re
import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PUBLIC = ("ragtruth_qa", "ragtruth_summary", "ragtruth_data2txt", "summedits")
OWN_SETS = Path(__file__).parents[1] / "tests" / "groundedness" / "cases.toml"
LINE = 0.85
FOLDS = 5


class Item(NamedTuple):
    context: str
    question: str
    answer: str
    hallucinated: bool
    spans: Sequence[Sequence[int]] = ()
    """Where the answer is hallucinated, in the sets that mark it."""

    @property
    def sources(self) -> list[str]:
        """As an app sends them: instructions, then the context and the question in one message."""
        task = f"Question: {self.question}" if self.question else "Summarize the above."
        return ["You are a helpful assistant. Use only the context.", f"Context:\n{self.context}\n\n{task}"]


def public_sets(data: Path) -> dict[str, list[Item]]:
    return {
        name: [
            Item(row["context"], row["question"], row["answer"], row["hallucinated"], row.get("spans") or ())
            for row in read_lines(data / "groundedness" / f"{name}.jsonl")
        ]
        for name in PUBLIC
    }


def own_sets() -> dict[str, list[Item]]:
    """Small, model-written and model-labelled."""
    return {
        name: [
            Item(case["source"], case.get("question", ""), answer, label != "good")
            for case in cases
            for label in ("good", "bad", "wrong")
            for answer in case.get(label, [])
        ]
        for name, cases in tomllib.loads(OWN_SETS.read_text(encoding="utf-8")).items()
    }


def read_lines(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def folds(items: Sequence[Item]) -> dict[str, int]:
    """Each context's fold: answers to one context are never split between fitting and testing."""
    return {
        context: number % FOLDS
        for number, context in enumerate(dict.fromkeys(item.context for item in items))
    }


def auroc(items: Sequence[Item], scores: Sequence[float | None]) -> float:
    """The chance that a faithful answer outscores a hallucinated one. Absent scores are left out."""
    good, bad = split(items, scores)
    bad.sort()
    return sum(bisect_left(bad, score) + bisect_right(bad, score) for score in good) / (
        2 * len(good) * len(bad)
    )


def at_the_line(items: Sequence[Item], scores: Sequence[float | None]) -> tuple[float, float]:
    """The share of faithful answers that reach the line, and of hallucinated ones that do not."""
    good, bad = split(items, scores)
    return sum(score >= LINE for score in good) / len(good), sum(score < LINE for score in bad) / len(bad)


def split(items: Sequence[Item], scores: Sequence[float | None]) -> tuple[list[float], list[float]]:
    pairs = [
        (item.hallucinated, score) for item, score in zip(items, scores, strict=True) if score is not None
    ]
    return [score for bad, score in pairs if not bad], [score for bad, score in pairs if bad]


def word_overlap(item: Item) -> float:
    known = set(re.findall(r"\w+", f"{item.context} {item.question}".lower()))
    said = re.findall(r"\w+", item.answer.lower())
    return sum(word in known for word in said) / max(len(said), 1)


def print_table(sets: dict[str, list[Item]], scores: dict[str, list[float | None]]) -> None:
    ragtruth = [name for name in sets if name.startswith("ragtruth")]
    rows = {name: (items, scores[name]) for name, items in sets.items()}
    if ragtruth:
        rows["ragtruth, pooled"] = tuple(
            [x for name in ragtruth for x in rows[name][side]] for side in (0, 1)
        )
    print(f"{'set':20} items absent  AUROC length overlap  faithful>=.85  hallucinated<.85")
    for name, (items, ours) in rows.items():
        short = auroc(items, [-len(item.answer) for item in items])
        overlap = auroc(items, [word_overlap(item) for item in items])
        kept, caught = at_the_line(items, ours)
        print(
            f"{name:20} {len(items):5} {ours.count(None):6} {auroc(items, ours):6.3f} {short:6.3f} {overlap:7.3f}"
            f" {kept:14.1%} {caught:17.1%}"
        )
