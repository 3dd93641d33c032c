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
    AGE = 3  # "a 54-year-old with asthma"
    IDENTIFIED = 4  # a sure identifier, or a name beside any of the above


class Weight(NamedTuple):
    """A candidate's confidence by itself (None: it does not count), and beside enough evidence of a patient."""

    alone: Confidence | None
    beside_patient: Confidence
    needs: Evidence = Evidence.CARE


SURE = Weight("high", "high")  # "MRN 998877"
PERSONAL = Weight("low", "high", Evidence.PATIENT)  # "John Smith"
HIGH_IN_CASE = Weight("low", "high", Evidence.AGE)  # a phone number
LIKELY = Weight("low", "low")  # "Dr. Rao"
ONLY_BESIDE_PATIENT = Weight(None, "high", Evidence.PATIENT)  # "case no. 55012"
ONLY_IN_CASE = Weight(None, "high", Evidence.AGE)  # "group ID 55012"
CONTEXTUAL = Weight(None, "low")  # a date, a hospital
IN_RECORD = Weight(None, "low", Evidence.IDENTIFIED)  # an unlabelled long number


class Candidate(NamedTuple):
    start: int
    end: int
    kind: str
    weight: Weight
    rule: str


RECORD_REACH = 4000
"""A sure identifier makes a record of this many characters on each side. A signature's phone number does not."""
CUE_REACH = 250
_STEP = 100  # candidates this close share one reading of the cues

AGE_PHRASE = re.compile(
    r"\d ?-? ?(?:(?:years?|yrs?|y|months?|mo|weeks?|wk|days?)[ -]{1,2}old\b(?! (?:men|women|adults|children|patients))"
    r"|y[./]?o[mf]?\b)"
)
_AGE_WORDS = terms("old yo y yom yof")
_PATIENT = terms("patient pt hpi")
_INSURED = terms("member beneficiary subscriber claimant")
_PERSON = terms("he she his her him i my me mr mrs ms male female")
_CARE = terms("""
    admission admitted allergic allergies appointment asthma biopsy cancer checkup chronic claim clinic complains
    copay copd deductible denial denies diabetes diagnosed diagnosis discharge discharged disease dob dos dose
    dosing eligibility evaluated hospital hospitalized htn hx hypertension insurance labs medical medication
    medications meds mg mgmt mri pain prescribed prescribing prescription presenting presents prognosis referral
    referred refill rx surgery symptoms syndrome therapy treated treating treatment treatments tx underwent
""")
_CASE_WORDS = terms("male female yo yom yof guidelines management history")
_VAGUELY_CLINICAL = _CASE_WORDS | terms("patients seen visit visited")
_STUDY = terms(
    "cohort enrolled participants randomised randomized recruited retrospective retrospectively subjects"
)
_IMPERSONAL = _STUDY | terms("""
    always assistant author authors bulletin chatbot described et example if manual must never patients people
    policy published researchers studies study trial
""")
_CUES = _AGE_WORDS | _PATIENT | _INSURED | _PERSON | _CARE | _VAGUELY_CLINICAL | _IMPERSONAL


def weigh(view: View, candidates: list[Candidate]) -> list[Finding]:
    """The candidates that count, each with its confidence."""
    sure = sorted(
        c.start for c in candidates if c.weight.alone == "high" and c.kind not in ("PHONE", "EMAIL")
    )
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
    window = view.lower[max(0, offset - CUE_REACH) : offset + _STEP + CUE_REACH].replace("@example", "")
    words = _CUES.intersection(window.encode().translate(LETTERS).decode().split())
    care = not words.isdisjoint(_CARE)
    patient = not words.isdisjoint(_PATIENT) or (care and not words.isdisjoint(_INSURED))
    if not words.isdisjoint(_AGE_WORDS) and words.isdisjoint(_STUDY) and AGE_PHRASE.search(window):
        return Evidence.AGE if care or patient or words & _CASE_WORDS else Evidence.CARE, True
    clinical = patient or care or not words.isdisjoint(_VAGUELY_CLINICAL)
    if not words.isdisjoint(_IMPERSONAL) or "you are a" in window:
        return Evidence.NONE, clinical
    if patient:
        return Evidence.PATIENT, True
    return Evidence.CARE if care and words & _PERSON else Evidence.NONE, clinical
