"""XML elements with telling names, and the fields of an HTML form."""

import re
from collections.abc import Iterator

from argus_otel.phi.context import IN_RECORD, PERSONAL, SURE, Candidate
from argus_otel.phi.labels import Label, fits, label_of_key
from argus_otel.phi.view import View

_ELEMENT = re.compile(
    r"""<(?:\w+:)?([A-Za-z][\w.-]{1,63}+)(?: value=["']([^"'<>]{1,200})|[^<>]{0,200}+>([^<>]{1,200})</)"""
)
_XML_NAMES = {
    "given": Label("NAME", SURE),
    "family": Label("NAME", SURE),
    "streetAddressLine": Label("ADDRESS", PERSONAL),
}
_NAMED = re.compile(r""" (?:name|key)=["']([^"'<>]{1,64})""")
_CDA_ID = re.compile(r"""<id\b[^<>]{0,200}?\bextension=["']([^"'<>]{3,64})""")
_INPUT = re.compile(r"<input\b[^<>]{0,500}+")
_ATTRIBUTE = re.compile(r"""\s([\w-]++)=(?:"([^"]*+)"|'([^']*+)')""")
_NAMING_ATTRIBUTES = ("name", "id", "aria-label", "placeholder", "autocomplete")
_CAPTION = re.compile(r"(?:^|>)([^<>]{1,64}?)[:*\s]*+(?:<[^<>]{1,100}+>\s*+){0,3}\Z")


def find_in_xml(view: View) -> Iterator[Candidate]:
    for element in _ELEMENT.finditer(view.text):
        label, group = _XML_NAMES.get(element[1]) or label_of_key(element[1]), element.lastindex or 0
        if (
            not label
            and group == 3
            and (named := _NAMED.search(view.text, element.start(), element.start(3)))
        ):
            label = label_of_key(named[1])
        if label and element[group].strip() and fits(label.kind, element[group].strip()):
            yield Candidate(*element.span(group), label.kind, label.weight, "xml_element")
    for cda_id in _CDA_ID.finditer(view.text):
        yield Candidate(*cda_id.span(1), "ID", IN_RECORD, "xml_element")


def find_in_form(view: View) -> Iterator[Candidate]:
    """An input is named by its attributes, or by the caption before it."""
    for tag in _INPUT.finditer(view.lower):
        attributes = {found[1].lower(): found for found in _ATTRIBUTE.finditer(view.text, *tag.span())}
        texts = {name: found[found.lastindex or 0] for name, found in attributes.items()}
        if not texts.get("value") or texts.get("type") in ("submit", "button", "reset", "radio", "checkbox"):
            continue
        caption = _CAPTION.search(view.text[max(0, tag.start() - 200) : tag.start()])
        keys = [*filter(None, map(texts.get, _NAMING_ATTRIBUTES)), caption[1] if caption else ""]
        if (label := next(filter(None, map(label_of_key, keys)), None)) and fits(label.kind, texts["value"]):
            value = attributes["value"]
            yield Candidate(*value.span(value.lastindex or 0), label.kind, label.weight, "form_field")
