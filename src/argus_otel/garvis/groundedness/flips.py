"""Flipped negations: the answer says "was denied" where the matching place in a source says "was not denied".

Texts are coded, with their polarity, unless said otherwise.
"""

import re

from msgspec import Struct

from argus_otel.garvis.groundedness.polarity import firm
from argus_otel.garvis.groundedness.words import encode, meanings, opposite, opposites, unmarked

FLIPPED = 0.75
"""From this `disagreement` up, the statement is wrong. Below it, it is only suspect."""
MAX_PLACES = 12
"""How many of a word's places in the sources are compared, latest first."""

_LOOSEST = 0.3
_REACH = 50
_SHORT = 4
_STATUS = re.compile(
    r"(?:^|: |\| |\b(?:was|is|were|are|(?<!not )(?<!n't )(?<!yet )been) )(paid|denied|pending|approved)\b(?!:)",
    re.IGNORECASE | re.ASCII,
)
_RULED_OUT_BY = {
    "paid": encode("denied pending"),
    "denied": encode("paid pending"),
    "pending": encode("paid denied approved"),
    "approved": encode("pending"),
}
STATUS_WORD = re.compile(f"[{encode(' '.join(_RULED_OUT_BY))}]")


class Place(Struct, frozen=True, gc=False):
    sentence: str
    clause: str


def disagreement(word: str, statement: str, source: str) -> float:
    """How closely the source matches the statement where it says the word's opposite, from 0 to 1.

    0 when it says the word itself in a place that matches as well.
    """
    other = opposite(word)
    own = places(word, statement)[0]
    others = _around(other, own, source)
    opposed = [place for place in others if word not in place.clause and other in firm(place.clause)]
    if not opposed:
        return 0.0
    in_sentence, in_clause = _either_way(own.sentence), _either_way(own.clause)

    def fit(place: Place) -> int:
        return len(in_sentence.intersection(place.sentence)) + len(in_clause.intersection(place.clause))

    against = max(opposed, key=fit) if len(opposed) > 1 else opposed[0]
    match = _match(word, own, against, says_both=len(opposed) < len(others) or word in source)
    if match < _LOOSEST:
        return 0.0
    agreeing = [*[place for place in others if place not in opposed], *_around(word, own, source)]
    return 0.0 if agreeing and max(map(fit, agreeing)) >= fit(against) else match


def has_other_status(text: str, source: str) -> bool:
    """The text says "was paid", which the source does not, and the source says "was denied". This text is not coded."""
    statuses = {status.lower() for status in _STATUS.findall(text)}
    others = [other for status in statuses if encode(status) not in source for other in _RULED_OUT_BY[status]]
    return any(other in firm(place.clause) for other in others for place in places(other, source))


def places(word: str, text: str) -> list[Place]:
    """The word's last places in the text."""
    found: list[Place] = []
    position = len(text)
    while len(found) < MAX_PLACES and (position := text.rfind(word, 0, position)) >= 0:
        before = text[position - _REACH if position > _REACH else 0 : position].rpartition(".")[2]
        after = text[position : position + _REACH].partition(".")[0]
        found.append(Place(before + after, before.rpartition(";")[2] + after.partition(";")[0]))
    return found


def _around(word: str, own: Place, source: str) -> list[Place]:
    found = places(word, source)
    if len(found) == MAX_PLACES:
        # In a long list of records, the one that is meant is where the statement's rarest word is.
        rarest = min(filter(source.__contains__, unmarked(own.sentence)), key=source.count, default=".")
        found += [place for place in places(rarest, source) if word in place.clause]
    return found


def _match(word: str, own: Place, against: Place, says_both: bool) -> float:
    near, there, context = (
        set(meanings(own.clause)),
        set(meanings(against.clause)),
        meanings(against.sentence),
    )
    if not says_both and there <= near and (len(there) > 2 or len(near) <= 2 * len(there)):
        return 1.0
    match = len(near.intersection(context)) / len(near)
    if match <= 0.5:
        return match
    said = set(meanings(own.sentence))
    # Where the sources say both, only a whole statement can be told from its opposite.
    sure = len(said) > 1 and said.issubset(context) if says_both else len(near) > 1 or len(said) <= _SHORT
    if sure and (len(near) <= _SHORT or _same_neighbours(word, own.clause, against.clause)):
        return match
    return 0.5


def _same_neighbours(word: str, ours: str, theirs: str) -> bool:
    """On neither side of the word do the two clauses go on differently."""
    sides, meaning = [], meanings(word)
    for clause in (ours, theirs):
        before, found, after = "".join(dict.fromkeys(meanings(clause))).partition(meaning)
        if not found:
            return False
        sides.append((set(before[-2:]), set(after[:2])))
    return all(one & two or not (one and two) for one, two in zip(*sides, strict=True))


def _either_way(words: str) -> set[str]:
    return set(unmarked(words) + opposites(words))
