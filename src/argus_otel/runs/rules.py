"""What the config says about one workflow and kind."""

import re
from collections.abc import Callable, Iterable, Sequence

import msgspec

from argus_otel.runs.config import KindConfig, Reference, RunsConfig, WorkflowConfig
from argus_otel.runs.paths import Comparison, compare


def matcher(patterns: Iterable[str]) -> Callable[[str], object]:
    """Whole names, in which only `*` is special."""
    options = [".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns]
    return re.compile("|".join(options), re.DOTALL).fullmatch if options else lambda _name: None


class Rules:
    def __init__(self, runs: RunsConfig, workflow: KindConfig, kind: KindConfig) -> None:
        self.ignores = matcher(runs.ignore + workflow.ignore + kind.ignore)
        self.escalates = matcher(runs.escalation + workflow.escalation + kind.escalation)
        self._references = self._kept(kind.references or workflow.references)

    def compare(self, path: Sequence[str], given: str | None) -> Comparison | None:
        """References given in code, as JSON, take the place of the config's."""
        if not given:
            return compare(path, self._references) if self._references else None
        try:
            return compare(path, self._kept(msgspec.json.decode(given, type=tuple[Reference, ...])))
        except msgspec.DecodeError:  # cut by a limit on the length of attributes
            return None

    def _kept(self, references: Iterable[Reference]) -> list[Reference]:
        return [
            tuple(
                step if isinstance(step, str) else tuple(name for name in step if not self.ignores(name))
                for step in reference
                if not (isinstance(step, str) and self.ignores(step))
            )
            for reference in references
        ]


class Rulebook:
    def __init__(self, runs: RunsConfig, workflows: dict[str, WorkflowConfig]) -> None:
        plain = KindConfig()
        self._default = Rules(runs, plain, plain)
        self._rules = {
            (name, kind): Rules(runs, workflow, workflow.kinds[kind] if kind is not None else plain)
            for name, workflow in workflows.items()
            for kind in (None, *workflow.kinds)
        }

    def of(self, workflow: str, kind: str | None) -> Rules:
        return self._rules.get((workflow, kind)) or self._rules.get((workflow, None)) or self._default
