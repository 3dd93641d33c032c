"""Values under telling keys in JSON, FHIR and Python dict literals, wherever they stand in a text.

The text is lexed, not parsed: a payload in a prompt is often cut short, or inside a string of another.
"""

import re
from collections.abc import Iterator

from argus_otel.phi.context import Candidate
from argus_otel.phi.formats.records import find_in_record, key_of, record_under, set_resource_type
from argus_otel.phi.labels import fits, label_of_key
from argus_otel.phi.lexicon import terms
from argus_otel.phi.view import View

_DOUBLE_QUOTED = r""""([^"\n]*+(?:"[A-Za-z' ]{1,20}+" [^"\n]*+)?)["]"""  # with a quoted nickname, perhaps
_SINGLE_QUOTED = r"'([^'\n]*+(?:'[A-Za-z][^'\n]*+){0,4}+)'"
_SCALAR = rf"(?:{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|(-?\d[\d.]*+))(?=\s*+(?:[,}}\]]|$))"
_KEY = r"""([A-Za-z0-9_$][A-Za-z0-9_ .#/-]{0,63}+)["']\s{0,8}+:"""
# Read backwards, a key opens with its colon, which is quicker to search for than either quote.
_KEYS_BACKWARDS = re.compile(r""":\s{0,8}+["']([^"'\n]{1,64}+)["']""")
# It opens with one class of characters, which lets the search skip ahead.
_TOKEN = re.compile(rf"""["'{{}}\[\]](?:(?<=["']){_KEY}\s*+(?:{_SCALAR}|)|(?<!["']))""")
_ITEM = re.compile(rf"[\s,]*+{_SCALAR}")
_VALUE_KEYS = terms("value Value answer")
_VALUE = re.compile(rf"""["'](?:{"|".join(_VALUE_KEYS)})["']\s{{0,8}}+:\s*+{_SCALAR}""")
_FIELD_NAME = re.compile(r"""(?i:key|field|label|name|question|type)["']\s*+:\s*+["']([^"'\n]{1,64})""")
_SPACED_NAME = re.compile(r"""name["']\s*:\s*(?:["'][a-z'.,-]+ |[\[{](?!\s*["'](?:type|description)))""")


def find_in_json(view: View) -> Iterator[Candidate]:
    text = view.text
    is_fhir = '"resourceType":' in text
    keys = set() if is_fhir else {key[::-1] for key in set(_KEYS_BACKWARDS.findall(text[::-1]))}
    if not _VALUE_KEYS.isdisjoint(keys):
        yield from _named_values(view)
    if not (is_fhir or any([key_of(key).is_telling for key in keys]) or _SPACED_NAME.search(view.lower)):
        return
    key = no_key = key_of("")
    stack, key_end = [top := record_under(no_key)], -1
    for token in _TOKEN.finditer(text):
        if (group := token.lastindex) == 1:
            key, key_end = key_of(token[1]), token.end()
        elif group:
            if (scalar := key_of(token[1])).matters:
                top.values.append((scalar, *token.span(group)))
                if scalar.text == "resourceType":
                    set_resource_type(top, token[group])
        elif (bracket := token[0]) in "{[":
            under = key if token.start() == key_end else top.key if top.is_array else no_key
            position = token.end()
            while bracket == "[" and under.matters and (item := _ITEM.match(text, position)):
                top.values.append((under, *item.span(item.lastindex or 0)))
                position = item.end()
            stack.append(top := record_under(under, top, is_array=bracket == "["))
        elif len(stack) > 1:
            if stack.pop().values:
                yield from find_in_record(view, top, "json_key")
            top = stack[-1]
    for unclosed in stack:
        yield from find_in_record(view, unclosed, "json_key")


def _named_values(view: View) -> Iterator[Candidate]:
    """As in {"key": "mrn", "value": "998877"}."""
    for pair in _VALUE.finditer(view.text):
        before = view.text[max(0, pair.start() - 200) : pair.start()].rpartition("{")[2]
        after = view.text[pair.end() : pair.end() + 200].partition("}")[0]
        value, start, end = view.trimmed(*pair.span(pair.lastindex or 0))
        for label in map(label_of_key, _FIELD_NAME.findall(before + after)):
            if label and value and fits(label.kind, value):
                yield Candidate(start, end, label.kind, label.weight, "json_pair")
