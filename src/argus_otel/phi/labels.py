"""What a label says of its value. One vocabulary serves prose, JSON keys, XML tags and table headers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from argus_otel.phi.context import (
    CONTEXTUAL,
    IN_RECORD,
    LIKELY,
    ONLY_BESIDE_PATIENT,
    ONLY_IN_CASE,
    PERSONAL,
    SURE,
    Weight,
)
from argus_otel.phi.lexicon import FUNCTION_WORDS, terms

MAX_KEY_CHARS = 64


class Label(NamedTuple):
    kind: str
    weight: Weight


def _table(*rows: tuple[str, Weight, str]) -> dict[str, Label]:
    """Phrases are joined without spaces, so "birth date", "birthDate" and "birthdate" are one."""
    return {
        phrase.replace(" ", "").strip(): Label(kind, weight)
        for kind, weight, phrases in rows
        for phrase in phrases.split(",")
    }


# These name their value by themselves.
_LABELS = _table(
    ("MRN", SURE, "mrn, mrns, medical record, med rec, medrec, empi"),
    ("SSN", SURE, "ssn, ssns, social security, soc sec, my social, his social, her social"),
    ("MEMBER_ID", SURE, "mbi, mbis, hicn, medicare beneficiary, medicaid cin, dod id"),
    ("DOB", SURE, "dob, d o b, date of birth, birth date, birth dt, birth time, bday"),
    ("DOB", SURE, "dobs, dates of birth, birth dates, birth date time"),
    ("DOB", PERSONAL, "born, birthday"),
    ("DATE", PERSONAL, "dos, date of service, service date, admit date, admission date, date of admission"),
    (
        "DATE",
        PERSONAL,
        "discharge date, date of discharge, date of death, death date, visit date, date of visit",
    ),
    ("DATE", PERSONAL, "deceased date time, encounter date, appointment date, surgery date, date of surgery"),
    ("DATE", PERSONAL, "admit time, admission time, discharge time, death time, dod, date of injury"),
    ("DATE", ONLY_IN_CASE, "claim from date, claim thru date, contact date, study date"),
    ("NAME", PERSONAL, "first name, last name, middle name, given name, family name, maiden name, surname"),
    ("NAME", PERSONAL, "full name, fname, lname, legal name, preferred name, nickname"),
    ("PHONE", PERSONAL, "phone, phones, telephone, tel, ph, cell, mobile, cellphone, pager, callback"),
    ("FAX", PERSONAL, "fax, facsimile"),
    ("EMAIL", PERSONAL, "email, emails, email address"),
    ("ADDRESS", PERSONAL, "street, street address, home address, mailing address, address line"),
    ("ADDRESS", ONLY_IN_CASE, "address, addr, add line"),
    ("LOCATION", IN_RECORD, "institution name"),
    ("LOCATION", ONLY_IN_CASE, "city, town, county, birth place, place of birth, latitude, longitude"),
    (
        "LOCATION",
        IN_RECORD,
        "facility, facility name, hospital, hospital name, clinic, clinic name, employer",
    ),
    ("ZIP", ONLY_IN_CASE, "zip, zip code, postal code, post code"),
    ("AGE", ONLY_IN_CASE, "age"),
    ("NPI", LIKELY, "npi, npis, national provider"),
    ("LICENSE", SURE, "drivers license, driver s license, driver license, drivers licence, driver s licence"),
    ("LICENSE", PERSONAL, "dea, passport"),
    ("VEHICLE_ID", SURE, "vin, vins, license plate, licence plate"),
    ("ACCOUNT", PERSONAL, "iban, credit card, debit card, cc"),
    ("IP_ADDRESS", CONTEXTUAL, "ip, ip address"),
)
# These need "id" or "number" after them, or a value that looks like nothing but an id.
_ID_LABELS = _table(
    ("MRN", SURE, "patient, pt, pat, chart, mr, health record"),
    (
        "MEMBER_ID",
        SURE,
        "member, mbr, subscriber, beneficiary, insured, insurance, ins, hbn, medicare, medicaid",
    ),
    ("MEMBER_ID", SURE, "health plan, insurance plan, insurance policy, enrollee, hic, hmo, nhs"),
    ("MEMBER_ID", SURE, "bene, desynpuf, sbscr, medicaid recipient"),
    (
        "CLAIM",
        SURE,
        "claim, clm, claim control, patient control, icn, prior auth, prior authorization, precert",
    ),
    ("ACCOUNT", SURE, "patient account, encounter, csn, hadm, accession, guarantor"),
    ("SSN", SURE, "ss"),
    ("MRN", ONLY_IN_CASE, "record, rec, hospital, emr, ehr, medical"),
    ("MEMBER_ID", ONLY_IN_CASE, "plan, group, grp, health"),
    ("CLAIM", ONLY_IN_CASE, "auth, authorization, pa, referral, appeal, dcn"),
    ("ACCOUNT", ONLY_IN_CASE, "visit, fin, admission, specimen, rx, prescription, billing"),
    (
        "ID",
        ONLY_BESIDE_PATIENT,
        "case, file, ref, reference, site, subject, participant, confirmation, employee, student",
    ),
    ("ID", ONLY_BESIDE_PATIENT, "person, donor, recipient"),
)
# These are sure as "account number", but software has account ids and device ids of its own.
_NUMBER_LABELS = _table(
    ("ACCOUNT", SURE, "account, acct, card"),
    ("MEMBER_ID", SURE, "policy"),
    ("LICENSE", SURE, "license, licence, lic, dl, certificate"),
    ("DEVICE_ID", PERSONAL, "serial, sn, s n, device, udi, implant, imei"),
    ("VEHICLE_ID", PERSONAL, "plate, vehicle, vehicle identification"),
)
_NOT_LABELS = terms("""
    medicalpolicy clinicalpolicy coveragepolicy paymentpolicy reimbursementpolicy serveraddress peeraddress
    clientaddress localaddress remoteaddress socketaddress macaddress memoryaddress maxage minage notabene
""")
_PHRASES = _NOT_LABELS.union(_LABELS, _ID_LABELS, _NUMBER_LABELS)
_NUMBER_WORDS = terms("number numbers no num nbr nr")
_ID_WORDS = _NUMBER_WORDS | terms("id ids identifier identification code")
_ENDINGS = _ID_WORDS.union(phrase[index:] for phrase in _PHRASES for index in range(len(phrase)))
_JOINABLE = ("id", "number", "num", "no")
_JOINED_ID = re.compile(rf"(?<=[a-z]{{3}})(?:{'|'.join(_JOINABLE)})$")
_KEY_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+")
# As the columns of CMS's files, Epic's Clarity and payers' warehouses are spelled.
_SHORT_FORMS = {
    "admsn": "admission", "bene": "beneficiary", "brth": "birth", "cd": "code", "clm": "claim",
    "disch": "discharge", "dischtime": "dischargetime", "dschrg": "discharge", "dt": "date", "frst": "first",
    "mbr": "member", "mdl": "middle", "nm": "name", "phn": "phone", "sbscr": "subscriber", "srvc": "service",
    "svc": "service",
}  # fmt: skip

PATIENT_ROLES = terms("""
    patient patients pt pat member members subscriber insured beneficiary guarantor dependent enrollee claimant
    policyholder decedent spouse mother father guardian caregiver kin emergency
""")
PROVIDER_ROLES = terms("""
    provider physician doctor practitioner attending referring rendering ordering prescriber surgeon nurse pcp
    clinician author performer requester
""")
ORGANISATIONS = terms("""
    payer payor office clinic hospital facility pharmacy organization company vendor support appeals billing
    department desk hotline helpline services
""")
_ROLES = PATIENT_ROLES | PROVIDER_ROLES
_THINGS = ORGANISATIONS | terms("service product drug plan repo repository file class model test")
_ENDS_NAME = ("name", "names", "first", "last", "given", "family")
_CONTACT_KINDS = terms("PHONE FAX EMAIL ADDRESS LOCATION ZIP")
_TEMPLATE_MARKS = frozenset("{}<>[]$")
_CODE_OR_PATH = re.compile(r"[/=|]|[a-z](?:Name|Id|Type|Input|Output)$")
_DESCRIBING = FUNCTION_WORDS - terms("will may an he do to so a i s")
_PLACEHOLDERS = terms("""
    name string str text unknown redacted required optional value object integer number patient nan null none
    true false total the fname lname firstname lastname surname nullable anonymous loading
""")


def may_end_label(word: str) -> bool:
    """False only where `label_of` gives None for all words that end with this one."""
    return word in _ENDINGS or word.endswith(_JOINABLE)


def label_of(words: Sequence[str], looks_like_id: bool = False) -> Label | None:
    """The label that these lower-case words end with."""
    size = len(words)
    while size and words[size - 1] in _ID_WORDS and "".join(words[size - 2 : size]) not in _LABELS:
        size -= 1
    suffix = words[size:]
    for count in range(min(size, 3), 0, -1):
        phrase = "".join(words[size - count : size])
        if phrase not in _PHRASES:
            continue
        if phrase in _NOT_LABELS:
            return None
        if label := _LABELS.get(phrase):
            return None if suffix and label.kind in ("NAME", "LOCATION", "ADDRESS", "AGE") else label
        if "code" in suffix and phrase not in ("ref", "reference", "confirmation"):
            continue
        if (suffix or looks_like_id) and (label := _ID_LABELS.get(phrase)):
            return label
        if (suffix or looks_like_id) and (label := _NUMBER_LABELS.get(phrase)):
            return (
                label
                if _NUMBER_WORDS.intersection(suffix)
                else Label(label.kind, ONLY_IN_CASE if label.kind != "DEVICE_ID" else CONTEXTUAL)
            )
    if size and not suffix and words[-1].endswith(_JOINABLE) and (joined := _JOINED_ID.search(words[-1])):
        return label_of([*words[:-1], words[-1][: joined.start()], joined[0]])
    return None


def key_words(key: str) -> list[str]:
    words = map(str.lower, _KEY_WORD.findall(key[-MAX_KEY_CHARS:].partition("(")[0]))
    return [_SHORT_FORMS.get(word, word) for word in words]


def label_of_key(key: str) -> Label | None:
    """The label of a field name such as `patient.dob`, `memberId` or `Last Name`."""
    return _label_of_key(key[-MAX_KEY_CHARS:])


def kind_of_key(key: str) -> str | None:
    """The kind that a field holds, where its name alone says that it is about a person."""
    label = label_of_key(key)
    return label.kind if label and label.weight.alone else None


@lru_cache(maxsize=2048)  # field names of up to 64 characters: under 1 MB
def _label_of_key(key: str) -> Label | None:
    words = key_words(key)
    if not words or not (may_end_label(words[-1]) or words[-1].endswith(_ENDS_NAME)):
        return None
    if words[-1].endswith("names"):
        words[-1] = words[-1].removesuffix("s")
    if words[-1].endswith("name") and words[-1].removesuffix("name") in _ROLES:
        words[-1:] = words[-1].removesuffix("name"), "name"
    label, owners = label_of(words), set(words[-4:-1])
    if words[-1:] == ["name"] and not label and words[-2:-1]:
        if words[-2] in _ROLES or words[-3:-1] == ["emergency", "contact"]:
            label = Label("NAME", SURE)
    elif words[-2:] in (["name", "first"], ["name", "last"], ["name", "given"], ["name", "family"]):
        label = Label("NAME", PERSONAL)
    elif not label and words[-1:] in (["first"], ["last"]) and owners & PATIENT_ROLES:
        label = Label("NAME", SURE)
    if not label or (words[-2:] == ["full", "name"] and not _THINGS.isdisjoint(words[:-2])):
        return None
    if owners & PROVIDER_ROLES:
        return Label(label.kind, LIKELY if label.kind in ("NAME", "NPI") else IN_RECORD)
    if owners & ORGANISATIONS and label.kind in _CONTACT_KINDS:
        return Label(label.kind, IN_RECORD)
    return Label(label.kind, SURE) if owners & PATIENT_ROLES else label


def fits(kind: str, value: str) -> bool:
    """Whether a field's value can be of this kind, rather than a type, a template or a description.

    A view writes "?" for each character of a script that has no case.
    """
    if len(value) > 200 or not _TEMPLATE_MARKS.isdisjoint(value):
        return False
    words = value.lower().split()
    # "Than" is a name.
    describes = not (_PLACEHOLDERS.isdisjoint(words) and _DESCRIBING.isdisjoint(value.split()))
    digits = sum(map(str.isdigit, value))
    match kind:
        case "NAME":
            plain = (
                value != "NA"
                and ("_" not in value or value.istitle())
                and not _CODE_OR_PATH.search(value)
                and (value[:1].isalpha() or value.startswith("??"))
            )
            return plain and len(words) <= 6 and not describes
        case "LOCATION":
            is_placeholder = words and words[0] in _PLACEHOLDERS and words[0] != "the"
            return len(words) <= 8 and any(map(str.isalnum, value)) and not is_placeholder
        case "ADDRESS":
            return len(words) > 1 and (digits > 0 or not describes)
        case "EMAIL":
            return "@" in value and len(words) == 1
        case "AGE":
            return value.isdecimal() and 90 <= int(value) <= 125
        case "DOB" | "DATE":
            return digits >= 3 and len(words) <= 5 and len(value) > 4
        case "PHONE" | "FAX":
            return digits >= 7 and len(words) <= 6
    return digits >= 1 and len(value) >= 3 and len(words) <= 4 and not describes
