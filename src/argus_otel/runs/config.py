"""The `[runs]` and `[workflows.NAME]` tables of the config file."""

from msgspec import Struct


class RunsConfig(Struct, frozen=True, kw_only=True):
    tool_error_pattern: str = r"\s*Error"


class WorkflowConfig(Struct, frozen=True, kw_only=True):
    pass
