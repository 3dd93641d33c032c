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
_ONCE = encode("1")
_FREQUENCY = re.compile(f"{WORD}{{0,3}}?(?:(#.){encode('times')})?{encode('daily')}(?![#,&|])")
_CLAUSE_END = re.compile("[;,&|]")


def is_misplaced(dose: str, before: str, after: str, source: str) -> bool:
    """The source gives the number in another unit, the dose only to other subjects, or at another frequency."""
    if dose not in source:
        return any(dose[:-1] + other in source for other in UNITS)
    subjects = _subjects(before[-_REACH:], after[:_REACH])
    if not subjects:
        return False
    places = [match.start() for match in islice(re.finditer(f"#.{dose[-1]}", source), MAX_DOSES + 1)]
    if len(places) > MAX_DOSES:
        return False
    has_another, frequency = False, _frequency(after)
    for at in places:
        theirs = _subjects(source[max(0, at - _REACH) : at], source[at + 3 : at + _REACH])
        if not source.startswith(dose, at):
            has_another |= subjects[0] in theirs
        elif not theirs or not set(theirs).isdisjoint(subjects):
            given = _frequency(source[at + 3 : at + _REACH])
            if not (frequency and given) or given == frequency:
                return False
            has_another = True
    return has_another


def _frequency(after: str) -> str:
    """How many times a day, where the words that follow a dose say so."""
    found = _FREQUENCY.match(after)
    return (found[1] or _ONCE) if found else ""


def _subjects(before: str, after: str) -> list[str]:
    """The words that a dose is said of, nearest first: before it, else after it, else a clause earlier."""
    *earlier, own = _CLAUSE_END.split(_EARLIER.sub("", before, 1))
    following = _LATER.match(after)[0]  # type: ignore[index]
    return _words(own)[::-1] or _words(following) or _words("".join(earlier[-1:]))[::-1]


def _words(coded: str) -> list[str]:
    return [word for word in meanings(wording(coded)) if word not in _DOSING]
