"""How far an output agrees with the value that the user expected."""

import re
from collections import Counter
from typing import Any

from argus_otel.garvis.icd10 import find_codes
from argus_otel.garvis.output import MAX_DEPTH, NOT_JSON, Output
from argus_otel.garvis.values import canonical, figures, stances

_WORD = re.compile(r"\w+(?:[+-](?!\w))?")  # "A+" is not "A-"


def compare(output: Output, expected: Any) -> tuple[float, list[str]]:
    """The share that agrees, and what does not. That names fields, never the values that were expected."""
    wanted = Output.of(expected)
    failures: list[str] = []
    if output.data is not NOT_JSON and wanted.data is not NOT_JSON:
        return _share(wanted.data, output.data, "", failures), failures
    found = [value for _, value in output.leaves()] if output.data is not NOT_JSON else [output.text]
    values = [value for _, value in wanted.leaves()] if wanted.data is not NOT_JSON else [wanted.text]
    if not values:
        return float(not output.text.strip()), []
    share = sum(any(_says(item, value) for item in found) for value in values) / len(values)
    if codes := len(set(find_codes(wanted.text))):  # naming several codes is no way to name the right one
        share *= codes / max(codes, len(set(find_codes(output.text))))
    return share, ["the output is not the expected one"] if share < 1 else []


def _share(wanted: Any, found: Any, path: str, failures: list[str]) -> float:
    """Fields that were not asked for are ignored. Lists match in any order, and extra items count against."""
    nested = path.count(".") < MAX_DEPTH
    if isinstance(wanted, dict) and isinstance(found, dict) and wanted and nested:
        shares = [_share(item, found.get(key), f"{path}.{key}", failures) for key, item in wanted.items()]
        return sum(shares) / len(shares)
    if isinstance(wanted, list) and isinstance(found, list) and wanted and nested:
        share = _matched(wanted, found, f"{path}.") / max(len(wanted), len(found))
    else:
        share = float(canonical(wanted) == canonical(found))
    if share < 1:
        failures.append(f"{path[1:] or 'the output'} is not as expected")
    return share


def _matched(wanted: list[Any], found: list[Any], path: str) -> float:
    if not any(isinstance(item, dict | list) for item in wanted + found):
        return (Counter(map(canonical, wanted)) & Counter(map(canonical, found))).total()
    fields = list(wanted[0]) if isinstance(wanted[0], dict) else []

    def order(item: Any) -> str:  # with both lists in it, an item's match is found at once
        return repr([canonical(item.get(field)) for field in fields]) if isinstance(item, dict) else ""

    total, left = 0.0, sorted(found, key=order)
    for item in sorted(wanted, key=order):
        best, place = 0.0, None
        for at, candidate in enumerate(left):
            if (share := _share(item, candidate, path, [])) > best:
                best, place = share, at
            if best == 1:
                break
        if place is not None:
            total += best
            del left[place]
    return total


def _says(found: Any, wanted: Any) -> bool:
    """Whether a value, or prose, gives the wanted one."""
    if canonical(found) == canonical(wanted):
        return True
    if not isinstance(found, str) or wanted is None:
        return False
    if isinstance(canonical(wanted), bool):
        return stances(found).get("answer") is canonical(wanted)
    wanted = str(wanted)
    (numbers, codes), decided = figures(wanted), stances(wanted)
    if numbers or codes or decided:
        found_numbers, found_codes = figures(found)
        return numbers <= found_numbers and codes <= found_codes and decided.items() <= stances(found).items()
    phrase, words = (" ".join(_WORD.findall(text.lower())) for text in (wanted, found))
    return bool(phrase) and f" {phrase} " in f" {words} " and f" not {phrase} " not in f" {words} "
