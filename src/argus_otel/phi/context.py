"""Whether a candidate counts. A date or a hospital identifies someone only beside a patient."""

import re
from bisect import bisect_left
from enum import IntEnum

from msgspec import Struct

from argus_otel.phi.finding import Confidence, Finding
from argus_otel.phi.lexicon import terms
from argus_otel.phi.view import View, Words


class Evidence(IntEnum):
    """How surely the text around a candidate is about one patient."""

    NONE = 0
    PERSON = 1  # "a 54-year-old"
    CARE = 2  # "she was admitted"
    PATIENT = 3  # "the patient"
    AGE = 4  # "a 54-year-old with asthma"
    IDENTIFIED = 5  # a sure identifier, or a name beside any of the above


class Weight(Struct, frozen=True):
    """A candidate's confidence by itself (None: it does not count), and beside enough evidence of a patient."""

    alone: Confidence | None
    beside_patient: Confidence
    needs: Evidence = Evidence.PERSON


SURE = Weight("high", "high")  # "MRN 998877"
PERSONAL = Weight("low", "high", Evidence.PATIENT)  # "John Smith"
HIGH_IN_CASE = Weight("low", "high", Evidence.AGE)  # a phone number
LIKELY = Weight("low", "low")  # "Dr. Rao"
ONLY_BESIDE_PATIENT = Weight(None, "high", Evidence.PATIENT)  # "case no. 55012"
ONLY_IN_CASE = Weight(None, "high", Evidence.AGE)  # "group ID 55012"
CONTEXTUAL = Weight(None, "low")  # a date, a hospital
LOW_IN_CASE = Weight(None, "low", Evidence.AGE)  # an office's phone number
IN_RECORD = Weight(None, "low", Evidence.IDENTIFIED)  # an unlabelled long number


class Candidate(Struct, gc=False):
    start: int
    end: int
    kind: str
    weight: Weight
    rule: str


RECORD_REACH = 4000
"""A sure identifier makes a record of this many characters on each side."""
CUE_REACH = 250
_STEP = 100  # candidates this close share one reading of the cues
_FARTHEST = CUE_REACH + _STEP + 80  # from a cue to the word that sets off a rule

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
_NEWS = terms("""
    arrested arrest bombing bombings charges cnn jury police prison prosecutors reporters sentenced spokesman
    spokeswoman testified testimony
""")
_IMPERSONAL = _STUDY | terms("""
    always assistant author authors bulletin chatbot described et example if manual must never patients people
    policy published researchers studies study trial
""")
_CLINICAL = _PATIENT | _CARE | _VAGUELY_CLINICAL
SPEAKS_OF_PATIENT = _AGE_WORDS | _CLINICAL
_SOMEONE = _PATIENT | _AGE_WORDS | _INSURED | _PERSON
_PLACED_CUES = SPEAKS_OF_PATIENT | _SOMEONE | _IMPERSONAL
CUES = _PLACED_CUES | _NEWS
_OTHER_SENSES = (("example", "@example"), ("admitted", "admitted that"))
IN_SIGNATURES = ("PHONE", "EMAIL")
"""However sure, these make no record of the text around them."""
_CROWD = 6
_NO_CUES = Evidence.NONE, False


class Context:
    """What a text says of a patient. The view's keywords must include `CUES`, and `words` `SPEAKS_OF_PATIENT`."""

    __slots__ = ("_candidates", "_cues", "_names", "_spoken_of", "_story", "_sure", "_view")

    def __init__(self, view: View, words: Words, candidates: list[Candidate]) -> None:
        self._view = view
        self._candidates = candidates
        self._sure: list[int] = []
        self._names: list[int] = []
        for candidate in candidates:
            if alone := candidate.weight.alone:
                if alone == "high" and candidate.kind not in IN_SIGNATURES:
                    self._sure.append(candidate.start)
                if candidate.kind == "NAME":
                    self._names.append(candidate.start)
        self._sure.sort()
        self._names.sort()
        self._cues: Words = []
        self._spoken_of: list[int] = []
        self._story: bool | None = None
        all_record = self._sure and len(view.text) <= RECORD_REACH
        needs_cues = not all_record and not SPEAKS_OF_PATIENT.isdisjoint(view.said)
        if needs_cues and (self._names or not _SOMEONE.isdisjoint(view.said)):
            self._spoken_of = [start for start, word in words if word in SPEAKS_OF_PATIENT]

    @property
    def may_have_patient(self) -> bool:
        return bool(self._sure or self._spoken_of)

    def may_count(self, offset: int) -> bool:
        """False only where no candidate that starts within a line of the offset is beside a patient."""
        return bool(self._sure) or any_within(self._spoken_of, offset, _FARTHEST)

    def weigh(self, candidates: list[Candidate]) -> list[Finding]:
        """The candidates that count, each with its confidence."""
        sure, spoken_of, names = self._sure, self._spoken_of, self._names
        cues: dict[int, tuple[Evidence, bool]] = {}
        findings = []
        for candidate in candidates:
            start, weight = candidate.start, candidate.weight
            confidence = weight.alone
            if confidence != weight.beside_patient:
                if sure and any_within(sure, start, RECORD_REACH):
                    confidence = weight.beside_patient
                elif spoken_of:
                    step = start - start % _STEP
                    evidence, clinical = cues.get(step) or cues.setdefault(step, self._read_cues(step))
                    if evidence >= weight.needs:
                        confidence = weight.beside_patient
                    elif clinical and not confidence and any_within(names, start, CUE_REACH):
                        # A name is no patient cue for a name, least of all for itself.
                        confidence = "low" if candidate.kind == "NAME" else weight.beside_patient
            if confidence:
                findings.append(Finding(start, candidate.end, candidate.kind, confidence, candidate.rule))
        return findings

    def _is_story(self) -> bool:
        """News gives ages and illnesses too, but of many people, or beside the police and the courts."""
        if self._story is None:
            said, lower = self._view.said, self._view.lower
            people = {
                lower[c.start : c.end] for c in self._candidates if c.rule == "given_name" and c.weight.alone
            }
            ages = sum([word in _AGE_WORDS for _, word in self._cues])
            is_crowded = len(people) >= max(_CROWD, 3 * ages)  # a ward's list gives each name an age
            self._story = _PATIENT.isdisjoint(said) and (is_crowded or len(_NEWS & said) > 1)
        return self._story

    def _read_cues(self, offset: int) -> tuple[Evidence, bool]:
        """The evidence around an offset, and whether the text is clinical at all."""
        if not any_within(self._spoken_of, offset + _STEP // 2, CUE_REACH + _STEP // 2):
            return _NO_CUES
        start, end = offset - CUE_REACH if offset > CUE_REACH else 0, offset + _STEP + CUE_REACH
        self._cues = keywords = self._cues or self._view.keywords(_PLACED_CUES)
        window = self._view.lower[start:end]
        words = {
            word for _, word in keywords[bisect_left(keywords, (start,)) : bisect_left(keywords, (end,))]
        }
        for word, other_sense in _OTHER_SENSES:
            if word in words and window.count(word) == window.count(other_sense):
                words.remove(word)
        care = not words.isdisjoint(_CARE)
        patient = not words.isdisjoint(_PATIENT) or (care and not words.isdisjoint(_INSURED))
        if not words.isdisjoint(_AGE_WORDS) and words.isdisjoint(_STUDY) and AGE_PHRASE.search(window):
            of_care = (care or not words.isdisjoint(_CASE_WORDS)) and not self._is_story()
            return Evidence.AGE if patient or of_care else Evidence.PERSON, True
        clinical = not words.isdisjoint(_CLINICAL)
        if not words.isdisjoint(_IMPERSONAL) or "you are a" in window:
            return Evidence.NONE, clinical
        if patient:
            return Evidence.PATIENT, True
        return Evidence.CARE if care and words & _PERSON else Evidence.NONE, clinical


def any_within(offsets: list[int], offset: int, reach: int) -> bool:
    index = bisect_left(offsets, offset - reach)
    return index < len(offsets) and offsets[index] <= offset + reach
