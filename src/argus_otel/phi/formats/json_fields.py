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
_PEOPLE = _PATIENT, _PROVIDER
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
_ONLY_DESCRIBING = terms("resourceType system url")
_TELLING_IN_CONTEXT = terms("id name display system url").union(*_UNDER_PARENT.values())


class _Key(Struct, frozen=True, gc=False):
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


class _Object(Struct):
    key: _Key
    """The key that it stands under."""
    owner: str
    """The role of the nearest key above it that has one."""
    is_array: bool = False
    is_person: bool = False
    values: list[tuple[_Key, int, int]] = field(default_factory=list)
    kinds: tuple[str, ...] = ()
    """Those that the keys of its values name."""


def find_in_json(view: View) -> Iterator[Candidate]:
    text = view.text
    is_fhir = '"resourceType":' in text
    keys = set() if is_fhir else set(_KEYS.findall(text))
    if not _VALUE_KEYS.isdisjoint(keys):
        yield from _named_values(view)
    if not (is_fhir or any([_key(key).is_telling for key in keys]) or _SPACED_NAME.search(view.lower)):
        return
    key = no_key = _key("")
    stack, key_end = [top := _Object(no_key, "")], -1
    for token in _TOKEN.finditer(text):
        if (group := token.lastindex) == 1:
            key, key_end = _key(token[1]), token.end()
        elif group:
            if (scalar := _key(token[1])).matters:
                top.values.append((scalar, *token.span(group)))
                if scalar.label and scalar.label.kind not in top.kinds:
                    top.kinds += (scalar.label.kind,)
                if scalar.text == "resourceType":
                    top.owner = _OWNER_OF_RESOURCE.get(token[group], "")
                    top.is_person = top.owner in _PEOPLE
        elif (bracket := token[0]) in "{[":
            under = key if token.start() == key_end else top.key if top.is_array else no_key
            position = token.end()
            while bracket == "[" and under.matters and (item := _ITEM.match(text, position)):
                top.values.append((under, *item.span(item.lastindex or 0)))
                position = item.end()
            stack.append(
                top := _Object(under, under.role or top.owner, bracket == "[", under.role in _PEOPLE)
            )
        elif len(stack) > 1:
            if stack.pop().values:
                yield from _in_object(view, top)
            top = stack[-1]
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
                yield Candidate(start, end, kind, _weight(label, record.owner), "json_key")


def _weight(label: Label, owner: str) -> Weight:
    if owner == _PATIENT and label.weight not in (LIKELY, IN_RECORD):
        return SURE
    if owner in (_PROVIDER, _OTHER) and label.kind not in _ONLY_A_PATIENT_HAS and label.weight is not SURE:
        return LIKELY if label.kind in ("NAME", "NPI") else IN_RECORD
    return LIKELY if owner == _PROVIDER and label.kind == "NAME" else label.weight


def _label(record: _Object, siblings: dict[str, str], key: _Key) -> Label | None:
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
    if text.lower() == "id":
        if record.is_person:
            return Label("MRN" if record.owner == _PATIENT else "ID", ONLY_IN_CASE)
        return Label("ID", IN_RECORD) if "resourceType" in siblings else label_of_key(f"{record.key.text} id")
    if text.lower() in ("name", "display", "first", "last"):
        of_person = record.is_person or "Patient/" in siblings.get("reference", "")[-200:]
    else:
        of_person = text in ("family", "given") and "family" in siblings and "given" in siblings
    return Label("NAME", SURE) if of_person else None


def _label_by_value(view: View, record: _Object, key: _Key, start: int, end: int) -> Label | None:
    """Under "name" or "patient" anything may stand, so the value must look the part."""
    role = key.role
    if key.text.lower() != "name" and role not in _PEOPLE:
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
        if {"DOB", "MRN", "SSN"}.intersection(record.kinds) or (role == _PATIENT and key.text != "subject"):
            return Label("NAME", SURE)
        return Label("NAME", IN_RECORD) if len(name.words) > 1 else None
    shape = view.shape[start:end]
    if role == _PATIENT and " " not in shape and shape.count("0") > 3:
        return Label("MRN", SURE)
    return Label("NAME", SURE) if not role and "DOB" in record.kinds else None


@lru_cache(maxsize=2048)  # keys of up to 64 characters: under 1 MB
def _key(text: str) -> _Key:
    words = key_words(text)
    last = "".join(words[-1:])
    role, label = _role(text, [word for word in words if word not in _WRAPPERS]), label_of_key(text)
    is_telling = text in _FHIR_KEYS or role in _PEOPLE or label is not None
    matters = is_telling or text.lower() in _TELLING_IN_CONTEXT or text.startswith("value")
    return _Key(
        text, label, role, _UNDER_PARENT.get(_PARENT_SPELLINGS.get(last, last), {}), is_telling, matters
    )


def _role(key: str, words: list[str]) -> str:
    last = words[-1] if words and words[0] not in _OPERATIONS else ""
    if last in PATIENT_ROLES or key in ("subject", "demographics"):
        return _PATIENT
    return _PROVIDER if last in PROVIDER_ROLES else _OTHER if last in ORGANISATIONS - {"billing"} else ""
