"""Which mark sets off which format. A format is loaded and read only where the text has its marks."""

import re
from types import ModuleType

from argus_otel.loading import load
from argus_otel.phi.context import Candidate
from argus_otel.phi.labels import PATIENT_ROLES
from argus_otel.phi.lexicon import terms
from argus_otel.phi.view import View

_AFTER_KEY = re.compile(r""":(?:(?<=["']:)|(?<=" :))""")
_BEFORE_NESTED = re.compile(r":\r?\n[ -]++[\w -]++:")
_LONG_NUMBER = re.compile(r"0[0/-]{5}")
_ASSIGNED = PATIENT_ROLES | terms(
    "name first last fname lname firstname lastname fullname surname given family"
)
"""Rules for prose find the other values that an equals sign labels."""
_DICOM = terms("vr pn lo sh da ui")
KEYWORDS = _ASSIGNED | _DICOM | terms("insert input where")
_WHERE = re.compile(r"where\s[^=<>'(,]{0,400}+[=<>'(]")
_CONDITIONS = ("like '", " in (", " in(", "<>")
_SLOT = re.compile(r"\n(?:0(?:000?|0?:00)(?![0:.,]|-00-)|A[Aa]{1,3} 0{1,4}A?[ :])")  # a time or a bed
_ROWS = re.compile(r"\[\s*+[\[(]")


def find_in_formats(view: View) -> list[Candidate]:
    text, said = view.text, view.said
    found: list[Candidate] = []
    if ":" in text:
        if _AFTER_KEY.search(text):
            found += _format("json_fields").find_in_json(view)
        if "\n" in text and _BEFORE_NESTED.search(text):
            found += _format("yaml_fields").find_in_yaml(view)
    if "first" in said and "last" in said:
        found += _format("name_parts").find_name_parts(view)
    if "=" in text and not _ASSIGNED.isdisjoint(said):
        found += _format("assignments").find_in_assignments(view)
    if "where" in said and _WHERE.search(view.lower) and any(map(view.lower.__contains__, _CONDITIONS)):
        found += _format("sql").find_in_conditions(view)
    if "|" in text:
        found += _format("hl7").find_in_hl7(view)
    if "*" in text or ("|" in text and "NM1|" in text):
        found += _format("x12").find_in_x12(view)
    if not _DICOM.isdisjoint(said) and "00" in text:
        found += _format("dicom").find_in_dicom(view)
    if "\n" in text:
        found += _format("tables").find_in_tables(view)
        if "0" in view.shape and ("_" in text or "  " in text):
            found += _format("aligned").find_in_aligned(view)
        if "0" in view.shape and _SLOT.search(view.shape):
            found += _format("schedules").find_in_schedules(view)
    if "[" in text and _ROWS.search(text):
        found += _format("frames").find_in_row_lists(view)
    if "insert" in said:
        found += _format("frames").find_in_inserts(view)
    if "<" in text:
        found += _format("markup").find_in_xml(view)
        if "input" in said:
            found += _format("markup").find_in_form(view)
        if "</th>" in view.lower:
            found += _format("frames").find_in_html_tables(view)
    if "0" in view.shape and _LONG_NUMBER.search(view.shape):
        found += _format("bare_rows").find_in_bare_rows(view, besides=found)
    return found


def _format(name: str) -> ModuleType:
    return load(f"argus_otel.phi.formats.{name}")
