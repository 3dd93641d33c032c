"""Is a number that no source states worked out from numbers that they do?

Among enough numbers any result can be made, so the parts must be few: those that the answer itself shows,
one series or column of a source (the prices of a claim's lines), or all the numbers of short sources.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, islice, permutations, zip_longest
from operator import sub

MAX_PARTS = 8
MAX_SERIES = 100
MAX_ROWS = 1000


def is_worked_out(number: float, shown: Sequence[float], series: Sequence[Sequence[float]]) -> bool:
    if is_among(number, _results(shown)):
        return True
    for row in series[-MAX_SERIES:]:
        if len(row) > 1 and is_among(number, [sum(row)]):
            return True
        if 2 < len(row) <= MAX_PARTS and is_among(number, _runs(row)):
            return True
    if sum(map(len, series)) > MAX_PARTS + 4:
        return False
    few = list(dict.fromkeys(part for row in series for part in row))
    return is_among(number, _results([*few, *shown[-2:]]))


def is_running_total(number: float, shown: Sequence[float]) -> bool:
    """Is it the sum of the numbers shown last, or of one column of a table of them?"""
    latest = shown[: -MAX_ROWS - 1 : -1]
    columns = (latest[start::width] for width in range(1, 5) for start in range(2 * width))
    return any(is_among(number, [*accumulate(column)][1:]) for column in columns)


def column_results(rows: Sequence[Sequence[float]]) -> list[float]:
    """The sum and the mean of each column, and the gaps between the sums."""
    results: list[float] = []
    # A heading or a remark has another width than the rows of the table.
    usual = [
        [row for row in rows if len(row) == width] for width, _ in Counter(map(len, rows)).most_common(1)
    ]
    for table in (rows, *usual):
        if len(table) > 1:
            sums = list(map(sum, islice(zip_longest(*table, fillvalue=0.0), 2 * MAX_PARTS)))
            results += [*sums, *[total / len(table) for total in sums]]
            results += [abs(one - other) for one, other in combinations(sums, 2)]
    return results


def is_quotient(number: float, shown: Sequence[float], scale: int) -> bool:
    """Is it one shown number per another, or with a scale of 100, in percent of it?"""
    step = 0.006 if scale == 1 else 0.051 if number % 1 else 0.51
    return any(abs(scale * one / other - number) < step for one, other in permutations(shown, 2))


def is_change(number: float, series: Sequence[Sequence[float]]) -> bool:
    """Is it the step between two numbers that follow each other, as in "from 94 kg to 88.5 kg"?"""
    return any(is_among(number, map(abs, map(sub, row[:MAX_SERIES], row[1:]))) for row in series[-MAX_PARTS:])


def pools(series: Sequence[tuple[int, Sequence[float]]]) -> list[set[int]]:
    """The amounts of each field across the latest sources, in cents. Empty if there are only a few in all."""
    found: dict[int, set[int]] = {}
    for field, row in series[-MAX_SERIES:]:
        found.setdefault(field, set()).update([_cents(part) for part in row[:MAX_SERIES] if part > MAX_PARTS])
    return list(found.values()) if sum(map(len, found.values())) > MAX_PARTS else []


def could_be_worked_out(number: float, shown: Sequence[float], amounts: list[set[int]]) -> bool:
    """Is it one or two amounts of a field, perhaps for several people, or an amount more or less a shown one?

    In a long conversation that is too easy to count as support, but it rules out calling the number wrong.
    """
    target = _cents(number)
    wanted = {abs(target + sign * _cents(part)) for part in shown[-4:] for sign in (1, -1)}
    shares = [target // people for people in (1, 2, 3) if not target % people]
    return any(
        not pool.isdisjoint([*wanted, *shares[1:]])
        or any(share - part in pool for share in shares for part in pool)
        for pool in amounts
    )


def is_rounded(number: float, step: float, series: Sequence[Sequence[float]]) -> bool:
    """Is it a source's number, to the nearest `step`?"""
    rows = series[-MAX_SERIES:] if step else ()
    return any(abs(part - number) <= step / 2 for row in rows for part in row[:1000])


def _results(parts: Sequence[float]) -> Iterator[float]:
    yield from _runs(parts)
    for pair in combinations(parts, 2):
        small, large = sorted(pair)
        yield from (large + small, large - small, large * small)
        if small <= 100:  # a percentage of an amount, and the rest of it
            yield from (large * small / 100, large * (1 - small / 100))
    if len(parts) <= 5:
        for trio in combinations(parts, 3):
            yield from (sum(trio), 2 * max(trio) - sum(trio))


def _runs(parts: Sequence[float]) -> Iterator[float]:
    for start in range(len(parts) - 1):
        yield from accumulate(parts[start + 2 :], initial=parts[start] + parts[start + 1])


def is_among(number: float, results: Iterable[float]) -> bool:
    """To the nearest cent."""
    return min(map(abs, map(number.__sub__, results)), default=1) < 0.006


def _cents(amount: float) -> int:
    return round(100 * amount)
