"""All built-in rules over one text."""

from argus_otel.phi.context import CUES, SPEAKS_OF_PATIENT, Context
from argus_otel.phi.finding import Finding
from argus_otel.phi.formats import rules as formats
from argus_otel.phi.labels import Label
from argus_otel.phi.prose import answers, cues
from argus_otel.phi.prose import rules as prose
from argus_otel.phi.prose.names.bare import FIRST_WORDS
from argus_otel.phi.view import View

_PLACED = prose.TRIGGERS | answers.ASKED_WORDS | SPEAKS_OF_PATIENT
_ONLY_SAID = cues.WORDS.union(CUES, formats.KEYWORDS, ["please"]) - _PLACED - FIRST_WORDS
"""Of these keywords, rules ask only whether the text holds them."""
_KEYWORDS = FIRST_WORDS.union(_PLACED, _ONLY_SAID)


def find_builtin(view: View, asked: tuple[Label, ...]) -> list[Finding]:
    """Offsets are the view's."""
    text = view.text
    view.split(_KEYWORDS)
    placed = view.said - _ONLY_SAID
    words = view.keywords(placed) if placed else []
    candidates = formats.find_in_formats(view)
    in_prose = prose.find_in_prose(view, words, candidates)
    if asked:
        in_prose += list(answers.find_in_answer(view, 0, answers.REACH, asked, in_prose))
    if ("?" in text or "please" in view.said) and not answers.ASKED_WORDS.isdisjoint(view.said):
        in_prose += list(answers.find_in_transcript(view, words, in_prose))
    has_places = not prose.PLACE_WORDS.isdisjoint(view.said)
    if not (candidates or in_prose or (has_places and not SPEAKS_OF_PATIENT.isdisjoint(view.said))):
        return []
    context = Context(view, words, candidates + in_prose)
    if has_places and context.may_have_patient:
        candidates += prose.find_places(view, words, context)
    candidates += in_prose  # last: where two rules find the same value, the earlier names it
    return context.weigh(candidates) if candidates else []
