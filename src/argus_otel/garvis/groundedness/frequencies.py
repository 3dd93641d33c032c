"""How often something is done, read by value: "BID", "twice a day" and "every 12 hours" are the same."""

import re
from collections.abc import Iterator
from itertools import product
from math import isclose

from msgspec import Struct

from argus_otel.garvis.groundedness.lexicon import table
from argus_otel.garvis.groundedness.words import NUMBER_WORDS


class Frequency(Struct, frozen=True, gc=False):
    start: int
    end: int
    hours: tuple[float, ...]
    """From one time to the next. A range gives both of its ends."""
    at_night: bool | None = None
    is_bare: bool = False
    """It has no count, as in "daily" and "per day", so it may be loose, or go with a day's total."""
    pieces: int = 1
    """The 3 of "3 capsules a day", which may be taken at once or apart."""

    def agrees_with(self, other: "Frequency") -> bool:
        if {self.at_night, other.at_night} == {True, False}:
            return False
        pairs = product([*self.hours, self.hours[0] / self.pieces], other.hours)
        return any(isclose(ours, theirs, rel_tol=_FOUR_WEEKS_IN_A_MONTH) for ours, theirs in pairs)


_HOURS = {"h": 1, "d": 24, "w": 168, "m": 720}
_FOUR_WEEKS_IN_A_MONTH = 0.07
_COUNTS = NUMBER_WORDS | {"once": 1, "twice": 2, "thrice": 3, "other": 2}
_FIXED = {
    name.strip(): float(hours) for hours, names in table("frequencies", ":") for name in names.split(",")
}
_COUNT = r"(?:[1-9]\d?|one|two|three|four|five|six|seven|eight|ten|twelve)"
_TO = "(?: ?to ?| or | ?)"
_TIME_OF_DAY = r"(?:(?:every|each) (?:morning|evening|night)|nightly|at bedtime|q ?(?:am|pm|hs))"
_FREQUENCY = re.compile(
    # The look-ahead is only for speed.
    r"(?:(?<![a-z\d.])|(?=/))(?=[\d/q]|[bt].?i|bd|td|a[mt ]|da|e[aiv]|f[io]|in |mo|ni|on|per|s[ei]|t[ehw]|we)"
    r"(?:"
    rf"(?P<fixed>{'|'.join(map(re.escape, _FIXED))})"
    r"|(?P<both>(?:once |every day, |daily, )?(?:every |each |in the )?(?:morning|q?am)"
    r" and (?:once |again )?(?:every |each |in the |the |at )?"
    r"(?:evening|night|bedtime|q?pm|q?hs))"
    rf"|in (?P<parts>{_COUNT}) divided doses"
    rf"|(?:once )?(?:daily |a day )?(?P<time>{_TIME_OF_DAY})"
    rf"|(?:every |each |q ?)(?P<gaps>other |{_COUNT}(?:{_TO}{_COUNT})? ?)?"
    r"(?P<unit>hours?|days?|weeks?|months?|(?<=[\d ])[hdw]|hrs?|wks?)"
    rf"|(?P<times>(?:(?:once|{_COUNT}){_TO})??(?:once|twice|thrice|{_COUNT} ?(?:times?|x)) ?)?"
    r"(?:(?P<adverb>daily|weekly|monthly)|(?:a |per |each |every |/ ?)(?P<period>day|week|month))"
    r")(?![a-z\d])"
)
_NUMBER = re.compile(r"\d+|[a-z]+")
# "A day" is a frequency only after a quantity: "5 mg a day", but not "for a day".
_QUANTITY = re.compile(r"\d ?(?:m?c?g|ml|meq|[a-z]{2,8}s) $")
_PIECES = re.compile(rf"\b({_COUNT}) (?:doses|tablets|capsules|pills|puffs) $")
_PLAIN = bytes.maketrans(bytes(range(65, 91)) + b"-_?", bytes(range(97, 123)) + b"   ")


def find_frequencies(text: str) -> Iterator[Frequency]:
    plain = text.replace("\u00d7", "x").encode("ascii", "replace").translate(_PLAIN).decode()
    for match in _FREQUENCY.finditer(plain):
        start, end = match.span()
        if match["fixed"] or match["both"]:
            yield Frequency(start, end, (_FIXED.get(match[0], 12),))
        elif match["parts"]:
            yield Frequency(start, end, (24 / _counts(match["parts"])[0],))
        elif time := match["time"]:
            yield Frequency(start, end, (24,), at_night=not time.endswith(("morning", "am")))
        elif unit := match["unit"]:
            hours: tuple[float, ...] = tuple([_HOURS[unit[0]] * count for count in _counts(match["gaps"])])
            yield Frequency(start, end, hours, is_bare=not match["gaps"])
        elif not match[0].startswith("a ") or _QUANTITY.search(plain, max(0, start - 11), start):
            period = _HOURS[(match["adverb"] or match["period"])[0]]
            hours = tuple([period / count for count in _counts(match["times"])])
            pieces = None if match["times"] else _PIECES.search(plain, max(0, start - 16), start)
            yield Frequency(start, end, hours, None, not match["times"], _counts(pieces and pieces[1])[0])


def _counts(written: str | None) -> list[int]:
    counts = [int(word) if word.isdigit() else _COUNTS.get(word) for word in _NUMBER.findall(written or "")]
    return [count for count in counts if count] or [1]
