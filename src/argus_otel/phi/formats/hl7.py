"""HL7 v2 segments, wherever they stand in a text. Delimiters are never part of a finding."""

import re
from itertools import accumulate, compress
from typing import NamedTuple

from argus_otel.phi.context import IN_RECORD, LIKELY, SURE, Candidate, Weight
from argus_otel.phi.view import View


class Field(NamedTuple):
    kind: str
    components: tuple[int, ...]
    weight: Weight = SURE


NAME = Field("NAME", (1, 2, 3))
ADDRESS = Field("ADDRESS", (1, 2, 3, 5, 8, 9, 10))
PHONE = Field("PHONE", (1, 4, 6, 7, 8, 12))
MRN, SSN, DOB = Field("MRN", (1,)), Field("SSN", (1,)), Field("DOB", (1,))
ACCOUNT, MEMBER, CLAIM = Field("ACCOUNT", (1,)), Field("MEMBER_ID", (1,)), Field("CLAIM", (1,))
LICENSE, TOWN = Field("LICENSE", (1, 2)), Field("LOCATION", (1,))
DATE, ORDER = Field("DATE", (1,), IN_RECORD), Field("ID", (1,), IN_RECORD)
PLACE, WARD = Field("LOCATION", (1,), IN_RECORD), Field("LOCATION", (2, 3, 4), IN_RECORD)
PROVIDER = Field("NAME", (1, 2, 3, 4), LIKELY)


def _fields(*rows: tuple[Field, tuple[int, ...]]) -> dict[int, Field]:
    return {number: field for field, numbers in rows for number in numbers}


SEGMENTS = {
    "MSH": _fields((PLACE, (3, 5)), (DATE, (6,))),  # MSH-1 is the separator, so these are MSH-4, 6 and 7
    "EVN": _fields((DATE, (2, 3, 6)), (PROVIDER, (5,)), (PLACE, (7,))),
    "PID": _fields(
        (MRN, (2, 3, 4, 21)), (NAME, (5, 6, 9)), (DOB, (7,)), (ADDRESS, (11,)), (TOWN, (12, 23)),
        (PHONE, (13, 14, 40)), (ACCOUNT, (18,)), (SSN, (19,)), (LICENSE, (20,)), (DATE, (29, 33)),
    ),
    "PD1": _fields((PLACE, (3,)), (PROVIDER, (4,)), (MRN, (10,))),
    "MRG": _fields((MRN, (1, 2, 4)), (ACCOUNT, (3, 5, 6)), (NAME, (7,))),
    "NK1": _fields(
        (NAME, (2, 26, 30)), (ADDRESS, (4, 32)), (PHONE, (5, 6, 31, 40, 41)), (DATE, (8, 9)), (PLACE, (13,)),
        (DOB, (16,)), (MRN, (12, 33)), (SSN, (37,)), (TOWN, (38,)),
    ),
    "PV1": _fields((WARD, (3, 6)), (ACCOUNT, (5, 19, 50)), (PROVIDER, (7, 8, 9, 17, 52)), (DATE, (44, 45))),
    "PV2": _fields((DATE, (8, 9, 14, 26, 33)), (PROVIDER, (13,))),
    "GT1": _fields(
        (ACCOUNT, (2, 19)), (NAME, (3, 4, 16, 42, 45)), (ADDRESS, (5, 17)), (PHONE, (6, 7, 18, 46)), (DOB, (8,)),
        (SSN, (12,)), (DATE, (13, 14, 24)),
    ),
    "IN1": _fields(
        (MEMBER, (8, 10, 36, 49)), (PLACE, (11,)), (DATE, (12, 13)), (CLAIM, (14,)), (NAME, (16,)), (DOB, (18,)),
        (ADDRESS, (19, 44)),
    ),
    "IN2": _fields((MEMBER, (1, 6, 8, 10, 26, 61)), (SSN, (2,)), (NAME, (7, 9, 22, 40, 49)), (PHONE, (50, 63))),
    "ORC": _fields((ORDER, (2, 3, 4)), (DATE, (9, 15)), (PROVIDER, (10, 11, 12)), (PLACE, (21,))),
    "OBR": _fields((ORDER, (2, 3)), (DATE, (6, 7, 8, 14, 22)), (PROVIDER, (10, 16, 28))),
    "OBX": _fields((DATE, (14, 19)), (PROVIDER, (16, 25)), (PLACE, (23,))),
    "SPM": _fields((ORDER, (2,)), (DATE, (17, 18))),
    "DG1": _fields((DATE, (5,)), (PROVIDER, (16,))),
    "PR1": _fields((DATE, (5,)), (PROVIDER, (8, 11, 12))),
    "AL1": _fields((DATE, (6,))),
    "ACC": _fields((DATE, (1,)), (PLACE, (3,))),
    "FT1": _fields((ORDER, (2,)), (DATE, (4, 5)), (PROVIDER, (20, 21))),
    "RXA": _fields((DATE, (3, 4)), (PROVIDER, (10,))),
    "ROL": _fields((PROVIDER, (4,)), (DATE, (5, 6))),
    "SCH": _fields((ORDER, (1, 2)), (PROVIDER, (12, 16, 20))),
    "TXA": _fields((DATE, (4, 6, 7, 8)), (PROVIDER, (5, 9, 10, 11)), (ORDER, (12,))),
}  # fmt: skip

# A segment ends with its line, its JSON string, or the next segment where line ends were lost.
_SEGMENT = re.compile(
    r"""\|(?<=(?<![A-Za-z0-9|^])[A-Z][A-Z][A-Z0-9]\|)"""
    r"""(?:[^\r\n"' ]++|["'](?!\s*+(?:[,}\])]|$))|[ ](?![A-Z][A-Z][A-Z0-9]\|[\d|]))*+"""
)
_VALUE = re.compile(r"""[^&\s"'\0](?:[^&"\0]*[^&\s"\0])?""")


def find_in_hl7(view: View) -> list[Candidate]:
    found: list[Candidate] = []
    for segment in _SEGMENT.finditer(view.text):
        offset = segment.start()
        name, values = view.text[offset - 3 : offset], segment[0].split("|")
        if name not in SEGMENTS or (name == "PID" and values[1].isalpha()):  # the header of a process list
            continue
        fields, lengths = SEGMENTS[name], list(accumulate(map(len, values)))
        for number in compress(range(len(values)), values):
            if number in fields:
                rule = f"hl7_{name}_{number + (name == 'MSH')}"
                _read_field(
                    values[number], offset + lengths[number - 1] + number, fields[number], rule, found
                )
    return found


def _read_field(value: str, offset: int, field: Field, rule: str, found: list[Candidate]) -> None:
    kind, components, weight = field
    for repeat in value.split("~"):
        for number, component in enumerate(repeat.split("^"), 1):
            if component and number in components:
                its_kind = (
                    "EMAIL" if "@" in component else "ID" if field is PROVIDER and number == 1 else kind
                )
                for part in _VALUE.finditer(component):
                    found.append(
                        Candidate(offset + part.start(), offset + part.end(), its_kind, weight, rule)
                    )
            offset += len(component) + 1
