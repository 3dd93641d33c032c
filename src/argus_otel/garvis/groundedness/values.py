"""Numbers, amounts, dates, times and ids, read by value: "$1,250.00" is 1250, "May 3" is in "2024-05-03"."""

import re
import string
from collections.abc import Iterator
from datetime import date
from time import gmtime
from typing import Literal

from msgspec import Struct

from argus_otel.garvis.groundedness.lexicon import word_list
from argus_otel.garvis.groundedness.words import NUMBER_WORDS, number_key

Kind = Literal["number", "count", "money", "percent", "date", "time", "id"]


class Value(Struct, gc=False):
    kind: Kind
    start: int
    end: int
    needs: tuple[str, ...]
    """In an answer, it is supported by a source that gives any of these keys."""
    gives: tuple[str, ...]
    number: float = 0.0

    @property
    def day(self) -> date | None:
        """The calendar day that a date names. One with no year is put in a leap year."""
        try:
            month, day, year, *_ = map(int, f"{self.needs[0]}/2024".split("/"))
            return date(year, month, day) if 1000 < year < 9000 else None
        except ValueError:
            return None


_MONTHS = {
    spelling: number
    for number, name in enumerate(word_list("months"), 1)
    for spelling in (name, name[:3], name[:4] if number == 9 else name)
}
_MONTH_ENDS = tuple({name[-2:] for name in _MONTHS})
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9}
_ID_CHARACTERS = string.ascii_letters + "_-"
_CURRENCIES = ("$", "\u20ac", "\u00a3", "$ ", "USD ")

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_ID_REST = re.compile(r"\w*+(?:(?:-(?![a-z]{3})|\.(?=\d|(?<=[A-Z]\d\d\.)[AX][\dAX]*\b))\w++)*+", re.ASCII)
_NOT_A_NUMBER = re.compile(
    r"(?=\d++(?:[-/:)\w]|\.\d|\s[AaPp]))(?:"  # only for speed
    r"(?P<iso>(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d|-\d)T?)"
    r"|(?P<us>(\d\d?)([-/.])(\d\d?)\7(\d{4}|\d\d)(?!\d|[-/.]\d))"
    r"|(?P<time>(\d\d?)(?::(\d\d|\d(?![ap]m))(:\d\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d(?!:))?)?(?!\d)|(?=\s?[AaPp]\.?[Mm]\b))"
    r"(?:\s?([AaPp])\.?[Mm]\b)?)"
    r"|(?P<id>\d{3}(?:\) ?|[-.])\d{2,3}[-.]\d{4}\b|\d++(?:-\d++){2,}+"
    r"|\d++(?:[A-Za-z]++\d|[A-Z]{3}|_|-(?=[A-Z]++\d))[\w-]*+))",
    re.ASCII,
)
_NUMBER = re.compile(
    r"(\d{1,3}(?:,\d{3})++(?!\d)(?:\.\d++)?|\d++(?:\.\d++)?)(st\b|nd\b|rd\b|th\b)?", re.ASCII
)
_NEXT_WORD = re.compile(r"(?: of |[ -])?([A-Za-z]{1,9}\b|%)")
_NEXT_CELL = re.compile(r",\w")
_YEAR = re.compile(r"\.?,?[ -]((?:19|20)\d\d)\b")
_LAST_DAY = re.compile(r"(?: ?[-\u2013] ?| (?:to|and|or|through) )(\d\d?)\b(?!:)")
_SPELLED = re.compile(" (two|three|four|five|six|seven|eight|nine|ten|twelve) (?!hundred|thousand|.illion)")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64}){1,4}")
_ID_FIELD = re.compile(r"(?:^id|_id|Id|ID)s?$")
_PLAIN_ID = re.compile(r"[A-Z]{5,20}|[A-Za-z_-]{0,20}\d\d?")
# No sign: the dash in "10-20", "10 -20", "5%-10%", "pre-2020" and "--5".
_SIGN = re.compile(r"(?<![^\s(\[:=,|\"'$\u20ac\u00a3])(?<![\d%] )(?<!\d[\"'])[-\u2212][$\u20ac\u00a3.]?$")
# "-2 tablets" at the start of a line may be either.
_BULLET = re.compile(r"(?:^|(?<=\n)|(?<=  )|(?<=\t))-\S{1,20} [A-Za-z]")
_SEPARATOR = re.compile(r"[\W_]+")


def find_values(text: str) -> Iterator[Value]:
    find = text.encode("ascii", "replace").translate(_DIGITS_TO_ZERO).find  # far faster than a pattern
    position = 0
    while (start := find(b"0", position)) >= 0:
        before = text[max(position, start - 40) : start]
        value = _prefixed_id(text, start, before) if before[-1:] in _ID_CHARACTERS and before else None
        value = value or _read(text, start, before)
        if "-" in before[-2:] or "\u2212" in before[-2:]:
            _read_sign(text, value)
        position = value.end
        yield value


def answer_values(text: str, field: str) -> list[Value]:
    """Besides those with digits: counts in words ("one" is too often none), addresses, and short ids in id fields."""
    if field and _ID_FIELD.search(field) and _PLAIN_ID.fullmatch(text):
        return [Value("id", 0, len(text), (), ())]
    found = list(find_values(text))
    if "@" in text:
        found += [Value("id", *match.span(), (), ()) for match in _EMAIL.finditer(text)]
    for match in _SPELLED.finditer(text):
        key = str(number := NUMBER_WORDS[match[1]])
        found.append(Value("count", *match.span(1), (key,), (), float(number)))
    return found


def _read_sign(text: str, value: Value) -> None:
    """A minus goes into the keys. `number` stays the size, which is what totals are made of."""
    sign = _SIGN.search(text, max(0, value.start - 2), value.start)
    if not sign or not value.number:
        return
    signed = tuple([f"-{key}" for key in value.needs])
    if _BULLET.match(text, sign.start()):
        value.needs, value.gives = value.needs + signed, value.gives + signed
    else:
        value.start, value.needs, value.gives = sign.start(), signed, signed


def _prefixed_id(text: str, start: int, before: str) -> Value | None:
    prefix = before[len(before.rstrip(_ID_CHARACTERS)) :].lstrip("-_")
    if prefix in ("", "x", "USD") or prefix[:-1].lower() in _MONTHS:
        return None
    end = _ID_REST.match(text, start).end()  # type: ignore[union-attr]
    if prefix.endswith("-") and prefix.islower() and end - start < 5:  # "under-18", "mid-2020"
        return None
    return _id(text, start - len(prefix), end)


def _id(text: str, start: int, end: int) -> Value:
    parts = _SEPARATOR.split(text[start:end].upper())
    key = "".join(parts)
    # An id is often cited by its tail, and a bare number with a prefix: "ending in 0803", "CLM-1234".
    tails = ["".join(parts[-2:]), parts[-1], key[-4:]] if len(parts) > 1 else [key.lstrip(_ID_CHARACTERS)]
    digits = key.lstrip(_ID_CHARACTERS)
    return Value("id", start, end, (key, f"bare {digits}"), (key, *tails, *parts[:3]))


def _read(text: str, start: int, before: str) -> Value:
    match = _NOT_A_NUMBER.match(text, start)
    if not match:
        return _number(text, _NUMBER.match(text, start), before)  # type: ignore[arg-type]
    end = match.end()
    match match.lastgroup:
        case "iso":
            return _date(start, end, int(match[3]), int(match[4]), int(match[2]))
        case "us":
            month, day, year = int(match[6]), int(match[8]), int(match[9])
            if year < 100:
                year += 2000 if year < 40 else 1900
            return _date(start, end, *((day, month) if month > 12 else (month, day)), year)
        case "time":
            return _time(match)
    return _id(text, start, end)


def _number(text: str, match: re.Match[str], before: str) -> Value:
    start, end = match.span()
    digits = "0." + match[1] if before.endswith((" .", " -.")) and match[1].isdigit() else match[1]
    if len(digits) > 30:
        return _id(text, start, end)
    following = _NEXT_WORD.match(text, end)
    word = following[1].lower() if following else ""
    money = before.endswith(_CURRENCIES) or word in ("dollars", "usd")
    near_month = word in _MONTHS or before[-4:-1].rstrip(".,").lower().endswith(_MONTH_ENDS)
    if (
        near_month
        and len(digits) <= 4
        and not money
        and (spelled := _spelled_date(text, match, before, following))
    ):
        return spelled
    key = number_key(digits)
    number = float(key)
    if following and word in _SCALES and (money or len(word) > 1 or word == "k"):
        number *= _SCALES[word]
        scaled = number_key(f"{number:.2f}")
        return Value("money" if money else "number", start, following.end(), (scaled,), (scaled, key), number)
    if word in ("%", "percent"):
        keys = (key, number_key(f"{number / 100:.6f}"))
        return Value("percent", start, end + (word == "%"), keys, keys, number)
    if money:
        return Value("money", start - before.endswith("$"), end, (key,), (key,), number)
    if word == "s" and len(digits) in (2, 4) and digits.endswith("0"):  # "the 1970s", "the '70s"
        decade = (f"decade {digits[-2]}",)
        return Value("number", start, end, (key, *decade), (key, *decade), number)
    if match[2]:
        return Value("number", start, end, (key,), (key, f"day {key}"), number)
    if "," in digits and (before.endswith(",") or _NEXT_CELL.match(text, end)):  # "20,500" may be two cells
        return Value("number", start, end, (key,), (key, *map(number_key, digits.split(","))), number)
    if len(digits) < 4 or not digits.isdigit():
        return Value("number", start, end, (key,), (key,), number)
    gives: tuple[str, ...] = (key, f"bare {digits}", digits[-4:] if len(digits) > 6 else digits)
    if len(digits) == 4 and digits.startswith(("19", "20")):
        gives += (f"decade {digits[2]}",)
    elif len(digits) in (8, 12, 14) and digits.startswith(("19", "20")):  # dates in HL7 and X12
        gives += _date(start, end, int(digits[4:6]), int(digits[6:8]), int(digits[:4])).gives
    elif len(digits) in (10, 13) and digits.startswith("1"):  # Unix time, in seconds or milliseconds
        moment = gmtime(int(digits[:10]))
        gives += _date(start, end, moment.tm_mon, moment.tm_mday, moment.tm_year).gives
    return Value("number", start, end, (key, digits), gives, number)


def _spelled_date(
    text: str, match: re.Match[str], before: str, following: re.Match[str] | None
) -> Value | None:
    start, end = match.span()
    digits = match[1]
    head = before[:-1].rstrip(".,") if before[-1:] in " -/\n\xa0" else ""
    name = head[len(head.rstrip(string.ascii_letters)) :]
    month = _MONTHS.get(name.lower()) if name != "may" or match[2] else None
    if month:
        start -= len(before) - before.rfind(name)
    elif following and following[1] != "may" and (month := _MONTHS.get(following[1].lower())):
        end = following.end()
    if not month or not digits.isdigit():
        return None
    if len(digits) == 4:
        key = f"{month}/{digits}y"
        return Value("date", start, match.end(), (key, f"bare {digits}"), (key, digits))
    if not 1 <= int(digits) <= 31:
        return None
    last = _LAST_DAY.match(text, end)
    year = _YEAR.match(text, last.end() if last else end)
    found = _date(start, year.end() if year else end, month, int(digits), int(year[1]) if year else 0)
    if last:
        found.gives += _date(start, end, month, int(last[1]), int(year[1]) if year else 0).gives
    return found


def _date(start: int, end: int, month: int, day: int, year: int) -> Value:
    # A source may leave out the year ("May 3"), or all but the day ("the 3rd").
    key = f"{month}/{day}"
    if not year:
        return Value("date", start, end, (key, f"day {day}"), (key, f"{key}/any", str(day), str(month)))
    needs = (f"{key}/{year}", f"{key}/any", f"day {day}", f"bare {year}{month:02}{day:02}")
    return Value("date", start, end, needs, (needs[0], key, f"{month}/{year}y", str(year), str(day)))


def _time(match: re.Match[str]) -> Value:
    hour, minute, half = int(match[11]), int(match[12] or 0), (match[14] or "").lower()
    if half and hour <= 12:
        hours = [hour % 12 + 12 * (half == "p")]
    elif hour > 12 or match[13] or match[11].startswith("0"):
        hours = [hour % 24]
    else:
        hours = [hour % 12, hour % 12 + 12]
    keys = tuple([f"{hour}:{minute}" for hour in hours])
    return Value("time", *match.span(), keys, (*keys, str(hour), str(hour % 12), str(minute)))
