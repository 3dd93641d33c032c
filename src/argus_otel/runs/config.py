"""The `[runs]` and `[workflows.NAME]` tables of the config file."""

import re
from typing import Annotated

from msgspec import Meta, Struct

Reference = tuple[str | tuple[str, ...], ...]
"""Step names in order. An inner list is a group of steps that may come in any order."""

_Seconds = Annotated[float, Meta(gt=0)]
_Count = Annotated[int, Meta(gt=0)]


class RunsConfig(Struct, frozen=True, kw_only=True):
    tool_error_pattern: str = r"\s*Error"
    ignore: tuple[str, ...] = ()
    escalation: tuple[str, ...] = ()
    peers: tuple[str, ...] | None = None
    """Hosts that carry on this service's runs. An empty list says that nothing does."""
    idle_seconds: _Seconds = 600
    """How long a conversation waits for its next call, and a trace for its missing spans."""
    settle_seconds: _Seconds = 10
    """How long a run that looks whole waits for stragglers, where there may be any."""
    max_age_seconds: _Seconds = 6 * 3600
    max_open: _Count = 10_000
    """Open spans in a process, and likewise open conversations."""
    max_held_spans: _Count = 100_000
    """Ended spans that a process holds for open runs, and likewise for conversations."""

    def __post_init__(self) -> None:
        try:
            re.compile(self.tool_error_pattern)
        except re.error as error:
            raise ValueError(f"tool_error_pattern is no regular expression: {error}") from None


class KindConfig(Struct, frozen=True, kw_only=True):
    references: tuple[Reference, ...] = ()
    ignore: tuple[str, ...] = ()
    """Steps left out of paths and references. These and `escalation` may hold `*` wildcards."""
    escalation: tuple[str, ...] = ()
    """Steps that hand the case to a person."""


class WorkflowConfig(KindConfig, frozen=True, kw_only=True):
    kinds: dict[str, KindConfig] = {}
    """A kind's references replace the workflow's. Its other lists add to the workflow's."""
