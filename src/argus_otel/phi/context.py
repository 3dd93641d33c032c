"""Whether a candidate counts. A date or a hospital identifies someone only beside a patient."""

import re
from bisect import bisect_left
from enum import IntEnum
from typing import NamedTuple

from argus_otel.phi.finding import Confidence, Finding
from argus_otel.phi.lexicon import terms
from argus_otel.phi.view import LETTERS, View


class Evidence(IntEnum):
    """How surely the text around a candidate is about one patient."""

    NONE = 0
    CARE = 1  # "she was admitted"
    PATIENT = 2  # "the patient"
    AGE = 3  # "a 54-year-old"
    IDENTIFIED = 4  # a sure identifier, or a name beside any of the above


class Weight(NamedTuple):
    alone: Confidence | None
    beside_patient: Confidence
    needs: Evidence = Evidence.CARE


SURE = Weight("high", "high")
LIKELY = Weight("low", "low")
PERSONAL = Weight("low", "high", Evidence.PATIENT)
CONTEXTUAL = Weight(None, "low")
LABELLED_IN_RECORD = Weight(None, "high", Evidence.AGE)
IN_RECORD = Weight(None, "low", Evidence.IDENTIFIED)


class Candidate(NamedTuple):
    start: int
    end: int
    kind: str
    weight: Weight
    rule: str


RECORD_REACH = 4000
"""A sure identifier makes a record of this many characters on each side."""
CUE_REACH = 250
_STEP = 100  # candidates this close share one reading of the cues

AGE_PHRASE = re.compile(
    r"\d ?-? ?(?:(?:years?|yrs?|y|months?|mo|weeks?|wk|days?)[ -]{1,2}old\b(?! (?:men|women|adults|children|patients))"
    r"|y[./]?o[mf]?\b)"
)
_AGE_WORDS = terms("old yo y yom yof")
_PATIENT = terms("patient pt member beneficiary subscriber claimant hpi")
_PERSON = terms("he she his her him i my me mr mrs male female")
_CARE = terms("""
    admission admitted allergic allergies appointment biopsy checkup claim complains denies diabetes
    diagnosed diagnosis discharge discharged dob dos dose evaluated hospitalized hx hypertension labs medication
    medications meds mg mri pain prescribed prescription presented presents referral referred refill seen
    surgery symptoms treated underwent
""")
_STUDY = terms("cohort enrolled participants randomised randomized recruited retrospective retrospectively subjects")
_IMPERSONAL = _STUDY | terms("""
    always assistant author authors bulletin chatbot described et example if manual must never patients people
    policy published researchers studies study trial
""")


def weigh(view: View, candidates: list[Candidate]) -> list[Finding]:
    """The candidates that count, each with its confidence."""
    sure = sorted(c.start for c in candidates if c.weight.alone == "high")
    names = sorted(c.start for c in candidates if c.kind == "NAME" and c.weight.alone)
    cues: dict[int, tuple[Evidence, bool]] = {}
    findings = []
    for start, end, kind, (confidence, beside_patient, needs), rule in candidates:
        if confidence != beside_patient:
            if _any_within(sure, start, RECORD_REACH):
                confidence = beside_patient
            else:
                step = start // _STEP
                evidence, clinical = cues.get(step) or cues.setdefault(step, _read_cues(view, step * _STEP))
                named = confidence is None and clinical and _any_within(names, start, CUE_REACH)
                if evidence >= needs or named:
                    confidence = beside_patient
        if confidence:
            findings.append(Finding(start, end, kind, confidence, rule))
    return findings


def _any_within(offsets: list[int], offset: int, reach: int) -> bool:
    index = bisect_left(offsets, offset - reach)
    return index < len(offsets) and offsets[index] <= offset + reach


def _read_cues(view: View, offset: int) -> tuple[Evidence, bool]:
    """The evidence around an offset, and whether the text is clinical at all."""
    window = view.lower[max(0, offset - CUE_REACH) : offset + _STEP + CUE_REACH]
    words = set(window.encode().translate(LETTERS).decode().split())
    if words & _AGE_WORDS and not words & _STUDY and AGE_PHRASE.search(window):
        return Evidence.AGE, True
    patient, care = bool(words & _PATIENT), bool(words & _CARE)
    if words & _IMPERSONAL or "you are a" in window:
        return Evidence.NONE, patient or care
    if patient:
        return Evidence.PATIENT, True
    return Evidence.CARE if care and words & _PERSON else Evidence.NONE, care
