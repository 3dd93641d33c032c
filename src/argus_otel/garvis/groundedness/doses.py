"""A dose that belongs to another drug: "warfarin 50 mg" for "warfarin 5 mg and metoprolol 50 mg".

Texts are coded. A dose is three characters: `#`, its number and its unit.
"""

import re
from itertools import islice

from argus_otel.garvis.groundedness.lexicon import word_list
from argus_otel.garvis.groundedness.words import WORD, encode, meanings, wording

MAX_DOSES = 200
"""How many of the sources' doses in one unit are compared. Past it, the dose only has to be among them."""
UNITS = encode("mg mcg g ml units meq kg lb cm mm")

_REACH = 20
_DOSING = frozenset(meanings(encode(" ".join(word_list("dosing"))) + UNITS))
_EARLIER = re.compile(f".*(?:[.]|#.[{UNITS}])")
_LATER = re.compile(f"[+{WORD[1:-1]}]*")
_CLAUSE_END = re.compile("[;,&|]")


def is_misplaced(dose: str, before: str, after: str, source: str) -> bool:
    """The source gives the number in another unit, or the dose only to other subjects."""
    if dose not in source:
        return any(dose[:-1] + other in source for other in UNITS)
    subjects = _subjects(before[-_REACH:], after[:_REACH])
    if not subjects:
        return False
    places = [match.start() for match in islice(re.finditer(f"#.{dose[-1]}", source), MAX_DOSES + 1)]
    if len(places) > MAX_DOSES:
        return False
    has_another = False
    for at in places:
        theirs = _subjects(source[max(0, at - _REACH) : at], source[at + 3 : at + _REACH])
        if not source.startswith(dose, at):
            has_another |= subjects[0] in theirs
        elif not theirs or not set(theirs).isdisjoint(subjects):
            return False
    return has_another


def _subjects(before: str, after: str) -> list[str]:
    """The words that a dose is said of, nearest first: before it, else after it, else a clause earlier."""
    *earlier, own = _CLAUSE_END.split(_EARLIER.sub("", before, 1))
    following = _LATER.match(after)[0]  # type: ignore[index]
    return naming_words(own)[::-1] or naming_words(following) or naming_words("".join(earlier[-1:]))[::-1]


def naming_words(coded: str) -> list[str]:
    """Those that could name a drug."""
    return [word for word in meanings(wording(coded)) if word not in _DOSING]
