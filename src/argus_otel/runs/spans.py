"""The little that a run needs of a span, from the SDK or from OTLP."""

from collections.abc import Mapping
from enum import IntEnum
from math import inf
from typing import Any

from msgspec import Struct

from argus_otel.runs import dialects, names
from argus_otel.runs.dialects import Role
from argus_otel.runs.identity import parse_run_id
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry import semconv
from argus_otel.wire.exchange import Usage

Attributes = Mapping[str, Any]

_WORK = (Role.AGENT, Role.TOOL, Role.MODEL, Role.GUARD)


class Kind(IntEnum):
    """As OTLP numbers them."""

    INTERNAL = 1
    SERVER = 2
    CLIENT = 3
    PRODUCER = 4
    CONSUMER = 5


class Call(Struct, array_like=True, gc=False, tag=0):
    model: str
    attempts: int = 1
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    estimated: bool = False
    asked: tuple[tuple[str, str], ...] = ()
    """The name and id of each tool call in the answer."""
    results: tuple[tuple[str, str, bool], ...] = ()
    """The name, id and failure of each new tool result in the request."""


class ForeignCall(Struct, array_like=True, gc=False, tag=1):
    """A model span of another instrumentor, which may describe a call that we saw as well."""

    model: str
    scope: str
    provider: str | None
    usage: Usage


class Subject(Struct, array_like=True, gc=False, tag=2):
    """What a `workflow` block was told about its run."""

    kind: str | None = None
    tenant: str | None = None
    case_hash: str | None = None
    key_fingerprint: str | None = None
    references: str | None = None


class Verdict(Struct, array_like=True, gc=False, tag=3):
    """Of an outcome span. The span's record is named for the workflow."""

    correct: bool
    run_id: str


class Summary(Struct, array_like=True, gc=False, tag=4):
    """Of an `argus.run` span: enough to tell whether all of the run's calls have arrived."""

    calls: int


class Outbound(Struct, array_like=True, gc=False, tag=5):
    """A request or message to another service."""

    host: str


class SpanRecord(Struct, array_like=True, gc=False):
    trace_id: int
    span_id: int
    parent_id: int
    """0 for none."""
    role: Role
    name: str
    """The workflow's, agent's or tool's; else the span's."""
    start: int
    end: int
    """0 for a span that never ended."""
    failed: bool = False
    remote_parent: bool = False
    service: str = ""
    inside: int = 0
    """The span id of the run's root, where the span names one other than itself."""
    conversation: str = ""
    detail: Call | ForeignCall | Subject | Verdict | Summary | Outbound | None = None
    sampled: bool = True
    counted: bool = False
    handovers: int = 0
    work_spans: int = 0

    @property
    def is_work(self) -> bool:
        return self.role in _WORK or type(self.detail) is Outbound


def read_span(
    trace_id: int,
    span_id: int,
    parent_id: int,
    name: str,
    start: int,
    end: int,
    attributes: Attributes,
    failed: bool = False,
    kind: int = Kind.INTERNAL,
    remote_parent: bool | None = None,
    service: str = "",
    scope: str = "",
) -> SpanRecord:
    """Times are nanoseconds. `failed` is an error status; `scope` is the instrumentation scope's name.

    `remote_parent` is None when the span's flags do not say. Attributes of the wrong type are passed over.
    """
    if remote_parent is None:
        remote_parent = kind in (Kind.SERVER, Kind.CONSUMER)
    remote = remote_parent and parent_id != 0
    role, name = dialects.identify(name, attributes, scope)
    record = SpanRecord(trace_id, span_id, parent_id, role, name, start, end, failed, remote, service)
    record.counted = names.COUNTED in attributes
    if names.HANDOVERS in attributes or names.WORK_SPANS in attributes:
        record.handovers = dialects.count(attributes, names.HANDOVERS) or 0
        record.work_spans = dialects.count(attributes, names.WORK_SPANS) or 0
    run = attributes.get(names.RUN_ID)
    if run and (ids := parse_run_id(run)) and ids[1] != span_id:
        record.inside = ids[1]
    if role is Role.OTHER:
        if kind in (Kind.CLIENT, Kind.PRODUCER) and (host := dialects.peer(attributes)) is not None:
            record.detail = Outbound(host)
        return record

    record.failed = failed or semconv.ERROR_TYPE in attributes
    record.conversation = _text(attributes, names.CONVERSATION) or ""
    if role is Role.MODEL:
        record.name = ""
        ours = scope == call_names.SCOPE or call_names.ATTEMPTS in attributes or call_names.COST in attributes
        record.detail = _call(attributes) if ours else _foreign_call(attributes, scope)
    elif role is Role.WORKFLOW and attributes.get(semconv.OPERATION) == semconv.INVOKE_WORKFLOW:
        keys = (names.KIND, names.TENANT, names.CASE_HASH, names.KEY_FINGERPRINT, names.GIVEN_REFERENCES)
        record.detail = Subject(*(_text(attributes, key) for key in keys))
    elif role is Role.AGENT and kind == Kind.CLIENT:  # the conventions' mark of an agent that runs elsewhere
        record.detail = Outbound(dialects.peer(attributes) or "")
    elif role is Role.GUARD:
        record.failed |= attributes.get(names.GUARD_REJECTED) is True
        if not record.failed and names.GUARD_REJECTED not in attributes:  # cancelled
            record.role = Role.OTHER
    elif role is Role.OUTCOME and isinstance(correct := attributes.get(names.CORRECT), bool):
        record.name = _text(attributes, semconv.WORKFLOW_NAME) or ""
        record.detail = Verdict(correct, _text(attributes, names.RUN_ID) or "")
    elif role is Role.SUMMARY:
        record.name = _text(attributes, semconv.WORKFLOW_NAME) or ""
        record.detail = Summary(dialects.count(attributes, names.CALLS) or 0)
    return record


def _call(attributes: Attributes) -> Call:
    cost = attributes.get(call_names.COST)
    attempts = dialects.count(attributes, call_names.ATTEMPTS)
    call = Call(
        dialects.model(attributes),
        1 if attempts is None else attempts,
        dialects.count(attributes, semconv.INPUT_TOKENS),
        dialects.count(attributes, semconv.OUTPUT_TOKENS),
        float(cost) if isinstance(cost, (int, float)) and 0 <= cost < inf else None,
        attributes.get(call_names.COST_ESTIMATED) is True,
    )
    if call_names.TOOL_CALL_NAMES in attributes:
        asked = _texts(attributes, call_names.TOOL_CALL_NAMES)
        call.asked = tuple(zip(asked, _texts(attributes, call_names.TOOL_CALL_IDS, len(asked)), strict=False))
    if isinstance(failed := attributes.get(call_names.TOOL_RESULT_FAILED), (list, tuple)):
        tools = _texts(attributes, call_names.TOOL_RESULT_NAMES, len(failed))
        ids = _texts(attributes, call_names.TOOL_RESULT_IDS, len(failed))
        call.results = tuple(zip(tools, ids, map(bool, failed), strict=False))
    return call


def _foreign_call(attributes: Attributes, scope: str) -> ForeignCall:
    return ForeignCall(
        dialects.model(attributes), scope, dialects.provider(attributes), dialects.usage(attributes)
    )


def _text(attributes: Attributes, key: str) -> str | None:
    value = attributes.get(key)
    return value if isinstance(value, str) else None


def _texts(attributes: Attributes, key: str, else_blanks: int = 0) -> list[str]:
    values = attributes.get(key)
    return [str(value or "") for value in values] if isinstance(values, (list, tuple)) else [""] * else_blanks
