"""A slower, better-read second opinion on groundedness."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Protocol

from argus_otel.garvis.config import ModelCheckConfig


class Judge(Protocol):
    def __call__(self, answer: str, sources: Sequence[str]) -> float | None:
        """Support for the answer, from 0 to 1; None when there is nothing to judge."""


def load_judge(config: ModelCheckConfig) -> Judge:
    """May take seconds, and download a model."""
    if config.judge:
        own: Judge = resolve_name(config.judge)()
        return own
    from argus_otel.garvis.judge_nli import NLIJudge

    return NLIJudge(config.model)
