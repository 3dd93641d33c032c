"""All built-in rules over one text."""

import re
from functools import cache
from importlib import import_module
from types import ModuleType

from argus_otel.phi.context import SPEAKS_OF_PATIENT, Candidate, Context
from argus_otel.phi.finding import Finding
from argus_otel.phi.labels import Label
from argus_otel.phi.prose import answers
from argus_otel.phi.prose.rules import KEYWORDS, PLACE_WORDS, find_in_prose, find_places
from argus_otel.phi.view import View

_AFTER_KEY = re.compile(r""":(?:(?<=["']:)|(?<=" :))""")
_ROWS = re.compile(r"\[\s*+[\[(]")


def find_builtin(view: View, asked: tuple[Label, ...]) -> list[Finding]:
    """A format is loaded and read only where the text has its marks. Offsets are the view's."""
    text = view.text
    candidates: list[Candidate] = []
    if ":" in text and _AFTER_KEY.search(text):
        candidates += _format("json_fields").find_in_json(view)
    if "|" in text:
        candidates += _format("hl7").find_in_hl7(view)
    if "*" in text or ("|" in text and "NM1|" in text):
        candidates += _format("x12").find_in_x12(view)
    if "\n" in text:
        candidates += _format("tables").find_in_tables(view)
        if "\n0" in view.shape:
            candidates += _format("frames").find_in_printed_frames(view)
    if "[" in text and _ROWS.search(text):
        candidates += _format("frames").find_in_row_lists(view)
    if "<" in text:
        candidates += _format("tables").find_in_xml(view)
        if "</th>" in view.lower:
            candidates += _format("frames").find_in_html_tables(view)
    view.split(KEYWORDS)
    in_prose = find_in_prose(view, candidates)
    if asked:
        in_prose += list(answers.find_in_answer(view, 0, answers.REACH, asked, in_prose))
    if not answers.ASKED_WORDS.isdisjoint(view.said) and ("?" in text or "please" in view.said):
        in_prose += list(answers.find_in_transcript(view, in_prose))
    has_places = not PLACE_WORDS.isdisjoint(view.said)
    if not (candidates or in_prose or (has_places and not SPEAKS_OF_PATIENT.isdisjoint(view.said))):
        return []
    context = Context(view, candidates + in_prose)
    if has_places:
        candidates += find_places(view, context)
    candidates += in_prose  # last: where two rules find the same value, the earlier names it
    return context.weigh(candidates)


@cache
def _format(name: str) -> ModuleType:
    return import_module(f"argus_otel.phi.formats.{name}")
