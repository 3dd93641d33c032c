"""Ids known by the label before them, or by their mix of letters and digits."""

import re

from argus_otel.phi.checksums import is_iban, is_vin
from argus_otel.phi.context import HIGH_IN_CASE, IN_RECORD, LIKELY, ONLY_IN_CASE, PERSONAL, SURE, Candidate
from argus_otel.phi.labels import Label
from argus_otel.phi.prose.cues import CALL, CODE, EXAMPLE, label_before
from argus_otel.phi.prose.dates import date_at
from argus_otel.phi.prose.numbers import NOT_IDS, Shape, any_of, digits_of, weigh_phone
from argus_otel.phi.view import View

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


_ID_TAIL = re.compile(r"0(?=[aA-]{0,24}+0)(?!0-aaa)(?:[0aA-]{2,}+|(?<=[aA-]0)0)")
_ID = re.compile(any_of(ID_SHAPES))
_MORE_GROUPS = re.compile(r"(?:[ ./_-]\d{2,12}\b(?![/:-]\d| ?(?:mg|y[or]|year|-year))){1,4}")
_PLACEHOLDER_ZIPS = ("00000", "12345", "99999")
_LIST_GAP = re.compile(r"""["']?(?:[,;]? (?:and|or|&) |[,;] ?|,?\r?\n[ *-]{0,8})["']?""")
_AFTER_LABEL = " \r\n:=*-[(\"'"
_PAYERS_POLICY = re.compile(
    r"(?:medical|clinical|coverage|payment|reimbursement) (?:policy|guideline)"
    r"|this policy (?:describes|addresses|outlines)"
)
_MADE_UP = re.compile(r"0123|1234|2345|3456|9876|4321|(\d)\1{3}")
_IN_SCHEMA = re.compile(r"description['\"]?:|you are a")
_DICOM_TAG = re.compile(r"""\w{8}["'](?::| vr=)""")
_HEX = re.compile(r"\d[0-9a-f]{10}")
_MIXED = re.compile(r"[a-z].*|\d+[a-z]+\d.*")
_PHONE_START = re.compile(r"0[ ).-]{0,2}+" * 7)
_PHONE_GROUPS = re.compile(r"\(?\+?\d{1,4}\)?(?:[ .-]?\(?\d{1,5}\)?){1,6}")
_LETTER_PREFIX = re.compile(r"(?<![A-Za-z])[A-Z]{1,4}[ _]$")
QUANTITY = re.compile(
    r"\.\d|,\d{3}\b|%|-? ?(?:mg|mcg|ml|g|kg|ms|units?|iu|cells|copies|bytes|tokens|times|days|years?|usd|dollars)\b"
    r"|(?<=\(00\d\d), ?\w{4}\)"  # or the first half of a DICOM tag
)


def find_ids(view: View, taken: bytearray) -> list[Candidate]:
    """Each word with digits is found from its first digit, then widened to the letters before it."""
    found, shape = [], view.shape
    first: Candidate | None = None  # of a list of labelled ids, which ends at `listed`
    listed = 0
    for tail in _ID_TAIL.finditer(shape):
        digit, end = tail.span()
        if (taken[digit] and taken[end - 1]) or (
            QUANTITY.match(view.lower, end) and shape[end : end + 5] != ".00.0"
        ):
            continue
        window = digit - 24 if digit > 24 else 0
        value = view.lower[window + len(shape[window:digit].rstrip("0aA-")) : end].lstrip("-")
        start = end - len(value)
        if (len(value) < 4 and not shape.startswith((" 00", ".00"), end)) or shape[start - 1 : start] == "$":
            continue
        value = value.rstrip("-")
        end = start + len(value)
        if first and _LIST_GAP.fullmatch(view.lower, listed, start) and _goes_on(view, first, start, end):
            listed = end
            found.append(Candidate(start, end, first.kind, first.weight, first.rule))
        elif candidate := _id(view, start, value):
            found.append(candidate)
            first, listed = candidate if candidate.rule == "labelled_id" else None, candidate.end
    return found


def _goes_on(view: View, first: Candidate, start: int, end: int) -> bool:
    """A list goes on in "MRNs: 998877, 1122334", and not in "MRN 998877, 99213"."""
    plural = view.before(first.start, 12).rstrip(_AFTER_LABEL).endswith("s")
    return plural or view.shape[start:end] == view.shape[first.start : first.end]


def _id(view: View, start: int, value: str) -> Candidate | None:
    if value.startswith("0x"):
        return None
    end = start + len(value)
    digits = view.shape.count("0", start, end)
    label = label_before(
        view, start, looks_like_id=digits > 5 or (digits > 3 and bool(_MIXED.fullmatch(value)))
    )
    after_capital = not label and view.shape.endswith(("A ", "A_"), 0, start)
    # As in "MRN: AB 1234".
    if after_capital and (prefix := _LETTER_PREFIX.search(view.text, max(0, start - 5), start)):
        label = label_before(view, prefix.start())
        start = prefix.start() if label else start
    if label and label.kind not in NOT_IDS:
        return _labelled(view, start, end, label)
    if len(value) > 6 and (match := _ID.fullmatch(value)):
        rule = match.lastgroup or ""
        kind, weight, _, check = ID_SHAPES[rule]
        if check(value) and not _is_code(view, start, value) and not EXAMPLE.before(view, start):
            return Candidate(start, end, kind, weight, rule)
    if CALL.before(view, start) and _PHONE_START.match(view.shape, start):
        return _labelled(view, start, end, Label("PHONE", LIKELY))
    return None


def _is_code(view: View, start: int, value: str) -> bool:
    """A hash, a trial's or a variant's number, a clinical code, a DICOM tag, or the end of a decimal."""
    if "vr" in view.said and _DICOM_TAG.match(view.lower, start):
        return True
    if _HEX.fullmatch(view.text, start, start + len(value)) and not value.isdigit():
        return True
    if value.startswith(("nct", "rs")) or view.shape.endswith("0.", 0, start):
        return True
    return CODE.before(view, start)


def _labelled(view: View, start: int, end: int, label: Label) -> Candidate | None:
    kind, weight = label
    if kind in ("DOB", "DATE"):
        return date_at(view, start, end) if view.shape[start:end] in ("000000", "00000000") else None
    if kind in ("PHONE", "FAX"):
        start -= view.text[start - 1 : start] in ("(", "+")
        groups = _PHONE_GROUPS.match(view.lower, start)
        if not groups or not 7 <= len(digits_of(groups[0])) <= 15:
            return None
        phone = Candidate(start, groups.end(), kind, weight, "labelled_phone")
        return weigh_phone(view, phone, label if weight is not LIKELY else None)
    if more := _MORE_GROUPS.match(view.lower, end):
        end = more.end()
    value = view.lower[start:end]
    if len(value) == 4 and value[:2] in ("19", "20") and kind not in ("MRN", "SSN"):  # "Medicare 2024"
        return None
    if kind == "ZIP":
        weight = ONLY_IN_CASE if value in _PLACEHOLDER_ZIPS else HIGH_IN_CASE
    elif kind == "MEMBER_ID" and "policy" in view.before(start, 16) and _of_payers_policy(view, start):
        weight = ONLY_IN_CASE
    if EXAMPLE.before(view, start):
        weight = LIKELY if weight is SURE and _looks_real(view, start, value) else IN_RECORD
    return Candidate(start, end, kind, weight, "labelled_id")


def _of_payers_policy(view: View, start: int) -> bool:
    """A payer numbers its rules as it does its members' contracts."""
    return bool(_PAYERS_POLICY.search(view.lower, start - 400, start + 400))


def _looks_real(view: View, start: int, value: str) -> bool:
    """People give real cases as examples. A schema or a prompt makes one up, and mostly by counting."""
    return not (_MADE_UP.search(digits_of(value)) or _IN_SCHEMA.search(view.lower, start - 300, start))
