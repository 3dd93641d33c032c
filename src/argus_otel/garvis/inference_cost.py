"""Inference cost: a call's cost against the user's budget, or against what the operation used to cost."""

from array import array
from math import ceil

BASELINE_CALLS = 200
_PERCENTILE = 0.9


class Baseline:
    """The 90th percentile of the first calls. It then stays fixed, so that a dearer model stays visible."""

    __slots__ = ("_amounts", "budget")

    def __init__(self) -> None:
        self.budget: float | None = None
        self._amounts = array("d")

    @property
    def nbytes(self) -> int:
        return 8 * len(self._amounts)

    def record(self, amount: float | None) -> None:
        if amount is None or self.budget is not None:
            return
        self._amounts.append(amount)
        if len(self._amounts) == BASELINE_CALLS:
            self.budget = sorted(self._amounts)[ceil(_PERCENTILE * BASELINE_CALLS) - 1]
            del self._amounts[:]


def cost_score(*choices: tuple[float | None, float | None]) -> float | None:
    """min(1, budget / amount) for the first (budget, amount) of which both are known."""
    for budget, amount in choices:
        if budget is not None and amount is not None:
            return 1.0 if amount <= budget else budget / amount
    return None
