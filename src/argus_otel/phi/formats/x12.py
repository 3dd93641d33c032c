"""X12 segments (837, 835, 270, 271, 276, 277, 278, 834), wherever they stand in a text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from argus_otel.phi.context import IN_RECORD, LIKELY, SURE, Candidate, Weight
from argus_otel.phi.lexicon import terms
from argus_otel.phi.view import View

_PATIENT_ENTITIES = terms("IL QC 74 70 QD 03 GB GD S1 S3 E1 EI 31 LR")
_ELEMENTS = {
    "N3": {1: "ADDRESS", 2: "ADDRESS"},
    "N4": {1: "LOCATION", 3: "ZIP", 6: "LOCATION"},
    "PER": {2: "NAME", 4: "PHONE", 6: "PHONE", 8: "PHONE"},
    "DMG": {2: "DOB"},
    "CLM": {1: "ACCOUNT"},
    "CLP": {1: "ACCOUNT", 7: "CLAIM"},
    "SBR": {3: "MEMBER_ID"},
    "HCR": {2: "CLAIM"},
    "TRN": {2: "ID"},
    "DTP": {3: "DATE"},
    "DTM": {2: "DATE"},
    "INS": {12: "DATE"},
    "PAT": {6: "DATE"},
    "STC": {2: "DATE", 6: "DATE", 8: "DATE"},
    "PWK": {6: "ID"},
}
_ALWAYS_THE_PATIENTS = terms("DMG CLM CLP SBR HCR")
_OF_LAST_PARTY = terms("N3 N4 PER")
_REFERENCES = {
    qualifier: kind
    for kind, qualifiers in {
        "SSN": "SY",
        "MRN": "EA",
        "ACCOUNT": "EJ",
        "MEMBER_ID": "0F 18 1L 1W 23 49 6P F6 HJ IG NQ Q4 Y4",
        "CLAIM": "1K 9A 9C 9F BB D9 F8 G1 G3 NT",
    }.items()
    for qualifier in qualifiers.split()
}
_DECLARED_SEPARATOR = re.compile(r"ISA([^\w\s])0\d\1|NM1([^\w\s])(?:IL|QC)\2")
_AFTER_SEGMENT_ID = re.compile(r"\*(?<=A[A0]\*)\**+[^\s:,.]")  # quick to rule out in Markdown and code
_COMPOSITE_DATE = re.compile(r"(?<=D8[:>^<])\d{8}(?:-\d{8})?")


@lru_cache(maxsize=8)  # a pattern for each separator
def _segments(separator: str) -> re.Pattern[str]:
    names = "|".join([*_ELEMENTS, "NM1", "N1", "REF", "HI"])
    body = r"""(?:[^~\r\n"']++|'(?=[A-Za-z]))*+"""
    return re.compile(rf"(?<![\w{re.escape(separator)}])({names}){re.escape(separator)}{body}")


def find_in_x12(view: View) -> Iterator[Candidate]:
    declared = _DECLARED_SEPARATOR.search(view.text) if "NM1" in view.text else None
    separator = declared[1] or declared[2] if declared else "*"
    if not declared and not _AFTER_SEGMENT_ID.search(view.shape):
        return
    party = IN_RECORD
    for segment in _segments(separator).finditer(view.text):
        name, values = segment[1], segment[0].split(separator)
        kinds: dict[int, str] = _ELEMENTS.get(name, {})
        weight: Weight = (
            SURE if name in _ALWAYS_THE_PATIENTS else party if name in _OF_LAST_PARTY else IN_RECORD
        )
        if name == "NM1":
            party = SURE if values[1] in _PATIENT_ENTITIES else IN_RECORD
            kinds, weight = _party(values, party is SURE)
        elif name == "N1":
            party, kinds = IN_RECORD, {2: "LOCATION", 4: "NPI"} if values[1] == "PE" else {}
        elif name == "REF":
            kinds, weight = (
                {2: _REFERENCES.get(values[1], "ID")},
                SURE if values[1] in _REFERENCES else IN_RECORD,
            )
        elif name == "HI":
            for date in _COMPOSITE_DATE.finditer(view.text, *segment.span()):
                yield Candidate(*date.span(), "DATE", IN_RECORD, "x12_HI")
        offset = segment.start()
        for number, value in enumerate(values):
            kind = kinds.get(number)
            if kind and _is_value(kind, value):
                kind = "EMAIL" if "@" in value else kind
                yield Candidate(offset, offset + len(value.rstrip()), kind, weight, f"x12_{name}{number:02}")
            offset += len(value) + 1


def _party(values: list[str], is_patient: bool) -> tuple[dict[int, str], Weight]:
    names = dict.fromkeys((3, 4, 5), "NAME")
    if is_patient:
        return names | {9: "SSN" if values[8:9] == ["34"] else "MEMBER_ID"}, SURE
    npi = {9: "NPI"} if values[8:9] == ["XX"] else {}
    if values[2:3] == ["1"]:
        return names | npi, LIKELY
    return ({3: "LOCATION"} if values[1] in ("77", "85", "87", "FA") else {}) | npi, IN_RECORD


def _is_value(kind: str, value: str) -> bool:
    """A guide to the format writes "CLM*patient account number*amount"."""
    needed = (
        str.isalnum if kind in ("NAME", "LOCATION", "ADDRESS", "MEMBER_ID") or "@" in value else str.isdigit
    )
    return (
        any(map(needed, value)) or value.startswith("??") or (value.isupper() and kind == "ACCOUNT")
    ) and value[0] not in "<[{"
