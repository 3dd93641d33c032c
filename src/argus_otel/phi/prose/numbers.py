"""Numbers and ids: known by their shape, by the label before them, or by both."""

import re
from collections.abc import Callable, Iterator
from ipaddress import ip_address
from typing import NamedTuple

from argus_otel.phi.checksums import is_iban, is_luhn, is_vin
from argus_otel.phi.context import (
    CONTEXTUAL,
    HIGH_IN_CASE,
    IN_RECORD,
    LIKELY,
    PERSONAL,
    SURE,
    Candidate,
    Weight,
)
from argus_otel.phi.labels import Label
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.cues import belongs_to_organisation, in_instructions, is_example, label_before
from argus_otel.phi.prose.dates import NUMERIC_DATES, date_at
from argus_otel.phi.view import View


class Shape(NamedTuple):
    kind: str
    weight: Weight
    pattern: str
    check: Callable[[str], bool] = bool


def _digits(value: str) -> str:
    return "".join(filter(str.isdigit, value))


def _is_public_address(value: str) -> bool:
    try:
        return ip_address(value).is_global and len(value) > len("10.2.3.4")  # shorter ones are versions
    except ValueError:
        return False


def _is_card(value: str) -> bool:
    return is_luhn(_digits(value))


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
        lambda v: len(_digits(v)) > 9,
    ),
    "spaced_phone": Shape("PHONE", CONTEXTUAL, r"[2-9]\d\d \d{3}[ -]\d{4}"),
    "local_phone": Shape("PHONE", IN_RECORD, r"[2-9]\d\d-\d{3}[1-9](?! ?(?:mg|ml|mcg))"),
    "trunk_phone": Shape(
        "PHONE",
        LIKELY,
        r"(?:0[1-9]\d{0,3}|\(0[1-9]\d{0,2}\))(?:[ .-]\d{2,4}){2,4}",
        lambda v: 9 <= len(_digits(v)) <= 11 and "-" not in v[:3],
    ),
    "ipv4": Shape("IP_ADDRESS", LIKELY, r"\d{1,3}(?:\.\d{1,3}){3}", _is_public_address),
    "date": Shape("DATE", CONTEXTUAL, NUMERIC_DATES),
}
_MBI_LETTER = "[ac-hjkmnp-rt-y]"
_MBI_ANY = "[0-9ac-hjkmnp-rt-y]"
ID_SHAPES = {
    "medicare_id": Shape(
        "MEMBER_ID", SURE, rf"[1-9](?:{_MBI_LETTER}{_MBI_ANY}\d-?){{2}}{_MBI_LETTER}{{2}}\d\d"
    ),
    "iban": Shape("ACCOUNT", PERSONAL, r"[a-z]{2}\d\d[a-z0-9]{4}\d{7}[a-z0-9]{0,16}", is_iban),
    "vin": Shape("VEHICLE_ID", PERSONAL, r"[1-5j-z][a-hj-npr-z][a-hj-npr-z0-9]{10}\d{5}", is_vin),
    "prefixed_mrn": Shape("MRN", SURE, r"mrn-?[a-z-]{0,6}\d{4}[a-z0-9-]*"),
    "prefixed_claim": Shape("CLAIM", PERSONAL, r"(?:clm|claim)-?\d[\d-]{4,}[a-z0-9-]*"),
    "id_in_record": Shape(
        "ID",
        IN_RECORD,
        r"[a-z]{1,5}-?\d{6,12}(?:-?[a-z0-9]{1,3})?|\d{7,12}[a-z]{0,2}|[a-z]{1,4}-\d{4,5}-?\d{2,6}|\d{3}-\d{3}-\d{3}",
    ),
}


def _any_of(shapes: dict[str, Shape]) -> str:
    return "|".join(f"(?P<{name}>{shape.pattern})" for name, shape in shapes.items())


_NUMBER_RUN = re.compile(r"0(?<![0aA]0)(?:0{0,11}+[ ()./-]{1,2}0[0 ()./-]{0,80}|0{10,19})")
_NUMBER = re.compile(rf"(?=[\d(+])(?<![a-z\d$])(?<!\d[.-])(?:{_any_of(NUMBER_SHAPES)})(?![^\Wt_]|t\D|[.-]\d)")
_IN_LONGER_NAME = re.compile(
    r"(?<=_)|(?<=[a-z][.-])"
)  # "gpt-4o-2024-08-06", but "export_512-44-9087.pdf" counts
_ID_TAIL = re.compile(r"0(?=[aA-]{0,24}+0)(?!0-aaa)(?:[0aA-]{2,}+|(?<=[aA-]0)0)")
_ID = re.compile(_any_of(ID_SHAPES))
_MORE_GROUPS = re.compile(r"(?:[ ./_-]\d{2,12}\b(?![/:-]\d| ?(?:mg|y[or]|year|-year))){1,4}")
_PHONE_GROUPS = re.compile(r"\(?\+?\d{1,4}\)?(?:[ .-]?\(?\d{1,5}\)?){1,6}")
_LETTER_PREFIX = re.compile(r"(?<![A-Za-z])[A-Z]{1,4}[ _]$")
_QUANTITY = re.compile(
    r"\.\d|,\d{3}\b|%|-? ?(?:mg|mcg|ml|g|kg|ms|units?|iu|cells|copies|bytes|tokens|times|days|years?|usd|dollars)\b"
)
_TOLL_FREE = re.compile(r"\+?1?\W{0,2}8(00|33|44|55|66|77|88)\D")
_CALL_CUE = re.compile(r"\b(?:call|text|reach|reached|contact|messages?|number)(?: \w+){0,3}\W{1,3}$")
_CODE_CUE = re.compile(
    r"\b(?:ndc|snomed|sct|loinc|rxnorm|rxcui|pmid|cpt|icd|code|version|doi|isbn)\b[^\n]{0,12}$|\b(?:nct|rs)$"
)
_NOT_IDS = terms("NAME LOCATION ADDRESS AGE EMAIL IP_ADDRESS")


def find_numbers(view: View) -> Iterator[Candidate]:
    done = 0
    for run in _NUMBER_RUN.finditer(view.shape):
        if run[0].count("0") < 4 and "/" not in run[0]:  # a decimal or a range
            continue
        position = max(done, run.start() - 1)
        while (match := _NUMBER.search(view.lower, position, run.end() + 24)) and match.start() < run.end():
            position = done = match.end()
            if candidate := _shaped(view, match):
                yield candidate
    for tail in _ID_TAIL.finditer(view.shape):
        head = view.shape[max(0, tail.start() - 24) : tail.start() + 1].rstrip("0aA-")
        start = max(0, tail.start() - 24) + len(head)
        value = view.lower[start : tail.end()]
        grouped = len(value) == 3 and view.shape.startswith((" 00", ".00"), tail.end())
        if (len(value) > 3 or grouped) and (
            candidate := _id(view, start + len(value) - len(value.lstrip("-")), value.strip("-"))
        ):
            yield candidate


def _shaped(view: View, match: re.Match[str]) -> Candidate | None:
    rule, (start, end) = match.lastgroup or "", match.span()
    kind, weight, _, check = NUMBER_SHAPES[rule]
    if rule not in ("ssn", "phone") and _IN_LONGER_NAME.match(view.lower, start):
        return None
    if kind == "DATE":
        return date_at(view, start, end)
    label = label_before(view, start)
    if kind == "IP_ADDRESS" and label and label.kind == kind and not check(match[0]):
        return Candidate(start, end, kind, label.weight, "labelled_ip")
    if not check(match[0]) or _CODE_CUE.search(view.before(start, 24)):
        return None
    if kind == "PHONE":
        return _phone(view, Candidate(start, end, kind, weight, rule), label)
    if label and label.weight is SURE and label.kind not in _NOT_IDS:
        kind, weight = label
    return Candidate(start, end, kind, IN_RECORD if is_example(view, start) else weight, rule)


def _phone(view: View, phone: Candidate, label: Label | None) -> Candidate | None:
    if _TOLL_FREE.match(view.lower, phone.start):
        return None
    if label and label.kind in ("PHONE", "FAX"):
        phone = phone._replace(
            kind=label.kind,
            weight=HIGH_IN_CASE if label.kind == "FAX" or in_instructions(view, phone.start) else SURE,
        )
    if belongs_to_organisation(view, phone.start) or is_example(view, phone.start):
        return phone._replace(weight=IN_RECORD)
    return phone


def _id(view: View, start: int, value: str) -> Candidate | None:
    end = start + len(value)
    digits = view.shape.count("0", start, end)
    if (_QUANTITY.match(view.lower, end) and not view.shape.startswith(".00.0", end)) or view.text[
        start - 1 : start
    ] == "$":
        return None
    label = label_before(view, start, looks_like_id=digits > 5 or (digits > 3 and value[0].isalpha()))
    if (
        not label
        and value.isdigit()
        and (prefix := _LETTER_PREFIX.search(view.text, max(0, start - 5), start))
    ):
        label = label_before(view, prefix.start())
        start = prefix.start() if label else start
    if label and label.kind not in _NOT_IDS:
        return _labelled(view, start, end, label)
    if len(value) > 6 and (match := _ID.fullmatch(value)):
        rule = match.lastgroup or ""
        kind, weight, _, check = ID_SHAPES[rule]
        in_decimal = view.shape[max(0, start - 2) : start] == "0."
        if (
            check(value)
            and not in_decimal
            and not is_example(view, start)
            and not _CODE_CUE.search(view.before(start, 24) + value[:3].rstrip("0123456789"))
        ):
            return Candidate(start, end, kind, weight, rule)
    if value[0].isdigit() and _CALL_CUE.search(view.before(start)):
        return _labelled(view, start, end, Label("PHONE", LIKELY))
    return None


def _labelled(view: View, start: int, end: int, label: Label) -> Candidate | None:
    kind, weight = label
    if kind in ("DOB", "DATE"):
        return date_at(view, start, end) if view.shape[start:end] in ("000000", "00000000") else None
    if kind in ("PHONE", "FAX"):
        start -= view.text[start - 1 : start] in ("(", "+")
        groups = _PHONE_GROUPS.match(view.lower, start)
        if not groups or not 7 <= len(_digits(groups[0])) <= 15:
            return None
        phone = Candidate(start, groups.end(), kind, weight, "labelled_phone")
        return _phone(view, phone, label if weight is not LIKELY else None)
    if more := _MORE_GROUPS.match(view.lower, end):
        end = more.end()
    value = view.lower[start:end]
    if len(value) == 4 and value[:2] in ("19", "20") and kind not in ("MRN", "SSN"):  # "Medicare 2024"
        return None
    if kind == "ZIP":
        weight = HIGH_IN_CASE
    return Candidate(start, end, kind, IN_RECORD if is_example(view, start) else weight, "labelled_id")
