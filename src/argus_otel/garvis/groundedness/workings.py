"""Values that no source states, but that follow from those that they do. The words around one say how."""

import re
from collections.abc import Sequence
from typing import Literal

from argus_otel.cache import lazy
from argus_otel.garvis.groundedness import totals
from argus_otel.garvis.groundedness.sources import Evidence
from argus_otel.garvis.groundedness.spans import Spans
from argus_otel.garvis.groundedness.statements import Statement
from argus_otel.garvis.groundedness.values import Value
from argus_otel.garvis.groundedness.words import encode, wording

Outcome = Literal["supported", "left out"]

SMALL = 12
"""Up to here, a number is too easy to make by chance."""

_TOTAL = re.compile(r"total|sum|comes? to|adds? up|in all|combined|together|overall|average|mean")
_EACH = re.compile(r"each|per\b|average")
_WORKED_OUT = re.compile(
    rf"{_TOTAL.pattern}|{_EACH.pattern}|differen|balance|remain|left|owe|due|refund|sav|extra|additional|more|less"
    r"|increas|decreas|cost|net\b|responsib|coinsurance|adjust|unpaid|short|leav|[=\u00d7+]"
)
_CHANGE = re.compile(r" (?:by|lost|gained|(?:loss|gain|drop|rise|change|increase|decrease) of|down|up) \$?$")


class Workings:
    """Follows one answer's numbers in order, since a total may rest on those shown before it."""

    def __init__(self, evidence: Evidence, stated: list[float]) -> None:
        self._evidence = evidence
        self._passed: list[float] = []
        self._ahead = stated[::-1]
        self._spans = Spans(evidence)
        self._column_results: dict[str, list[float]] = {}
        self.outcomes: dict[float, Outcome] = {}
        """Of the numbers worked out so far."""

    def advance(self, is_right: bool) -> None:
        """Moves past the next of the stated numbers."""
        number = self._ahead.pop()
        if is_right:
            self._passed.append(number)

    def outcome(self, value: Value, statement: Statement) -> Outcome | None:
        if not (number := value.number):
            return "supported" if value.kind == "date" and self._spans.lead_to(value) else None
        if value.kind == "percent":
            beside = self._shown(2, 2)
            if 100 - number in beside or totals.is_quotient(number, beside, 100):
                return "supported"
        elif value.kind != "money" and self._is_count(number, wording(encode(statement.after(value)))[:2]):
            return "supported"
        if outcome := self._total(value, statement):
            self.outcomes[number] = outcome
            self._passed.append(number)
        return outcome

    def _shown(self, before: int, after: int) -> list[float]:
        return self._passed[-before:] + self._ahead[: -after - 1 : -1]

    def _is_count(self, number: float, counted: str) -> bool:
        """Of days or years, or of things that the sources list: "14 denied claims"."""
        if self._spans.include(number, counted[:1]):
            return True
        return number > SMALL and any(self._evidence.words.coded.count(word) == number for word in counted)

    def _total(self, value: Value, statement: Statement) -> Outcome | None:
        number, around = value.number, statement.around(value)
        if _CHANGE.search(statement.before(value)) and totals.is_change(number, self._evidence.series):
            return "supported"
        if not ((statement.field and not statement.worded) or _WORKED_OUT.search(around)):
            return None
        shown = self._shown(8, 4)
        if totals.is_worked_out(number, shown, self._evidence.series):
            return "supported"
        if number <= SMALL:
            return None
        if _EACH.search(around) and totals.is_quotient(number, shown, 1):
            return "supported"
        if totals.could_be_worked_out(number, shown, self._pools):
            return "left out"
        return "supported" if _TOTAL.search(around) and self._is_long_total(number, around) else None

    def _is_long_total(self, number: float, around: str) -> bool:
        """Of a list in the answer, or of the sources' rows: all, or those that have one of the words."""
        if totals.is_running_total(number, self._passed) or totals.is_running_total(number, self._ahead):
            return True
        return any(totals.is_among(number, self._columns(word)) for word in ("", *wording(encode(around))))

    def _columns(self, word: str) -> Sequence[float]:
        if word not in self._column_results:
            rows = [row.numbers for row in self._evidence.rows[-totals.MAX_ROWS :] if word in row.words]
            self._column_results[word] = totals.column_results(rows)
        return self._column_results[word]

    @lazy
    def _pools(self) -> list[set[int]]:
        return totals.pools([row for values in self._evidence.values for row in values.series.items()])
