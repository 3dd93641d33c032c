"""Hard facts: the amounts, dates, ids and codes of an answer, each of which must come from a source."""

import re
from collections.abc import Sequence
from typing import Literal

from argus_otel.cache import lazy
from argus_otel.garvis import icd10
from argus_otel.garvis.groundedness import diagnoses, totals
from argus_otel.garvis.groundedness.flips import places
from argus_otel.garvis.groundedness.placement import Placement
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import JUDGEMENT, Statement
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import encode, listed
from argus_otel.garvis.groundedness.workings import SMALL, Workings

Verdict = Literal["supported", "partly", "doubtful", "wrong", "left out"]

MAX_SEARCHES = 200
"""How many of an answer's values get more than a look-up: a search for a total's parts, or for a diagnosis."""

_FEW = 12
_HEDGE = re.compile(r"(?:about|around|approx\S*|roughly|nearly|almost|over|than|under|some|~) ?$")
_UNIT = re.compile(r" ?(mg|mcg|g|ml|units?|meq|kg|lbs?|cm|mm)\b", re.IGNORECASE)
_SPAN_WORDS = re.compile("hour|day|week|month|year|old")
_DOWNWARD = frozenset(listed("downward"))
_LICENSED_CODE = re.compile(r"cpt|hcpcs|procedure.?code")
_CODE = re.compile(r"[A-Z]\d[\dA-Z](?:\.?[\dA-Z]{1,5})?")
_LONG_ID = re.compile(r"(?:\D*+\d){3}|(?!ICD|COVID)[A-Z\d_-]{6,}$|[^_]*+_")
_SHORT_ID = re.compile(r"[A-Z]{1,2}-?\d\d$")
_ODDS = re.compile("probab|confiden|likel|certainty|chance|(?<!at.)risk")
_EXAMPLE = re.compile(r"(?:e\.g\.|for example|format)[,: ]*\S{0,3}$")


class Facts:
    """Judges one answer's values, which it must be given in order."""

    def __init__(self, evidence: Evidence, statements: Sequence[Statement], placement: Placement) -> None:
        self._evidence = evidence
        self._placement = placement
        said = [(value, item.text[value.start : value.end]) for item in statements for value in item.values]
        self._stated = {
            value.needs
            for value, written in said
            if value.needs
            and ((len(said) <= _FEW and evidence.lately_wrote(written)) or evidence.gives(value.needs))
        }
        self._workings = Workings(
            evidence, [value.number for value, _ in said if value.number and value.needs in self._stated]
        )
        self._searches = 0
        self.vouched: list[str] = []
        """Words that supported values account for: a date's month, a span's unit, or the description of a code."""

    def judge(self, value: Value, statement: Statement) -> Verdict:
        verdict: Verdict
        if value.needs in self._stated:
            misplaced = self._placement.is_misplaced(value, statement)
            if value.number:
                self._workings.advance(not misplaced)
            # It may be worked out, and the like number in the sources be chance.
            verdict = (self._worked_out(value, statement) or "wrong") if misplaced else "supported"
        else:
            verdict = self._unstated(value, statement)
        if verdict != "wrong" and not value.number:
            self.vouched.append(statement.text[value.start : value.end])
        return verdict

    def _may_search(self) -> bool:
        self._searches += 1
        return self._searches <= MAX_SEARCHES

    def _unstated(self, value: Value, statement: Statement) -> Verdict:
        if value.number in self._workings.outcomes:
            return self._workings.outcomes[value.number]
        before, around = statement.before(value), statement.around(value)
        if _EXAMPLE.search(before) or self._is_judgement(value, statement, around):
            return "left out"
        if not self._may_search():
            return "wrong"
        if value.end - value.start == 5 and _LICENSED_CODE.search(around) and not self._has_procedure_code:
            self.vouched.append("CPT HCPCS procedure code")
            return "left out"  # chosen for a note, and their descriptions are not public
        if value.kind == "id":
            return self._id(value, statement)
        if value.kind in ("date", "time"):
            return self._worked_out(value, statement) or "wrong"
        if not value.number:
            return "left out"
        if self._evidence.gives(map(_other_sign, value.needs)):
            return "supported" if self._is_sign_in_words(value, around) else "wrong"
        return self._worked_out(value, statement) or self._number(
            value, statement, bool(_HEDGE.search(before))
        )

    def _worked_out(self, value: Value, statement: Statement) -> Verdict | None:
        outcome = self._workings.outcome(value, statement)
        if outcome and value.kind in ("number", "count"):
            self.vouched += _SPAN_WORDS.findall(statement.after(value))
        return outcome

    def _is_sign_in_words(self, value: Value, around: str) -> bool:
        """The side that has no minus says it another way: "a refund of $120" for -120."""
        if value.needs[0].startswith("-"):
            found = places(encode(value.needs[0])[-1], self._evidence.words.coded)
            return any(not _DOWNWARD.isdisjoint(place.clause) for place in found)
        return not _DOWNWARD.isdisjoint(encode(around))

    def _is_judgement(self, value: Value, statement: Statement, around: str) -> bool:
        """A probability or a priority: the model's to choose."""
        if statement.field and not statement.worded and value.kind == "number":
            field = statement.field[-80:].lower()
            return bool(JUDGEMENT.search(field)) or ("score" in field and value.number <= 1)
        cue = _ODDS.search(around) if value.kind == "percent" or 0 < value.number < 1 else None
        if cue and cue[0] in ("risk", "chance") and self._may_search():  # these may be quoted from a study
            word = encode(cue[0])
            return not re.search(f"{word}[^.]{{0,3}}#|#.{word}", self._evidence.words.coded)
        return bool(cue)

    def _id(self, value: Value, statement: Statement) -> Verdict:
        written = statement.text[value.start : value.end]
        nearby = statement.text[max(0, value.start - 80) : value.end + 80]
        if _CODE.fullmatch(written) and (
            written in icd10.find_codes(f"{statement.field[-80:]}: {nearby}")
            or written in icd10.find_codes(nearby)
        ):
            found = diagnoses.support(written, self._evidence)
            # Where the sources give a code of the category themselves, a sibling is no near miss.
            if not found or (found < 1 and self._evidence.gives([f"category {written[:3]}"])):
                return "wrong"
            self.vouched.append(f"ICD-10-CM diagnosis code {icd10.describe(written)}")
            return "supported" if found == 1 else "partly"
        if _LONG_ID.match(written) and value.needs:
            return "wrong"
        if written.startswith("ICD") or written.lower() in statement.lacking:
            return "left out"
        # "A1c", "Q3" and "CO-45" are words as much as ids, and may be spelled in other ways.
        if encode(written) in self._evidence.words.coded:
            return "supported"
        if _SHORT_ID.match(written) or not value.needs:
            return "wrong"
        return "doubtful" if statement.worded else "left out"

    def _number(self, value: Value, statement: Statement, hedged: bool) -> Verdict:
        text, coded = statement.text, self._evidence.words.coded
        written = text[value.start : value.end]
        is_dose = _UNIT.match(text, value.end)
        step = 0 if is_dose and not hedged else _precision(written, value, hedged)
        if totals.is_rounded(value.number, step, self._evidence.series):
            return "supported"
        spelled = f"{written} dollars" if value.kind == "money" and " " not in written else written
        if (value.number <= 100 or " " in written) and encode(spelled) in coded:
            return "supported"
        if is_dose or value.kind in ("money", "percent"):
            return "wrong"
        if not (statement.worded or statement.lacking) and (not statement.field or " " in text):
            return "left out"  # in advice ("I suggest modifier 25") or in a query that the model wrote
        if statement.worded and written[-1] in "htd" and value.number > SMALL:  # "the 100th year" is counted
            return "doubtful"
        if value.number > SMALL or value.number % 1:
            return "wrong"
        if statement.is_argument:
            return "left out"
        # A small number may be a count of things in the sources. It is wrong when they give those another.
        counted = encode(text[value.end : value.end + 20].partition(" ")[2].partition(" ")[0])[:1]
        if counted > "\x7f" and any(before[-2:-1] == "#" for before in coded.split(counted)[:-1]):
            return "wrong"
        label = _label(value, statement) if counted < "\x80" else ""
        if label > "\x7f" and (f"{label}#" in coded or f"{label}:#" in coded):
            return "wrong"
        return "doubtful" if statement.worded else "left out"

    @lazy
    def _has_procedure_code(self) -> bool:
        visits = (part for row in self._evidence.series for part in row if 99_200 < part < 99_500)
        return any(visits) or any(
            encode(name) in self._evidence.words.coded for name in ("CPT", "HCPCS", "procedure code")
        )


def _other_sign(key: str) -> str:
    return key[1:] if key.startswith("-") else f"-{key}"


def _label(value: Value, statement: Statement) -> str:
    """The coded word that stands before the value."""
    before = statement.text[max(0, value.start - 24) : value.start] or statement.field[-24:]
    return encode(before).rstrip(":")[-1:]


def _precision(written: str, value: Value, hedged: bool) -> float:
    """The step that a number may have been rounded to. A bare amount is exact."""
    digits = written.strip("$%-\u2212").split()[0].rstrip("kKmMbBn").replace(",", "")
    if not digits.replace(".", "").isdigit():
        return 0.0
    scale = value.number / float(digits)
    if value.kind == "money" and not hedged and scale == 1:
        return 0.0
    step = scale / 10.0 ** len(digits.partition(".")[2])
    return max(step, value.number / 10) if hedged else step
