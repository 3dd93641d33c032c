"""Numbers known by their shape. A label before one may say more."""

import re
from collections.abc import Callable, Iterator
from ipaddress import ip_address
from typing import NamedTuple

from argus_otel.phi.checksums import is_luhn
from argus_otel.phi.context import (
    CONTEXTUAL,
    HIGH_IN_CASE,
    IN_RECORD,
    LIKELY,
    LOW_IN_CASE,
    PERSONAL,
    SURE,
    Candidate,
    Weight,
)
from argus_otel.phi.labels import Label
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import (
    CARD,
    CODE,
    EXAMPLE,
    belongs_to_organisation,
    is_of_writer,
    label_before,
)
from argus_otel.phi.prose.dates import NUMERIC_DATES, date_at
from argus_otel.phi.view import View


class Shape(NamedTuple):
    kind: str
    weight: Weight
    pattern: str
    check: Callable[[str], bool] = bool


def digits_of(value: str) -> str:
    return "".join(filter(str.isdigit, value))


def _is_public_address(value: str) -> bool:
    try:
        return ip_address(value).is_global and len(value) > len("10.2.3.4")  # shorter ones are versions
    except ValueError:
        return False


def _is_card(value: str) -> bool:
    return is_luhn(digits_of(value))


_EXTENSION = r"(?: ?(?:x|ext\.?) ?\d{1,5})?"

NUMBER_SHAPES = {
    "ssn": Shape("SSN", SURE, r"\d{3}-\d\d-\d{4}", lambda value: not value.startswith("000")),
    "spaced_ssn": Shape("SSN", CONTEXTUAL, r"\d{3}[ .]\d\d[ .]\d{4}"),
    "card": Shape(
        "ACCOUNT", PERSONAL, r"[2-6]\d{3}(?:[ -]?\d{4}){2}[ -]?\d{1,7}|3\d{3}[ -]\d{6}[ -]\d{5}", _is_card
    ),
    "phone": Shape(
        "PHONE",
        HIGH_IN_CASE,
        r"(?:\+?1[ .-]?|001-)?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}[./-]\d{3}[.-])\d{4}" + _EXTENSION,
    ),
    "international_phone": Shape(
        "PHONE",
        HIGH_IN_CASE,
        r"\+[1-9]\d{0,2}(?: ?\(0\)\d{0,2})?(?:[ .-]?\(?\d{1,4}\)?){2,6}" + _EXTENSION,
        lambda v: len(digits_of(v)) > 9,
    ),
    "spaced_phone": Shape("PHONE", CONTEXTUAL, r"[2-9]\d\d \d{3}[ -]\d{4}"),
    "local_phone": Shape("PHONE", IN_RECORD, r"[2-9]\d\d-\d{3}[1-9](?! ?(?:mg|ml|mcg))"),
    "trunk_phone": Shape(
        "PHONE",
        LIKELY,
        r"(?:0[1-9]\d{0,3}|\(0[1-9]\d{0,2}\))(?:[ .-]\d{2,4}){2,4}",
        lambda v: 9 <= len(digits_of(v)) <= 11 and "-" not in v[:3],
    ),
    "ipv4": Shape("IP_ADDRESS", LIKELY, r"\d{1,3}(?:\.\d{1,3}){3}", _is_public_address),
    "date": Shape("DATE", CONTEXTUAL, NUMERIC_DATES),
}


def any_of(shapes: dict[str, Shape]) -> str:
    return "|".join(f"(?P<{name}>{shape.pattern})" for name, shape in shapes.items())


# Text from a PDF runs a number into the words beside it, as in "Smith03/14/1980MRN".
_AFTER_WORD = r"(?<=[a-z]{3})(?=\d{3}-\d\d\d?-\d{4}|\d\d?/\d\d?/\d{4})"
_BEFORE_WORD = r"(?=[a-z]{3})(?:(?<=[/-]\d\d[/-]\d{4})|(?<=/\d/\d{4})|(?<=-\d{3}-\d{4}))"
_NUMBER_RUN = re.compile(
    r"0(?<!00)(?:(?<![aA]0)|(?=00-000?-0000|0?/00?/0000))(?:0{0,11}+[ ()./-]{1,2}0[0 ()./-]{0,80}|0{10,19})"
)
_NUMBER = re.compile(
    rf"(?=[\d(+])(?:(?<![a-z\d$])|{_AFTER_WORD})(?<!\d[.-])(?:{any_of(NUMBER_SHAPES)})"
    rf"(?:(?![^\Wt_]|t\D|[.-]\d)|{_BEFORE_WORD})"
)
_IN_LONGER_NAME = re.compile(r"(?<=_)|(?<=[a-z][.-])(?<!dob.)")
_USUAL_CARD = re.compile(r"(?:4\d|5[1-5]|60|65)\d{14}|3[47]\d{13}|\d{4}[ -].*")
_STOCK_SSNS = terms("123-45-6789 987-65-4321 111-22-3333 111-11-1111 555-55-5555 999-99-9999 078-05-1120")
TOLL_FREE = re.compile(r"\+?1?\W{0,2}8(00|33|44|55|66|77|88)\D")
NOT_IDS = terms("NAME LOCATION ADDRESS AGE EMAIL IP_ADDRESS")


def find_numbers(view: View, taken: bytearray) -> Iterator[Candidate]:
    done = 0
    for run in _NUMBER_RUN.finditer(view.shape):
        start, end = run.span()
        is_decimal_or_range = run[0].count("0") < 4 and "/" not in run[0]
        if is_decimal_or_range or taken.find(0, start, end) < 0:
            continue
        position = max(done, start - 1)
        while (
            position < end
            and (match := _NUMBER.search(view.lower, position, end + 24))
            and match.start() < end
        ):
            position = done = match.end()
            if candidate := _shaped(view, match):
                yield candidate


def _shaped(view: View, match: re.Match[str]) -> Candidate | None:
    rule, (start, end) = match.lastgroup or "", match.span()
    kind, weight, _, check = NUMBER_SHAPES[rule]
    unmistakable = rule in ("ssn", "phone")  # "export_512-44-9087.pdf" counts; "gpt-4o-2024-08-06" does not
    if not unmistakable and _IN_LONGER_NAME.match(view.lower, start):
        return None
    if view.shape.endswith("A", 0, start) and match[0][0].isdigit() and not label_before(view, start):
        return None  # "SKU123-456-7890"
    if kind == "DATE":
        return date_at(view, start, end)
    if rule == "card" and not _USUAL_CARD.fullmatch(match[0]) and not CARD.before(view, start):
        return None  # one long number in ten has a good check digit
    label = label_before(view, start)
    if kind == "IP_ADDRESS" and label and label.kind == kind and not check(match[0]):
        return Candidate(start, end, kind, label.weight, "labelled_ip")
    if not check(match[0]) or (not unmistakable and CODE.before(view, start)):
        return None
    if kind == "PHONE":
        return weigh_phone(view, Candidate(start, end, kind, weight, rule), label)
    if label and label.weight is SURE and label.kind not in NOT_IDS:
        kind, weight = label
    if EXAMPLE.before(view, start):
        if rule != "ssn" or (match[0] in _STOCK_SSNS and not label):
            weight = IN_RECORD
        elif match[0] in _STOCK_SSNS or not label:
            weight = LIKELY
    return Candidate(start, end, kind, weight, rule)


def weigh_phone(view: View, phone: Candidate, label: Label | None) -> Candidate | None:
    if TOLL_FREE.match(view.lower, phone.start):
        return None
    if label and label.kind in ("PHONE", "FAX"):
        phone.kind = label.kind
        phone.weight = HIGH_IN_CASE if label.kind == "FAX" or is_of_writer(view, phone.start) else SURE
    if EXAMPLE.before(view, phone.start):
        phone.weight = IN_RECORD
    elif belongs_to_organisation(view, phone.start):
        phone.weight = LOW_IN_CASE
    return phone
