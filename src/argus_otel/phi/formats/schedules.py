"""Lists of patients by time or by bed: "0800 Okafor, A - follow-up", "412B Okafor 69M"."""

import re
from collections.abc import Iterator

from argus_otel.phi.context import PERSONAL, Candidate
from argus_otel.phi.lexicon import SINGLE_EPONYMS
from argus_otel.phi.prose.names.words import describe
from argus_otel.phi.view import View

_TIME = r"(?:[01]?\d:|2[0-3]:|[01]\d|2[0-3])[0-5]\d(?: ?(?i:[ap]m?)\b)?"
_BED = r"(?i:bed|room|rm) \d{1,4}[A-D]?|\d{3}[A-D]?"
_WORD = r"[A-Z][A-Za-z'-]{1,30}+"
_SLOT = re.compile(
    rf"""(?m)^(?:{_TIME}(?: ?- ?{_TIME})?|{_BED})[ \t|:-]{{1,12}}+"""
    rf"""(?:(({_WORD})(?:(, ?| )([A-Z]\b|{_WORD}))?)(\.?)(?=  | [\d(|-]|[\t\r\n,:]|$))?([^\n]{{0,200}}+)"""
)
_OF_PATIENT = re.compile(
    r"\b(?:pt|patient|f/u|follow-?up|annual|physical|consult|post-?op|pre-?op|visit|exam|wellness|recheck|inj"
    r"|\d\d ?[mf])\b(?! (?:safety|education|experience|report|meeting))"
)
_NEAR = 200  # characters from one slot to the next


def find_in_schedules(view: View) -> Iterator[Candidate]:
    slots: list[re.Match[str]] = []
    for slot in _SLOT.finditer(view.text):
        if slots and slot.start() - slots[-1].end() > _NEAR:
            yield from _names(view, slots)
            slots = []
        slots.append(slot)
    yield from _names(view, slots)


def _names(view: View, slots: list[re.Match[str]]) -> Iterator[Candidate]:
    """Agendas and lists of doses look the same, so one slot must tell of a patient, and one hold a listed name."""
    names = [slot for slot in slots if slot[1] and _may_be_name(slot)]
    is_listed = len(names) > 1 and any(
        [describe(slot[2].title()).listed and slot[2].lower() not in SINGLE_EPONYMS for slot in names]
    )
    if is_listed and any([_OF_PATIENT.search(view.lower, *slot.span(6)) for slot in slots]):
        yield from (Candidate(*slot.span(1), "NAME", PERSONAL, "schedule") for slot in names)


def _may_be_name(slot: re.Match[str]) -> bool:
    """An everyday word needs more of a name beside it: "Hall, B" and "Hall B." have that, and "Hall B" has not."""
    _, one, gap, other, dot, _ = slot.groups("")
    words = [describe(word.title()) for word in (one, other) if len(word) > 1]
    is_whole = len(words) > 1 or "," in gap or bool(other and dot)
    return all([word.case and (word.distinct or (word.common and is_whole)) for word in words])
