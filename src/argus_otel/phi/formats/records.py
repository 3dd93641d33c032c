"""What the keys of one record say of its values, whether it is written as JSON, YAML or assignments."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct, field

from argus_otel.phi.context import IN_RECORD, LIKELY, ONLY_IN_CASE, SURE, Candidate, Weight
from argus_otel.phi.labels import (
    ORGANISATIONS,
    PATIENT_ROLES,
    PROVIDER_ROLES,
    Label,
    fits,
    key_words,
    label_of_key,
)
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.names.reader import read_name, read_unusual_name
from argus_otel.phi.view import View

# Keys that mean something only under a parent key, as in FHIR's data types.
_UNDER_PARENT = {
    "name": dict.fromkeys(("family", "given", "text", "first", "last", "middle", "full"), "NAME"),
    "address": dict.fromkeys(("line", "lines", "line1", "line2", "text"), "ADDRESS")
    | {"district": "LOCATION"},
    "identifier": {"value": "ID"},
    "telecom": {"value": "PHONE"},
}
_PARENT_SPELLINGS = {"names": "name", "addresses": "address", "identifiers": "identifier"}
_IDENTIFIER_SYSTEMS = {"ssn": "SSN", "npi": "NPI", "mrn": "MRN", "medicare": "MEMBER_ID"}
_PATIENT, _PROVIDER, _OTHER = "patient", "provider", "other"
_PEOPLE = _PATIENT, _PROVIDER
_OWNER_OF_RESOURCE = (
    dict.fromkeys(terms("Patient RelatedPerson Person"), _PATIENT)
    | dict.fromkeys(terms("Practitioner PractitionerRole"), _PROVIDER)
    | dict.fromkeys(
        terms("Organization Location Medication InsurancePlan HealthcareService Endpoint"), _OTHER
    )
)
_ONLY_A_PATIENT_HAS = terms("MRN SSN DOB MEMBER_ID CLAIM")
_OF_ONE_PERSON = "DOB", "MRN", "SSN"
_MAX_SIBLINGS = 64
_OPERATIONS = terms("add associate create delete disassociate find get list lookup remove search update")
_WRAPPERS = terms("info data details record demographics contact")
_FHIR_KEYS = terms("resourceType reference family telecom identifier")
_ONLY_DESCRIBING = terms("resourceType system url")
# What an extractor, DynamoDB or a query wraps a value in. A DataFrame has the numbers of its rows there.
_HOLDERS = terms("value Value valueString valueDate text content S N $eq $ne $in eq equals")
_TELLING_IN_CONTEXT = terms("id name display system url").union(*_UNDER_PARENT.values())


class Key(Struct, frozen=True, gc=False):
    """What a key says of its value."""

    text: str
    label: Label | None
    role: str
    """Whose data stands under it: the patient's, a provider's, another party's, or unknown ("")."""
    children: dict[str, str]
    """The kinds of the keys that mean something only under this one."""
    is_telling: bool
    matters: bool
    """Its value can be an identifier, or say what a sibling's is."""


class Record(Struct):
    key: Key
    """The key that it stands under."""
    owner: str
    """The role of the nearest key above it that has one."""
    is_person: bool
    is_array: bool = False
    values: list[tuple[Key, int, int]] = field(default_factory=list)


def record_under(key: Key, parent: Record | None = None, is_array: bool = False) -> Record:
    return Record(key, key.role or (parent.owner if parent else ""), key.role in _PEOPLE, is_array)


def set_resource_type(record: Record, resource_type: str) -> None:
    record.owner = _OWNER_OF_RESOURCE.get(resource_type, "")
    record.is_person = record.owner in _PEOPLE


def find_in_record(view: View, record: Record, rule: str) -> Iterator[Candidate]:
    siblings = {key.text: view.text[start:end] for key, start, end in record.values}
    for key, start, end in record.values:
        if key.text in _ONLY_DESCRIBING:
            continue
        value, start, end = view.trimmed(start, end)
        if key.text == "reference" and (path := value.rpartition("Patient/"))[1] and path[2]:
            yield Candidate(end - len(path[2]), end, "MRN", SURE, "fhir_reference")
        elif label := _label(record, siblings, key) or _label_by_value(view, record, key, start, end):
            kind = "EMAIL" if "@" in value and label.kind == "PHONE" else label.kind
            free_form = key.text == "line" or (kind in ("ID", "MRN") and "resourceType" in siblings)
            if value and (free_form or fits(kind, value)):
                yield Candidate(start, end, kind, _weight(label, record.owner), rule)


def _weight(label: Label, owner: str) -> Weight:
    if owner == _PATIENT and label.weight not in (LIKELY, IN_RECORD):
        return SURE
    if owner in (_PROVIDER, _OTHER) and label.kind not in _ONLY_A_PATIENT_HAS and label.weight is not SURE:
        return LIKELY if label.kind in ("NAME", "NPI") else IN_RECORD
    return LIKELY if owner == _PROVIDER and label.kind == "NAME" else label.weight


def _label(record: Record, siblings: dict[str, str], key: Key) -> Label | None:
    text = key.text
    if kind := record.key.children.get(text):
        if kind == "ID":
            system = siblings.get("system", "")[-80:].lower()
            kind = next((kind for word, kind in _IDENTIFIER_SYSTEMS.items() if word in system), kind)
        return Label(kind, LIKELY if kind == "NPI" else SURE if text in ("family", "given") else ONLY_IN_CASE)
    if text.startswith("value") and "url" in siblings:  # a FHIR extension is named by its URL
        return label_of_key(siblings["url"])
    if key.label:
        return key.label
    if record.key.label and (text in _HOLDERS or text.isdigit()):
        return record.key.label
    if text.lower() == "id":
        if record.is_person:
            return Label("MRN" if record.owner == _PATIENT else "ID", ONLY_IN_CASE)
        return Label("ID", IN_RECORD) if "resourceType" in siblings else label_of_key(f"{record.key.text} id")
    if text.lower() in ("name", "display", "first", "last"):
        of_person = record.is_person or "Patient/" in siblings.get("reference", "")[-200:]
        of_person |= text.lower() in ("first", "last") and _has_sibling(record, _OF_ONE_PERSON)
    else:
        of_person = text in ("family", "given") and "family" in siblings and "given" in siblings
    return Label("NAME", SURE) if of_person else None


def _label_by_value(view: View, record: Record, key: Key, start: int, end: int) -> Label | None:
    """Under "name" or "patient" anything may stand, so the value must look the part."""
    role = key.role
    if key.text.lower() != "name" and role not in _PEOPLE:
        return None
    # As in "Ada_Okafor", as a message's name is written.
    if "_" in view.text[start:end] and view.shape[start] == "A":
        view, start, end = View(view.text[start:end].replace("_", " ")), 0, end - start
    name = read_name(view, start) or (
        read_unusual_name(view, start) if view.shape[start : start + 1] == "A" else None
    )
    if name and name.end >= end - 1 and any(word.distinct for word in name.words):
        if role == _PROVIDER:
            return Label("NAME", LIKELY) if len(name.words) > 1 or name.capitalised else None  # "bedrock"
        if _has_sibling(record, _OF_ONE_PERSON) or (role == _PATIENT and key.text != "subject"):
            return Label("NAME", SURE)
        return Label("NAME", IN_RECORD) if len(name.words) > 1 else None
    shape = view.shape[start:end]
    if role == _PATIENT and " " not in shape and shape.count("0") > 3:
        return Label("MRN", SURE)
    return Label("NAME", SURE) if not role and _has_sibling(record, ("DOB",)) else None


def _has_sibling(record: Record, kinds: tuple[str, ...]) -> bool:
    return any([key.label and key.label.kind in kinds for key, _, _ in record.values[:_MAX_SIBLINGS]])


@lru_cache(maxsize=2048)  # keys of up to 64 characters: under 1 MB
def key_of(text: str) -> Key:
    words = key_words(text)
    last = "".join(words[-1:])
    role, label = _role(text, [word for word in words if word not in _WRAPPERS]), label_of_key(text)
    is_telling = text in _FHIR_KEYS or role in _PEOPLE or label is not None
    matters = is_telling or text.lower() in _TELLING_IN_CONTEXT or text.startswith("value")
    matters |= text in _HOLDERS or text.isdigit()
    return Key(
        text, label, role, _UNDER_PARENT.get(_PARENT_SPELLINGS.get(last, last), {}), is_telling, matters
    )


def _role(key: str, words: list[str]) -> str:
    last = words[-1] if words and words[0] not in _OPERATIONS else ""
    if last in PATIENT_ROLES or key in ("subject", "demographics"):
        return _PATIENT
    return (
        _PROVIDER if last in PROVIDER_ROLES else _OTHER if last in ORGANISATIONS and last != "billing" else ""
    )
