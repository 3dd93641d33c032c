"""The `[scoring]` table of the config file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from argus_otel.garvis.score import Dimension, Rubric

Domain = Literal["healthcare_rcm", "general"]


class OperationConfig(Struct, frozen=True, kw_only=True):
    """What is known of one operation. A key that is not set takes its value from `[scoring]`."""

    budget_usd: Annotated[float, Meta(gt=0)] | None = None
    budget_tokens: Annotated[int, Meta(gt=0)] | None = None
    key_fields: tuple[str, ...] | None = None
    validators: tuple[str, ...] | None = None
    """Each is `package.module:function`."""

    def __post_init__(self) -> None:
        for name in self.validators or ():
            if not all(name.partition(":")):
                raise ValueError(f"a validator must look like 'package.module:function', not {name!r}")


class ModelCheckConfig(Struct, frozen=True, kw_only=True):
    """The `[scoring.model_check]` table."""

    enabled: bool = False
    sample_rate: Annotated[float, Meta(ge=0, le=1)] = 0.1
    queue_size: Annotated[int, Meta(ge=1)] = 100
    model: str = "cross-encoder/nli-deberta-v3-xsmall"
    """An NLI model's name on Hugging Face, or its folder."""
    judge: str = ""
    """`package.module:factory`, called once with no arguments for a `Judge` that replaces the NLI model."""

    def __post_init__(self) -> None:
        if self.judge and not all(self.judge.partition(":")):
            raise ValueError(f"judge must look like 'package.module:factory', not {self.judge!r}")


class ScoringConfig(OperationConfig, frozen=True, kw_only=True):
    domain: Domain = "healthcare_rcm"
    weights: dict[Dimension, float] = {}
    target: float = Rubric.target
    floor: float = Rubric.floor
    evaluation_events: bool = False
    operations: dict[str, OperationConfig] = {}
    model_check: ModelCheckConfig = field(default_factory=ModelCheckConfig)

    def __post_init__(self) -> None:
        super().__post_init__()
        Rubric(dict(self.weights.items()), self.target, self.floor)
