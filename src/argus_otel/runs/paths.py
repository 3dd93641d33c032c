"""ASF: how closely a path follows its reference."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

from msgspec import Struct

from argus_otel.runs.config import Reference


class Comparison(Struct, frozen=True, gc=False):
    asf: float
    reference: tuple[str, ...]
    """With each any-order group in the order that suits the path best."""
    missing: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()

    @property
    def exact(self) -> bool:
        return not (self.missing or self.extra)


def as_references(given: Iterable[Any]) -> tuple[Reference, ...]:
    """From code: one path, or a list of paths. A set, or a list beside names, is an any-order group."""
    items = _items(given)
    several = items and all(isinstance(item, list | tuple) for item in items)
    return tuple(
        tuple(step if isinstance(step, str) else _group(step) for step in path)
        for path in (items if several else [items])
    )


def _items(given: Any) -> list[Any]:
    if isinstance(given, str | bytes | dict) or not isinstance(given, Iterable):
        raise TypeError(f"a reference is a list of step names, not {type(given).__name__}")
    return list(given)


def _group(given: Any) -> tuple[str, ...]:
    names = _items(given)
    if not all(isinstance(name, str) for name in names):
        raise TypeError("an any-order group holds only step names")
    return tuple(sorted(names) if isinstance(given, AbstractSet) else names)


def compare(path: Sequence[str], references: Iterable[Reference]) -> Comparison | None:
    """With the best of the references; the first wins a tie."""
    comparisons = (_compare(tuple(path), _ordered(path, reference)) for reference in references)
    return max(comparisons, key=lambda comparison: comparison.asf, default=None)


def _compare(path: tuple[str, ...], reference: tuple[str, ...]) -> Comparison:
    if path == reference:
        return Comparison(1.0, reference)
    from rapidfuzz.distance import LCSseq

    edits = list(LCSseq.editops(reference, path))
    missing = tuple(reference[edit.src_pos] for edit in edits if edit.tag == "delete")
    extra = tuple(path[edit.dest_pos] for edit in edits if edit.tag == "insert")
    common = len(path) - len(extra)
    return Comparison(2 * common / (len(path) + len(reference)), reference, missing, extra)


def _ordered(path: Sequence[str], reference: Reference) -> tuple[str, ...]:
    """The order of each group that gives the longest common subsequence, without trying every order."""
    names = tuple(step for step in reference if isinstance(step, str))
    if len(names) == len(reference):
        return names
    groups = [Counter([step] if isinstance(step, str) else step) for step in reference]
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, name in enumerate(path):
        places[name].append(place)

    # best[k]: the shortest start of the path that matches k steps of the groups so far, and where it does.
    best: list[tuple[int, tuple[tuple[int, list[int]], ...]]] = [(0, ())]
    for number, group in enumerate(groups):
        for matched, (used, matches) in enumerate(list(best)):
            upcoming = []
            for name, count in group.items():
                first = bisect_left(places[name], used)
                upcoming += places[name][first : first + count]
            upcoming.sort()
            for taken, place in enumerate(upcoming, 1):
                option = (place + 1, (*matches, (number, upcoming[:taken])))
                if matched + taken == len(best):
                    best.append(option)
                elif option[0] < best[matched + taken][0]:
                    best[matched + taken] = option

    chosen = dict(best[-1][1])
    ordered: list[str] = []
    for number, group in enumerate(groups):
        found = [path[place] for place in chosen.get(number, ())]
        ordered += [*found, *(group - Counter(found)).elements()]
    return tuple(ordered)
