"""Hard facts: the amounts, dates, ids and codes of an answer, each of which must come from a source."""

import re
from collections.abc import Sequence
from typing import Literal

from argus_otel.cache import lazy
from argus_otel.garvis import icd10
from argus_otel.garvis.groundedness import diagnoses, spans, totals
from argus_otel.garvis.groundedness.flips import places
from argus_otel.garvis.groundedness.lexicon import word_list
from argus_otel.garvis.groundedness.placement import Placement
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.statements import JUDGEMENT, Statement
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import WORD, encode, unmarked, wording

Verdict = Literal["supported", "partly", "doubtful", "wrong", "left out"]

MAX_SEARCHES = 200
"""How many of an answer's values get more than a look-up: a search for a total's parts, a diagnosis or a unit."""

_FEW = 12
_SMALL = 12
_WORKED_OUT = re.compile(
    r"total|sum|comes? to|adds? up|in all|combined|together|overall|average|mean|differen|balance|remain|left|owe|due|refund"
    r"|sav|extra|additional|more|less|increas|decreas|each|per\b|cost|net\b|responsib|coinsurance|adjust|unpaid"
    r"|short|leav|[=\u00d7+]"
)
_TOTAL = re.compile(r"total|sum|comes? to|adds? up|in all|combined|together|overall|average|mean")
_EACH = re.compile(r"each|per\b|average")
_CHANGE = re.compile(r"\b(?:by|lost|gained|(?:loss|gain|drop|rise|change|increase|decrease) of|down|up) \$?$")
_HEDGE = re.compile(r"(?:about|around|approx\S*|roughly|nearly|almost|over|than|under|some|~) ?$")
_UNIT = re.compile(r" ?(mg|mcg|g|ml|units?|meq|kg|lbs?|cm|mm)\b", re.IGNORECASE)
_DOWNWARD = frozenset(unmarked(encode(" ".join(word_list("downward")))))
_LICENSED_CODE = re.compile(r"cpt|hcpcs|procedure.?code")
_CODE = re.compile(r"[A-Z]\d[\dA-Z](?:\.?[\dA-Z]{1,5})?")
_LONG_ID = re.compile(r"(?:\D*+\d){3}|(?!ICD|COVID)[A-Z\d_-]{6,}$|[^_]*+_")
_SHORT_ID = re.compile(r"[A-Z]{1,2}-?\d\d$")
_ODDS = re.compile("probab|confiden|likel|certainty|chance|(?<!at.)risk")
_EXAMPLE = re.compile(r"(?:e\.g\.|for example|format)[,: ]*\S{0,3}$")


class Facts:
    """Judges one answer's values in order, since a total may rest on the numbers shown before it."""

    def __init__(self, evidence: Evidence, statements: Sequence[Statement], placement: Placement) -> None:
        self._evidence = evidence
        self._placement = placement
        self._given: set[tuple[str, ...]] = set()
        self._shown: list[float] = []
        are_few = sum([len(statement.values) for statement in statements]) <= _FEW
        for statement in statements:
            for value in statement.values:
                glanced = are_few and evidence.lately_wrote(statement.text[value.start : value.end])
                if value.needs and (glanced or evidence.gives(value.needs)):
                    self._given.add(value.needs)
                    if value.number:
                        self._shown.append(value.number)
        self._passed = 0
        self._worked_out: dict[float, Verdict] = {}
        self._searches = 0
        self.vouched: list[str] = []
        """Words that supported values account for: a date's month, or the description of a code."""

    def judge(self, value: Value, statement: Statement) -> Verdict:
        if value.needs not in self._given:
            verdict = self._unstated(value, statement)
        elif not self._placement.is_misplaced(value, statement):
            verdict = "supported"
            self._passed += bool(value.number)
        else:  # unless it is worked out, and the sources' like number is chance
            if value.number:
                del self._shown[self._passed]
            verdict = self._derived(value, statement) or "wrong"
        if verdict != "wrong" and not value.number:
            self.vouched.append(statement.text[value.start : value.end])
        return verdict

    def _may_search(self) -> bool:
        self._searches += 1
        return self._searches <= MAX_SEARCHES

    def _unstated(self, value: Value, statement: Statement) -> Verdict:
        if value.number in self._worked_out:
            return self._worked_out[value.number]
        before, around = _surroundings(value, statement)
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
            return self._derived(value, statement) or "wrong"
        if not value.number:
            return "left out"
        if self._evidence.gives(map(_other_sign, value.needs)):
            return "supported" if self._is_sign_in_words(value, around) else "wrong"
        return self._derived(value, statement) or self._number(value, statement, bool(_HEDGE.search(before)))

    def _derived(self, value: Value, statement: Statement) -> Verdict | None:
        if not value.number:
            return (
                "supported" if value.kind == "date" and spans.is_counted_to(value, self._evidence) else None
            )
        following = wording(encode(statement.text[value.end : value.end + 30]))
        if spans.is_span(value.number, following[:1], self._evidence):
            self.vouched.append(" ".join(statement.text[value.end : value.end + 30].split()[:2]))
            return "supported"
        if value.kind == "percent" and self._is_share(value.number):
            return "supported"
        if value.kind in ("number", "count") and self._is_count(value.number, following[:2]):
            return "supported"
        if verdict := self._total(value, statement):
            self._worked_out[value.number] = verdict
            self._shown.insert(self._passed, value.number)
            self._passed += 1
        return verdict

    def _is_share(self, percent: float) -> bool:
        """The rest of a percentage that is shown beside it, or one such number as a share of another."""
        beside = self._shown[max(0, self._passed - 2) : self._passed + 2]
        return 100 - percent in beside or totals.is_quotient(percent, beside, 100)

    def _is_count(self, number: float, counted: str) -> bool:
        """ "14 denied claims", where the sources list as many and give no number of them."""
        coded = self._evidence.words.coded if counted else ""
        return any(coded.count(word) == number and not re.search(f"#.{word}(?!:)", coded) for word in counted)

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
        if written.startswith("ICD"):
            return "left out"
        # "A1c", "Q3" and "CO-45" are words as much as ids, and may be spelled in other ways.
        if encode(written) in self._evidence.words.coded:
            return "supported"
        if _SHORT_ID.match(written) or not value.needs:
            return "wrong"
        return "doubtful" if statement.worded else "left out"

    def _total(self, value: Value, statement: Statement) -> Verdict | None:
        number, (before, around) = value.number, _surroundings(value, statement)
        if _CHANGE.search(before) and totals.is_change(number, self._series):
            return "supported"
        if not ((statement.field and not statement.worded) or _WORKED_OUT.search(around)):
            return None
        shown = self._shown[max(0, self._passed - 8) : self._passed + 4]
        if totals.is_worked_out(number, shown, self._series):
            return "supported"
        if number <= _SMALL:
            return None
        if _EACH.search(around) and totals.is_quotient(number, shown, 1):
            return "supported"
        if _TOTAL.search(around) and (
            totals.is_running_total(
                number, self._shown[max(0, self._passed - totals.MAX_ROWS) : self._passed]
            )
            or totals.is_running_total(
                number, self._shown[self._passed : self._passed + totals.MAX_ROWS][::-1]
            )
            or totals.is_column_total(number, wording(encode(around)), self._evidence.rows)
        ):
            return "supported"
        return "left out" if totals.could_be_worked_out(number, shown, self._pools) else None

    def _number(self, value: Value, statement: Statement, hedged: bool) -> Verdict:
        text, coded = statement.text, self._evidence.words.coded
        written = text[value.start : value.end]
        is_dose = _UNIT.match(text, value.end)
        step = 0 if is_dose and not hedged else _precision(written, value, hedged)
        if totals.is_rounded(value.number, step, self._series):
            return "supported"
        spelled = f"{written} dollars" if value.kind == "money" and " " not in written else written
        if (value.number <= 100 or " " in written) and encode(spelled) in coded:
            return "supported"
        if is_dose or value.kind in ("money", "percent"):
            return "wrong"
        if not statement.worded and (not statement.field or " " in text):
            return "left out"  # in advice ("I suggest modifier 25") or in a query that the model wrote
        if statement.worded and written[-1] in "htd" and value.number > _SMALL:  # "the 100th year" is counted
            return "doubtful"
        if value.number > _SMALL or value.number % 1:
            return "wrong"
        if statement.is_argument:
            return "left out"
        # A small number may be a count of things in the sources. It is wrong when they give those another.
        counted = encode(text[value.end : value.end + 20].partition(" ")[2].partition(" ")[0])[:1]
        if counted > "\x7f" and re.search(f"#{WORD}{counted}", coded):
            return "wrong"
        label = _label(value, statement) if counted < "\x80" else ""
        if label > "\x7f" and (f"{label}#" in coded or f"{label}:#" in coded):
            return "wrong"
        return "doubtful" if statement.worded else "left out"

    @lazy
    def _series(self) -> list[Sequence[float]]:
        return [row for _, row in self._evidence.series]

    @lazy
    def _pools(self) -> list[set[int]]:
        return totals.pools(self._evidence.series)

    @lazy
    def _has_procedure_code(self) -> bool:
        visits = (part for row in self._series for part in row if 99_200 < part < 99_500)
        return any(visits) or any(
            encode(name) in self._evidence.words.coded for name in ("CPT", "HCPCS", "procedure code")
        )


def _surroundings(value: Value, statement: Statement) -> tuple[str, str]:
    """The text before the value, and that with the value and what follows it, in lower case."""
    before = f"{statement.field[-80:]} {statement.text[max(0, value.start - 80) : value.start]}".lower()
    return before, before + statement.text[value.start : value.end + 40].lower()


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
