"""What the user asks of an operation: validators, key fields and budgets."""

from collections.abc import Iterator, Sequence
from pkgutil import resolve_name
from typing import NamedTuple

from argus_otel.errors import SettingsError, counts, warn_once
from argus_otel.garvis.accuracy import Validator
from argus_otel.garvis.config import OperationConfig


class Demands(NamedTuple):
    validators: Sequence[Validator] = ()
    key_fields: Sequence[str] = ()
    budget_usd: float | None = None
    budget_tokens: int | None = None

    def updated(self, config: OperationConfig, strict: bool) -> "Demands":
        return Demands(
            self.validators if config.validators is None else list(_load(config.validators, strict)),
            self.key_fields if config.key_fields is None else config.key_fields,
            config.budget_usd or self.budget_usd,
            config.budget_tokens or self.budget_tokens,
        )


def _load(names: Sequence[str], strict: bool) -> Iterator[Validator]:
    """A model call must go on without a validator that does not load. Direct scoring and the guard must not."""
    for name in names:
        try:
            yield resolve_name(name)
        except Exception as error:
            problem = f"cannot load the validator {name!r}: {type(error).__name__}: {error}"
            if strict:
                raise SettingsError(problem) from error
            counts["settings"] += 1
            warn_once(problem)
