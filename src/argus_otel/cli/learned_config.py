"""`argus-otel learn`: the learned routes, written as a config file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from argus_otel.cli.errors import BadInput
from argus_otel.cli.shown import masked
from argus_otel.config import Config
from argus_otel.runs.config import KindConfig, Reference, WorkflowConfig
from argus_otel.runs.learn import Route, learn_routes
from argus_otel.runs.run import Run

_MASKED = (
    "# An identifier was masked in a name here, so it will not match. Rename it, or allow it under [phi]."
)


def learned_config(runs: Sequence[Run], config: Config, limit: int) -> str:
    groups: defaultdict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in runs:
        if run.outcome and not run.partial:
            groups[run.workflow, run.kind or ""].append(run)
    tables: dict[tuple[str, str], list[str]] = {}
    for (workflow, kind), group in sorted(groups.items()):
        if routes := learn_routes(group, limit):
            correct = sum(run.correct for run in group)
            table = [f"# Runs recorded as correct: {correct:,} of {len(group):,}", *_references(routes)]
            if any(masked(name) != name for name in _names(workflow, kind, routes)):
                table.append(_MASKED)
            # Names that differ only in a masked part share a key, which TOML allows once.
            tables.setdefault((masked(workflow), masked(kind)), [*table, *_kept(config, workflow, kind)])
    if not tables:
        raise BadInput(_why_nothing(runs))
    return "\n\n".join("\n".join([_heading(*key), *table]) for key, table in tables.items())


def _why_nothing(runs: Sequence[Run]) -> str:
    if not any(run.outcome and run.correct for run in runs):
        return (
            f"nothing to learn from: none of the {len(runs):,} runs is recorded as correct. "
            "Call record_outcome() in the app, or give a file to --outcomes."
        )
    return "nothing to learn from: each correct run was partial, escalated, or needed a second attempt."


def _names(workflow: str, kind: str, routes: list[Route]) -> set[str]:
    return {workflow, kind, *(name for route in routes for name in route.steps)}


def _heading(workflow: str, kind: str) -> str:
    return f"[workflows.{_key(workflow)}.kinds.{_key(kind)}]" if kind else f"[workflows.{_key(workflow)}]"


def _references(routes: Iterable[Route]) -> Iterator[str]:
    yield "references = ["
    for route in routes:
        yield f"    # support {route.support:,}; correct in {route.correct:,} of the {route.runs:,} that took it"
        yield f"    {_array(route.reference)},"
    yield "]"


def _kept(config: Config, workflow: str, kind: str) -> Iterator[str]:
    """The routes were learned under these settings, and are right only with them."""
    own = config.workflows.get(workflow, WorkflowConfig())
    for setting in ("ignore", "escalation"):
        levels = (config.runs, own, own.kinds.get(kind, KindConfig()))
        if patterns := dict.fromkeys(pattern for level in levels for pattern in getattr(level, setting)):
            yield f"{setting} = {_array(tuple(patterns))}"


def _array(steps: Reference) -> str:
    return (
        f"[{', '.join(_string(masked(step)) if isinstance(step, str) else _array(step) for step in steps)}]"
    )


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    """In ASCII, so that it survives any terminal and any shell's redirection."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"' + re.sub(r"[^ -~]", lambda match: f"\\U{ord(match[0]):08x}", escaped) + '"'
