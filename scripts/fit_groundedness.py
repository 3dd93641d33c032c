"""Fit the groundedness weights, and print their cross-validated figures. Needs scikit-learn.

python -m scripts.fit_groundedness DATA
"""

import sys
from pathlib import Path

import msgspec
from sklearn.linear_model import LogisticRegression

from argus_otel.garvis.groundedness.check import read_answer
from argus_otel.garvis.groundedness.model import WEIGHTS, Features, Model, Straying, features, straying
from benchmarks.groundedness_sets import FOLDS, PUBLIC, folds, print_table, public_sets

FAITHFUL_OVER_THE_LINE = 0.845


def fit_statements(rows: list) -> Straying:
    """A statement is hallucinated when it overlaps a marked span."""
    table, labels = [], []
    for name, item, readings in rows:
        for reading in readings if name != "summedits" else ():
            start = item.answer.find(reading.statement.quote[:25])
            if start >= 0 and not reading.wrong and not reading.unset:
                table.append([*straying(reading), *intercepts(name)])
                end = start + len(reading.statement.quote)
                labels.append(any(span[0] < end and start < span[1] for span in item.spans))
    return Straying(*positive_weights(table, labels)[: len(Straying._fields)])


def intercepts(name: str) -> list[bool]:
    """Each set has one of its own, so that no weight learns which set an answer is from."""
    return [name == other for other in PUBLIC]


def positive_weights(table: list, labels: list, importance: list | None = None) -> list[float]:
    fitted = LogisticRegression(C=10, max_iter=1000).fit(table, labels, importance)
    return [round(max(float(weight), 0), 3) for weight in fitted.coef_[0]]


def fit(rows: list) -> Model:
    """Wrong hard facts are scored by rule, so the weights are fitted on the answers without one."""
    statement_weights = fit_statements(rows)
    soft = [row for row in rows if not any(reading.wrong for reading in row[2])]
    table = [[*features(readings, statement_weights), *intercepts(name)] for name, _, readings in soft]
    # SummEdits has many edits of few summaries.
    importance = [0.25 if name == "summedits" else 1 for name, _, _ in soft]
    labels = [item.hallucinated for _, item, _ in soft]
    weights = Features(*positive_weights(table, labels, importance)[: len(Features._fields)])

    faithful = [readings for name, item, readings in rows if name != "summedits" and not item.hallucinated]
    for step in range(1, 1000):
        model = Model(statement_weights, weights, step / 50)
        if sum(model.score(readings) >= 0.85 for readings in faithful) >= FAITHFUL_OVER_THE_LINE * len(
            faithful
        ):
            return model
    raise SystemExit("the rules alone put too many faithful answers under the line")


def main(data: Path) -> None:
    sets = public_sets(data)
    rows = [(name, item, read_answer(item.answer, item.sources)) for name in sets for item in sets[name]]
    fold = folds([item for _, item, _ in rows])
    scored = [row for row in rows if row[2]]
    models = [fit([row for row in scored if fold[row[1].context] != held]) for held in range(FOLDS)]
    scores: dict[str, list[float | None]] = {name: [] for name in sets}
    for name, item, readings in rows:
        scores[name].append(models[fold[item.context]].score(readings) if readings else None)
    print_table(sets, scores)
    WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(fit(scored))) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
