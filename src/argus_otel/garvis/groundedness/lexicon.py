"""The word lists in `data/lexicon.toml`."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads((Path(__file__).parents[1] / "data" / "lexicon.toml").read_text(encoding="utf-8"))


def word_list(name: str) -> list[str]:
    return str(_LISTS[name]).split()


def table(name: str, separator: str) -> list[tuple[str, str]]:
    """Each line's text before and after the separator."""
    rows = (line.partition(separator) for line in _LISTS[name].splitlines())
    return [(left, right) for left, _, right in rows]
