"""Values under telling keys in JSON, FHIR and Python dict literals, wherever they stand in a text.

The text is lexed, not parsed: a payload in a prompt is often cut short, or inside a string of another.
"""

import re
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
from argus_otel.phi.prose.name_reader import read_name, read_unusual_name
from argus_otel.phi.view import View

_DOUBLE_QUOTED = r""""([^"\n]*+(?:"[A-Za-z' ]{1,20}+" [^"\n]*+)?)["]"""  # with a quoted nickname, perhaps
_SINGLE_QUOTED = r"'([^'\n]*+(?:'[A-Za-z][^'\n]*+){0,4}+)'"
_SCALAR = rf"(?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|(-?\d[\d.]*+))(?=\s*+(?:[,}}\]]|$))"
_KEY = r"""([A-Za-z_][A-Za-z0-9_ .#/-]{0,63}+)["']\s{0,8}+:"""
_KEYS = re.compile(f"[\"']{_KEY}")
# It opens with one class of characters, which lets the search skip ahead.
_TOKEN = re.compile(rf"""["'{{}}\[\]](?:(?<=["']){_KEY}\s*+(?:{_SCALAR}|)|(?<!["']))""")
_ITEM = re.compile(rf"[\s,]*+{_SCALAR}")
_VALUE_KEYS = terms("value Value answer")
_VALUE = re.compile(rf"""["'](?:{"|".join(_VALUE_KEYS)})["']\s{{0,8}}+:\s*+{_SCALAR}""")
_FIELD_NAME = re.compile(r"""(?i:key|field|label|name|question|type)["']\s*+:\s*+["']([^"'\n]{1,64})""")
_SPACED_NAME = re.compile(r"""name["']\s*:\s*(?:["'][a-z'.,-]+ |[\[{](?!\s*["'](?:type|description)))""")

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
_OWNER_OF_RESOURCE = (
    dict.fromkeys(terms("Patient RelatedPerson Person"), _PATIENT)
    | dict.fromkeys(terms("Practitioner PractitionerRole"), _PROVIDER)
    | dict.fromkeys(
        terms("Organization Location Medication InsurancePlan HealthcareService Endpoint"), _OTHER
    )
)
_ONLY_A_PATIENT_HAS = terms("MRN SSN DOB MEMBER_ID CLAIM")
_OPERATIONS = terms("add associate create delete disassociate find get list lookup remove search update")
_WRAPPERS = terms("info data details record demographics contact")
_FHIR_KEYS = terms("resourceType reference family telecom identifier")
_TELLING_IN_CONTEXT = terms("id name display system url").union(*_UNDER_PARENT.values())


class _Object(Struct):
    key: str
    """The key that it stands under."""
    owner: str
    """Whose data it holds: the patient's, a provider's, another party's, or unknown ("")."""
    is_array: bool = False
    is_person: bool = False
    values: list[tuple[str, int, int]] = field(default_factory=list)


def find_in_json(view: View) -> Iterator[Candidate]:
    text = view.text
    is_fhir = '"resourceType":' in text
    keys = set() if is_fhir else set(_KEYS.findall(text))
    if not _VALUE_KEYS.isdisjoint(keys):
        yield from _named_values(view)
    if not (is_fhir or any(map(_is_telling, keys)) or _SPACED_NAME.search(view.lower)):
        return
    stack, key, key_end = [_Object("", "")], "", -1
    for token in _TOKEN.finditer(text):
        top = stack[-1]
        if token[1]:
            key, key_end = token[1], token.end()
            if (group := token.lastindex or 0) > 1 and _matters(key):
                top.values.append((key, *token.span(group)))
                if key == "resourceType":
                    top.owner = _OWNER_OF_RESOURCE.get(token[group], "")
                    top.is_person = top.owner in (_PATIENT, _PROVIDER)
        elif token[0] in "{[":
            under = key if token.start() == key_end else top.key if top.is_array else ""
            role = _role(under)
            stack.append(_Object(under, role or top.owner, token[0] == "[", role in (_PATIENT, _PROVIDER)))
            position = token.end()
            while token[0] == "[" and under and _matters(under) and (item := _ITEM.match(text, position)):
                top.values.append((under, *item.span(item.lastindex or 0)))
                position = item.end()
        elif len(stack) > 1 and stack.pop().values:
            yield from _in_object(view, top)
    for unclosed in stack:
        yield from _in_object(view, unclosed)


def _named_values(view: View) -> Iterator[Candidate]:
    """As in {"key": "mrn", "value": "998877"}."""
    for pair in _VALUE.finditer(view.text):
        before = view.text[max(0, pair.start() - 200) : pair.start()].rpartition("{")[2]
        after = view.text[pair.end() : pair.end() + 200].partition("}")[0]
        value, start, end = view.trimmed(*pair.span(pair.lastindex or 0))
        for label in map(label_of_key, _FIELD_NAME.findall(before + after)):
            if label and value and fits(label.kind, value):
                yield Candidate(start, end, label.kind, label.weight, "json_pair")


def _in_object(view: View, record: _Object) -> Iterator[Candidate]:
    siblings = {key: view.text[start:end] for key, start, end in record.values}
    kinds = {label.kind for label in map(label_of_key, siblings) if label}
    for key, start, end in record.values:
        value, start, end = view.trimmed(start, end)
        if key == "reference" and (path := value.rpartition("Patient/"))[1] and path[2]:
            yield Candidate(end - len(path[2]), end, "MRN", SURE, "fhir_reference")
        elif label := _label(record, siblings, key) or _label_by_value(view, key, start, end, kinds):
            kind = "EMAIL" if "@" in value and label.kind == "PHONE" else label.kind
            free_form = key == "line" or (kind in ("ID", "MRN") and "resourceType" in siblings)
            if value and (free_form or fits(kind, value)):
                yield Candidate(start, end, kind, _weight(label, record.owner), "json_key")


def _weight(label: Label, owner: str) -> Weight:
    if owner == _PATIENT and label.weight not in (LIKELY, IN_RECORD):
        return SURE
    if owner in (_PROVIDER, _OTHER) and label.kind not in _ONLY_A_PATIENT_HAS and label.weight is not SURE:
        return LIKELY if label.kind in ("NAME", "NPI") else IN_RECORD
    return LIKELY if owner == _PROVIDER and label.kind == "NAME" else label.weight


def _label(record: _Object, siblings: dict[str, str], key: str) -> Label | None:
    if kind := _UNDER_PARENT.get(_parent(record.key), {}).get(key):
        if kind == "ID":
            system = siblings.get("system", "")[-80:].lower()
            kind = next((kind for word, kind in _IDENTIFIER_SYSTEMS.items() if word in system), kind)
        return Label(kind, LIKELY if kind == "NPI" else SURE if key in ("family", "given") else ONLY_IN_CASE)
    if key.startswith("value") and "url" in siblings:  # a FHIR extension is named by its URL
        return label_of_key(siblings["url"])
    if label := label_of_key(key):
        return label
    if key.lower() == "id":
        if record.is_person:
            return Label("MRN" if record.owner == _PATIENT else "ID", ONLY_IN_CASE)
        return Label("ID", IN_RECORD) if "resourceType" in siblings else label_of_key(f"{record.key} id")
    if key.lower() in ("name", "display", "first", "last"):
        of_person = record.is_person or "Patient/" in siblings.get("reference", "")[-200:]
    else:
        of_person = key in ("family", "given") and "family" in siblings and "given" in siblings
    return Label("NAME", SURE) if of_person else None


def _label_by_value(view: View, key: str, start: int, end: int, sibling_kinds: set[str]) -> Label | None:
    """Under "name" or "patient" anything may stand, so the value must look the part."""
    role = _role(key)
    if key.lower() != "name" and role not in (_PATIENT, _PROVIDER):
        return None
    if (
        "_" in view.text[start:end] and view.shape[start] == "A"
    ):  # "Ada_Okafor", as a message's name is written
        view, start, end = View(view.text[start:end].replace("_", " ")), 0, end - start
    name = read_name(view, start) or (
        read_unusual_name(view, start) if view.shape[start : start + 1] == "A" else None
    )
    if name and name.end >= end - 1 and any(word.distinct for word in name.words):
        if role == _PROVIDER:
            return Label("NAME", LIKELY)
        if sibling_kinds & {"DOB", "MRN", "SSN"} or (role == _PATIENT and key != "subject"):
            return Label("NAME", SURE)
        return Label("NAME", IN_RECORD) if len(name.words) > 1 else None
    shape = view.shape[start:end]
    if role == _PATIENT and " " not in shape and shape.count("0") > 3:
        return Label("MRN", SURE)
    return Label("NAME", SURE) if not role and "DOB" in sibling_kinds else None


@lru_cache(maxsize=1024)  # keys of up to 64 characters, here and below: under 1 MB together
def _role(key: str) -> str:
    words = [word for word in key_words(key) if word not in _WRAPPERS]
    last = words[-1] if words and words[0] not in _OPERATIONS else ""
    if last in PATIENT_ROLES or key in ("subject", "demographics"):
        return _PATIENT
    return _PROVIDER if last in PROVIDER_ROLES else _OTHER if last in ORGANISATIONS - {"billing"} else ""


@lru_cache(maxsize=1024)
def _parent(key: str) -> str:
    last = "".join(key_words(key)[-1:])
    return _PARENT_SPELLINGS.get(last, last)


@lru_cache(maxsize=1024)
def _matters(key: str) -> bool:
    """Whether its value can be an identifier, or say what a sibling's is."""
    return _is_telling(key) or key.lower() in _TELLING_IN_CONTEXT or key.startswith("value")


@lru_cache(maxsize=1024)
def _is_telling(key: str) -> bool:
    return key in _FHIR_KEYS or _role(key) in (_PATIENT, _PROVIDER) or label_of_key(key) is not None
