"""Names after a title. They need be in no list."""

import re

from argus_otel.phi.context import (
    AGE_PHRASE,
    CONTEXTUAL,
    LIKELY,
    SURE,
    Candidate,
    Evidence,
    Weight,
)
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.names.reader import (
    Name,
    read_name,
)
from argus_otel.phi.prose.names.surroundings import (
    is_cared_for,
)
from argus_otel.phi.view import View

_SPELLED_TITLES = terms("miss doctor nurse professor mister")
_PROVIDER_TITLES = terms("dr drs doctor prof professor nurse")
_AFTER_TITLE = re.compile(r" ?\. ?| ")
_NOT_A_TITLE = re.compile(r"(?:\d ?|\b(?:of|has|have|severe|mild|moderate|remitting|progressive|cardiac) )$")
_BED_OR_TIME = re.compile(r"(?:\b(?:bed|room|rm|bay|chair) #?\d{1,4}|\d:\d\d) $")
_TITLED = Weight("low", "high", Evidence.CARE)
_TITLED_WITH_AGE = Weight("low", "high", Evidence.PERSON)


def titled_name(view: View, title: str, start: int) -> list[Candidate]:
    """As in "Mrs. Okafor". The title is included: it tells sex or role, which a token should hide too."""
    gap = _AFTER_TITLE.match(view.lower, start + len(title))
    if not gap or ("." in gap[0] and title in _SPELLED_TITLES):
        return []
    dotted = "." in gap[0] or title == "mrs"
    trusted = title not in _SPELLED_TITLES and view.shape.startswith("Aa", start)
    name = read_name(view, gap.end(), trusted)
    if not name:
        if trusted and view.shape.startswith("A.", gap.end()):
            return [Candidate(start, gap.end() + 1, "NAME", CONTEXTUAL, "title")]
        return []
    first = name.words[0]
    if trusted and name.capitalised:
        is_name = dotted or first.listed or not first.ordinary
    elif title in ("ms", "mr") and _is_diagnosis_or_unit(view, start, name):
        is_name = False
    elif first.common:
        is_name = dotted or first.distinct or name.capitalised
    else:
        is_name = first.initial or (first.distinct and (dotted or first.listed))
    if not is_name:
        return []
    if title in _PROVIDER_TITLES:
        weight = LIKELY
    elif is_cared_for(view, name):
        weight = SURE
    else:  # "Mr. Reed is a 19-year-old"
        weight = _TITLED_WITH_AGE if AGE_PHRASE.search(view.lower, name.end, name.end + 24) else _TITLED
    return [Candidate(start, name.end, "NAME", weight, "title")]


def _is_diagnosis_or_unit(view: View, start: int, name: Name) -> bool:
    """As in "history of ms", "severe MR. Walker use is new" and "20 ms"."""
    if name.capitalised and view.text[start].isupper():
        return True
    before = view.before(start, 14)
    return bool(_NOT_A_TITLE.search(before)) and not _BED_OR_TIME.search(before)
