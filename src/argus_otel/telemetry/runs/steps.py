"""What an app can say about its runs: their workflows, agents, tools, outcomes and escalations."""

from collections.abc import Callable, Iterable
from typing import Any, overload

import msgspec
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.util.types import AttributeValue

from argus_otel.errors import contained, warn_once
from argus_otel.runs import identity, names
from argus_otel.runs.dialects import Role
from argus_otel.runs.paths import as_references
from argus_otel.settings import active_settings
from argus_otel.telemetry import semconv
from argus_otel.telemetry.contexts import under
from argus_otel.telemetry.labels import label
from argus_otel.telemetry.runs import scope
from argus_otel.telemetry.runs.block import Block, F
from argus_otel.telemetry.runtime import active_tracer

Attributes = dict[str, AttributeValue]


@overload
def workflow(name: F) -> F: ...
@overload
def workflow(
    name: str | None = None,
    *,
    kind: str | None = None,
    reference: Iterable[Any] | None = None,
    case_id: object = None,
    tenant: str | None = None,
) -> Block: ...
def workflow(
    name: str | Callable[..., Any] | None = None,
    *,
    kind: str | None = None,
    reference: Iterable[Any] | None = None,
    case_id: object = None,
    tenant: str | None = None,
) -> Any:
    """Mark one run. As a context manager it yields an object with the `run_id`.

    `reference` is the expected path, or a list of them; a set within one is a group of steps in any order.
    `case_id` is exported only as a keyed hash.
    """
    attributes: Attributes = {}
    case_hash = None
    if kind is not None:
        attributes[names.KIND] = _text(kind)
    if tenant is not None:
        attributes[names.TENANT] = tenant = _text(tenant)
    if reference is not None:
        attributes[names.GIVEN_REFERENCES] = msgspec.json.encode(as_references(reference)).decode()
    if case_id is not None:
        settings = active_settings()
        case_hash = identity.case_hash(settings, case_id)
        if settings.has_own_key:
            attributes[names.CASE_HASH] = case_hash
            attributes[names.KEY_FINGERPRINT] = identity.key_fingerprint(settings)
    return _block(Role.WORKFLOW, name, attributes, case_hash, tenant)


@overload
def agent(name: F) -> F: ...
@overload
def agent(name: str | None = None) -> Block: ...
def agent(name: str | Callable[..., Any] | None = None) -> Any:
    """Mark an agent's turn: a step of the run, or the run itself when there is none around it."""
    return _block(Role.AGENT, name)


@overload
def tool(name: F) -> F: ...
@overload
def tool(name: str | None = None) -> Block: ...
def tool(name: str | Callable[..., Any] | None = None) -> Any:
    """Mark a tool's execution. An exception, or a returned text that starts with "Error", is a fault."""
    return _block(Role.TOOL, name)


def record_outcome(correct: bool, *, run_id: str | None = None, workflow: str | None = None) -> None:
    """Say whether a run was right: the current one, or with `run_id` and its `workflow` one that has ended."""
    if correct not in (True, False):
        raise TypeError(f"record_outcome() takes True or False, not {type(correct).__name__}")
    with contained("runs"):
        attributes: Attributes = {names.CORRECT: bool(correct)}
        if workflow is not None:
            attributes[semconv.WORKFLOW_NAME] = _text(workflow)
        if run_id is None:
            if not _note_in_run(names.OUTCOME_SPAN, attributes):
                if workflow is None:
                    warn_once("record_outcome() was called outside any run; give it run_id= and workflow=")
                else:
                    _note(names.OUTCOME_SPAN, attributes, Context())
        elif ids := identity.parse_run_id(run_id := str(run_id).strip()):
            _note(names.OUTCOME_SPAN, {**attributes, names.RUN_ID: run_id}, under(*ids))
        else:
            warn_once(
                "record_outcome() got a run_id that is no run's id; the outcome counts, but joins no run"
            )
            _note(names.OUTCOME_SPAN, {**attributes, names.RUN_ID: label(names.RUN_ID, run_id)}, Context())


def escalate(reason: str | None = None) -> None:
    """Say that the current run was handed to a person. `reason` is a short code, such as `low_confidence`."""
    with contained("runs"):
        attributes = {names.ESCALATION_REASON: label(names.ESCALATION_REASON, str(reason))} if reason else {}
        if not _note_in_run(names.ESCALATION_SPAN, dict(attributes)):
            warn_once("escalate() was called outside any run")


def _block(role: Role, name: object, *details: Any) -> Any:
    if callable(name):
        return Block(role, None, *details)(name)
    return Block(role, None if name is None else _text(name), *details)


def _text(value: object) -> str:
    """A member of a string enum gives its value."""
    return str.__str__(value) if isinstance(value, str) else str(value)


def _note_in_run(name: str, attributes: Attributes) -> bool:
    """In the run that is open here, else in the one that this context last took part in."""
    parent = scope.current_span()
    here = parent.get_span_context()
    current = scope.current_scope()
    id = current.caller or scope.callers_run(here.trace_id)
    node = None if id or current.declared else scope.latest.get()
    if node and (span := node.span):  # a stream that is still being read
        _note(name, attributes, trace.set_span_in_context(span))
    elif node and (last := node.record) and (not current.in_run or last.trace_id == here.trace_id):
        known = {names.RUN_ID: node.conversation or identity.run_id(last.trace_id, last.span_id)}
        if node.conversation:
            known[names.CONVERSATION] = node.conversation
        known[semconv.WORKFLOW_NAME] = last.name or last.service
        _note(name, known | attributes, under(last.trace_id, last.span_id, last.sampled))
    elif here.is_valid:
        _note(name, {names.RUN_ID: id, **attributes} if id else attributes, trace.set_span_in_context(parent))
    else:
        return current.in_run  # a block, but no tracing
    return True


def _note(name: str, attributes: Attributes, parent: Context) -> None:
    active_tracer().start_span(name, parent, attributes=attributes).end()
