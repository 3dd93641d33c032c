"""One place in the app that calls a model: what the user asks of it, and how it has behaved so far."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import NamedTuple

from argus_otel.errors import SettingsError
from argus_otel.garvis.accuracy import Validator
from argus_otel.garvis.config import OperationConfig
from argus_otel.garvis.inference_cost import Baseline
from argus_otel.garvis.variance import VarianceMonitor


class Demands(NamedTuple):
    validators: Sequence[Validator] = ()
    key_fields: Sequence[str] = ()
    budget_usd: float | None = None
    budget_tokens: int | None = None

    def updated(self, config: OperationConfig) -> "Demands":
        return Demands(
            self.validators if config.validators is None else [_load(name) for name in config.validators],
            self.key_fields if config.key_fields is None else config.key_fields,
            config.budget_usd or self.budget_usd,
            config.budget_tokens or self.budget_tokens,
        )


class History:
    __slots__ = ("cost", "tokens", "variance")

    def __init__(self) -> None:
        self.variance = VarianceMonitor()
        self.cost = Baseline()
        self.tokens = Baseline()

    def nbytes(self) -> int:
        return 2000 + 200 * self.variance.readings + self.cost.nbytes + self.tokens.nbytes


def _load(name: str) -> Validator:
    try:
        validator: Validator = resolve_name(name)
    except Exception as error:
        raise SettingsError(f"cannot load the validator {name!r}: {type(error).__name__}: {error}") from error
    return validator
