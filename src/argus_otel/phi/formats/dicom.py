"""DICOM attributes by their tag numbers, in a dump, JSON or XML. `labels.py` knows their keywords."""

import re
from collections.abc import Iterator
from itertools import chain

from argus_otel.phi.context import IN_RECORD, LIKELY, PERSONAL, SURE, Candidate
from argus_otel.phi.labels import Label, fits
from argus_otel.phi.view import View

TAGS = {
    tag: Label(kind, weight)
    for kind, weight, tags in (
        ("NAME", SURE, "00100010 00101001 00101005 00101060 00102297"),
        ("MRN", SURE, "00100020 00101000 00101090"),
        ("DOB", SURE, "00100030"),
        ("ADDRESS", SURE, "00101040"),
        ("PHONE", SURE, "00102154"),
        ("ACCOUNT", SURE, "00080050 00380010"),  # the accession and the admission
        (
            "DATE",
            PERSONAL,
            "00080020 00080021 00080022 00080023 0008002A 001021D0 00380020 00400002 00400244",
        ),
        ("NAME", LIKELY, "00080090 00081048 00081050 00081060 00081070 00321032 00400006"),  # the staff
        ("LOCATION", IN_RECORD, "00080080 00080081"),
        ("DEVICE_ID", IN_RECORD, "00181000"),
        ("ID", IN_RECORD, "00080018 0020000D 0020000E 00200010"),  # of the image, the series and the study
    )
    for tag in tags.split()
}

_VR = "(?:PN|LO|SH|ST|DA|DT|UI)"
_QUOTED = r"""'(?:[^'\n]|'(?=\w)){0,200}+'|"[^"\n]{0,200}+["]"""
_IN_DUMP = re.compile(
    rf"""\((00\w\w),\ ?(\w{{4}})\)\ (?:
    {_VR}\ (?:\#\d+\ )?\[([^\]\n]{{1,200}}+)  # dcmdump and dcm4che
    |[\w '()/-]{{0,64}}?\b{_VR}:\ ({_QUOTED}|\[[^\]\n]{{1,200}}+|[^\r\n"]{{1,200}}+))  # pydicom""",
    re.VERBOSE,
)
_IN_JSON = re.compile(r"""(00\w\w)(\w{4})["']\s*+:\s*+\{[^{}\[]{0,200}?["']Value["']:\s*+\[([^\]]{1,600}+)""")
_IN_XML = re.compile(r'tag="(00\w\w)(\w{4})"[^<>]{0,200}+>\s*+<Value[^<>]{0,40}+>([^<>]{1,200}+)')
_STRING = re.compile(rf"(?:{_QUOTED})(:?)")
_NAME_PART = re.compile(r"[^^=\\ ](?:[^^=\\]*[^^=\\ ])?")
_REMOVED = ("anon", "removed", "deidentified")


def find_in_dicom(view: View) -> Iterator[Candidate]:
    for element in chain(*(layout.finditer(view.text) for layout in (_IN_DUMP, _IN_JSON, _IN_XML))):
        if label := TAGS.get((element[1] + element[2]).upper()):
            for start, end in _values(view, *element.span(element.lastindex or 0)):
                yield from _in_value(view, label, start, end)


def _values(view: View, start: int, end: int) -> list[tuple[int, int]]:
    """The strings of a list, but not the "Alphabetic" that keys a name. A bare value is taken whole."""
    if view.text[start:end].lstrip()[:1] not in "'\"[{":
        return [(start, end)]
    strings = _STRING.finditer(view.text, start, end)
    return [(string.start() + 1, string.end() - 1) for string in strings if not string[1]]


def _in_value(view: View, label: Label, start: int, end: int) -> Iterator[Candidate]:
    if view.lower.startswith(_REMOVED, start):
        return
    parts = _NAME_PART.finditer(view.text, start, end)
    for span in map(re.Match.span, parts) if label.kind == "NAME" else [(start, end)]:
        value, first, last = view.trimmed(*span)
        if fits(label.kind, value):
            yield Candidate(first, last, label.kind, label.weight, "dicom_tag")
