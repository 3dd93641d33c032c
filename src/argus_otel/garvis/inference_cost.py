"""Inference cost: a call's cost against the user's budget, or against what the operation used to cost."""

from array import array
from math import ceil

from argus_otel.cache import Cache
from argus_otel.garvis.memory import lock, replace

MAX_BYTES = 4_000_000
BASELINE_CALLS = 200
_PERCENTILE = 0.9


class _Baseline:
    """The 90th percentile of the first calls. It then stays fixed, so that a dearer model stays visible."""

    __slots__ = ("amounts", "budget")

    def __init__(self) -> None:
        self.budget: float | None = None
        self.amounts = array("d")

    def record(self, amount: float | None) -> bool:
        """Whether it changed."""
        if amount is None or self.budget is not None:
            return False
        self.amounts.append(amount)
        if len(self.amounts) == BASELINE_CALLS:
            self.budget = sorted(self.amounts)[ceil(_PERCENTILE * BASELINE_CALLS) - 1]
            del self.amounts[:]
        return True


class CostBaselines:
    """For each operation, one baseline in dollars and one in tokens."""

    def __init__(self) -> None:
        self._pairs: Cache[tuple[_Baseline, _Baseline]] = Cache(MAX_BYTES)

    def score(self, operation: int, cost: float | None, tokens: int | None) -> float | None:
        with lock:
            pair = self._pairs.get(operation)
        return cost_score(pair[0].budget, pair[1].budget, cost, tokens) if pair else None

    def record(self, operation: int, cost: float | None, tokens: int | None) -> None:
        with lock:
            pair = self._pairs.get(operation) or (_Baseline(), _Baseline())
            if pair[0].record(cost) | pair[1].record(tokens):
                replace(self._pairs, operation, pair, 400 + 9 * (len(pair[0].amounts) + len(pair[1].amounts)))


def cost_score(
    usd: float | None, most_tokens: float | None, cost: float | None, tokens: int | None
) -> float | None:
    """min(1, budget / amount), in dollars where both are known, else in tokens."""
    for budget, amount in ((usd, cost), (most_tokens, tokens)):
        if budget is not None and amount is not None:
            return 1.0 if amount <= budget else budget / amount
    return None
