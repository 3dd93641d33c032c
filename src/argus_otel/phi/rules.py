"""All built-in rules over one text."""

from argus_otel.phi.context import SPEAKS_OF_PATIENT, Context
from argus_otel.phi.finding import Finding
from argus_otel.phi.formats import rules as formats
from argus_otel.phi.labels import Label
from argus_otel.phi.prose import answers
from argus_otel.phi.prose import rules as prose
from argus_otel.phi.view import View

_KEYWORDS = prose.KEYWORDS | formats.KEYWORDS


def find_builtin(view: View, asked: tuple[Label, ...]) -> list[Finding]:
    """Offsets are the view's."""
    text = view.text
    view.split(_KEYWORDS)
    candidates = formats.find_in_formats(view)
    in_prose = prose.find_in_prose(view, candidates)
    if asked:
        in_prose += list(answers.find_in_answer(view, 0, answers.REACH, asked, in_prose))
    if ("?" in text or "please" in view.said) and not answers.ASKED_WORDS.isdisjoint(view.said):
        in_prose += list(answers.find_in_transcript(view, in_prose))
    has_places = not prose.PLACE_WORDS.isdisjoint(view.said)
    if not (candidates or in_prose or (has_places and not SPEAKS_OF_PATIENT.isdisjoint(view.said))):
        return []
    context = Context(view, candidates + in_prose)
    if has_places:
        candidates += prose.find_places(view, context)
    candidates += in_prose  # last: where two rules find the same value, the earlier names it
    return context.weigh(candidates) if candidates else []
