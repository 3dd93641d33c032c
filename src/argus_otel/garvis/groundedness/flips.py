"""Flipped negations: the answer says "was denied" where the matching place in a source says "was not denied".

Texts are coded, with their polarity, unless said otherwise.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from argus_otel.garvis.groundedness.words import encode, meanings, opposite, opposites, unmarked

FLIPPED = 0.75
"""From this `disagreement` up, the statement is wrong. Below it, it is only suspect."""
MAX_PLACES = 12
"""How many of a word's places in the sources are compared, latest first."""

_REACH = 50
_SHORT = 4
_STATUS = re.compile(
    r"(?:^|\b(?:was|is|were|are|been) )(paid|denied|pending|approved)\b", re.IGNORECASE | re.ASCII
)
_RULED_OUT_BY = {
    "paid": encode("denied pending"),
    "denied": encode("paid pending"),
    "pending": encode("paid denied approved"),
    "approved": encode("pending"),
}
STATUSES = frozenset(meanings(encode(" ".join(_RULED_OUT_BY))))


class Place(NamedTuple):
    sentence: str
    clause: str


def disagreement(word: str, statement: str, source: str) -> float:
    """How closely the source matches the statement where it says the word's opposite, from 0 to 1.

    0 when it says the word itself in a place that matches as well.
    """
    other = opposite(word)
    unsure = "~" + other
    own = next(places(word, statement))
    in_sentence, in_clause = _either_way(own.sentence), _either_way(own.clause)

    def fit(place: Place) -> int:
        return len(in_sentence.intersection(place.sentence)) + len(in_clause.intersection(place.clause))

    def around(wanted: str) -> Iterator[Place]:
        yield from places(wanted, source)
        if source.count(wanted) > MAX_PLACES:
            # In a long list of records, the one that is meant is where the statement's rarest word is.
            yield from (
                place for place in places(_rarest(own.sentence, source), source) if wanted in place.clause
            )

    others = list(around(other))
    opposed = [place for place in others if word not in place.clause and unsure not in place.clause]
    if not opposed:
        return 0.0
    against = max(opposed, key=fit)
    best = fit(against)
    if any(fit(place) >= best for place in chain(set(others).difference(opposed), around(word))):
        return 0.0
    said, near, there = _meanings(own.sentence), _meanings(own.clause), _meanings(against.clause)
    match = len(near & _meanings(against.sentence)) / len(near)
    if word in source or len(opposed) < len(others):
        # The sources say both, so only a whole statement can be told from its opposite.
        sure = len(said) > 1 and said <= _meanings(against.sentence)
    elif there <= near and (len(there) > 2 or len(near) <= 2 * len(there)):
        return 1.0
    else:
        sure = len(near) > 1 or len(said) <= _SHORT
    if len(near) > _SHORT:
        sure = sure and _same_neighbours(word, own.clause, against.clause)
    return match if sure else min(match, 0.5)


def has_other_status(text: str, new: set[str], source: str) -> bool:
    """The text says "was paid", which no source does, and a source says "was denied". This text is not coded."""
    statuses = [status.lower() for status in _STATUS.findall(text)]
    return any(
        meanings(encode(status)) in new and any(other in source for other in _RULED_OUT_BY[status])
        for status in statuses
    )


def places(word: str, text: str) -> Iterator[Place]:
    """The word's last places in the text."""
    position = len(text)
    for _ in range(MAX_PLACES):
        position = text.rfind(word, 0, position)
        if position < 0:
            return
        before = text[max(0, position - _REACH) : position].rpartition(".")[2]
        after = text[position : position + _REACH].partition(".")[0]
        yield Place(before + after, before.rpartition(";")[2] + after.partition(";")[0])


def _rarest(sentence: str, source: str) -> str:
    return min(filter(source.__contains__, unmarked(sentence)), key=source.count, default=".")


def _same_neighbours(word: str, ours: str, theirs: str) -> bool:
    """On neither side of the word do the two clauses go on differently."""
    sides = []
    for clause in (ours, theirs):
        order = list(dict.fromkeys([ord(code) >> 1 for code in clause if code > "\x7f"]))
        if ord(word) >> 1 not in order:
            return False
        index = order.index(ord(word) >> 1)
        sides.append((set(order[max(0, index - 2) : index]), set(order[index + 1 : index + 3])))
    return all(one & two or not (one and two) for one, two in zip(*sides, strict=True))


def _either_way(words: str) -> set[str]:
    return set(unmarked(words) + opposites(words))


def _meanings(words: str) -> set[int]:
    return {ord(word) >> 1 for word in words if word > "\x7f"}
