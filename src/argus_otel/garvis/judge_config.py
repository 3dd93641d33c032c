"""The `[scoring.model_check]` table of the config file."""

from typing import Annotated

from msgspec import Meta, Struct


class ModelCheckConfig(Struct, frozen=True, kw_only=True):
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
