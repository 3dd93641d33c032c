"""Fit how the NLI judge joins the model's view with the fast score, and print cross-validated figures.

Needs argus-otel[nli] and scikit-learn. It reads a seeded sample of each set, in about 10 minutes of one core.

OMP_NUM_THREADS=1 python -m scripts.fit_model_check DATA
"""

import random
import sys
from pathlib import Path
from typing import NamedTuple

import msgspec
from sklearn.linear_model import LogisticRegression

from argus_otel.garvis.config import ModelCheckConfig
from argus_otel.garvis.groundedness.check import check_groundedness
from argus_otel.garvis.judge_nli import WEIGHTS, NLIJudge, blend
from benchmarks.groundedness_sets import FOLDS, PUBLIC, Item, auroc, folds, own_sets, public_sets

SAMPLE = 300


class Row(NamedTuple):
    name: str
    item: Item
    fast: float
    features: dict[str, float]


def fit(rows: list[Row]) -> dict[str, float]:
    rows = [row for row in rows if row.features and row.name in PUBLIC]
    names = [name for name in rows[0].features if name != "bias"]
    table = [[row.features[name] for name in names] for row in rows]
    # Faithful and hallucinated answers weigh the same in each set, so that no weight learns the set.
    labels = [(row.name, row.item.hallucinated) for row in rows]
    importance = [len(rows) / len(set(labels)) / labels.count(label) for label in labels]
    model = LogisticRegression(max_iter=1000).fit(
        table, [not row.item.hallucinated for row in rows], importance
    )
    weights = zip(["bias", *names], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(weight), 3) for name, weight in weights}


def main(data: Path) -> None:
    judge = NLIJudge(ModelCheckConfig().model)
    sets = public_sets(data) | own_sets()
    rows = [
        Row(name, item, fast.score, judge.features(item.answer, item.sources, fast.score))
        for name, items in sets.items()
        for item in random.Random(0).sample(items, min(SAMPLE, len(items)))
        if (fast := check_groundedness(item.answer, item.sources))
    ]
    fold = folds([row.item for row in rows])
    fitted = [fit([row for row in rows if fold[row.item.context] != held]) for held in range(FOLDS)]
    print(f"{'set':20} items   fast  with the model")
    for name in sets:
        own = [row for row in rows if row.name == name]
        items = [row.item for row in own]
        joined = [blend(row.features, fitted[fold[row.item.context]], row.fast) for row in own]
        print(
            f"{name:20} {len(own):5} {auroc(items, [row.fast for row in own]):6.3f} {auroc(items, joined):6.3f}"
        )
    WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(fit(rows))) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
