"""What a column's title says of its cells, in a table of any layout."""

from collections.abc import Iterator

from argus_otel.phi.context import ONLY_IN_CASE, SURE, Candidate
from argus_otel.phi.labels import Label, fits, key_words, label_of, label_of_key
from argus_otel.phi.view import View

_BARE_NAMES = ("name", "first", "last", "middle", "maiden")
_BARE_PEOPLE = ("patient", "member", "subscriber")
_BARE_IDS = ("acct", "account", "claim", "chart", "policy", "encounter", "auth")


def column_labels(titles: list[str]) -> list[Label | None]:
    labels = [None if title[:1].isdigit() and " " not in title else label_of_key(title) for title in titles]
    of_people = any(label and (label.weight is SURE or label.kind == "NAME") for label in labels)
    for index, title in enumerate(titles):
        if title.lower() in _BARE_PEOPLE or (of_people and title.lower() in _BARE_NAMES):
            labels[index] = Label("NAME", ONLY_IN_CASE)
        elif of_people and title.lower() in _BARE_IDS:
            labels[index] = label_of([*key_words(title), "number"])
    return labels if any(labels) else []


def in_cell(
    view: View, label: Label | None, start: int, end: int, rule: str = "table_column"
) -> Iterator[Candidate]:
    value, start, end = view.trimmed(start, end)
    if label and value and '"' not in value.replace('""', "") and _fits(label.kind, value):
        yield Candidate(start, end, label.kind, label.weight, rule)


def _fits(kind: str, value: str) -> bool:
    """A column of people may hold their ids. A form that lists its labels downwards is no such column."""
    if kind != "NAME":
        return fits(kind, value)
    is_label = " " in value and label_of(key_words(value.replace("#", "no")))
    return (fits(kind, value) and not is_label) or fits("MRN", value)
