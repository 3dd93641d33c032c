"""How each instrumentor says what a span is: the GenAI conventions, OpenLLMetry and OpenInference."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any
from urllib.parse import urlsplit

from argus_otel.runs import names
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry import semconv
from argus_otel.wire.exchange import Usage


class Role(IntEnum):
    OTHER = 0
    WORKFLOW = 1
    AGENT = 2
    TOOL = 3
    MODEL = 4
    GUARD = 5
    ESCALATION = 6
    OUTCOME = 7
    SUMMARY = 8


RUN_ROOTS = (Role.WORKFLOW, Role.AGENT)
STEPS = (Role.AGENT, Role.TOOL)

_OPENLLMETRY_KIND = "traceloop.span.kind"
_OPENLLMETRY_REQUEST = "llm.request.type"
_OPENINFERENCE_KIND = "openinference.span.kind"
MARKS = frozenset((semconv.OPERATION, _OPENLLMETRY_KIND, _OPENLLMETRY_REQUEST, _OPENINFERENCE_KIND))
"""A span of another instrumentor that has none of these is `Role.OTHER`."""

DETACHED_LIBRARY = "openinference.instrumentation.langchain"
"""It never makes its spans current, and says what they are only as it ends them."""

_OWN = {
    names.GUARD_SPAN: Role.GUARD,
    names.ESCALATION_SPAN: Role.ESCALATION,
    names.OUTCOME_SPAN: Role.OUTCOME,
    names.RUN_SPAN: Role.SUMMARY,
}
_ROLES = {
    semconv.INVOKE_WORKFLOW: Role.WORKFLOW,
    semconv.INVOKE_AGENT: Role.AGENT,
    semconv.EXECUTE_TOOL: Role.TOOL,
    "workflow": Role.WORKFLOW,
    "agent": Role.AGENT,
    "tool": Role.TOOL,
    **dict.fromkeys(
        ("chat", "text_completion", "generate_content", "embeddings", "completion", "embedding", "llm"),
        Role.MODEL,
    ),
}
_NAME_KEYS = {
    Role.WORKFLOW: (semconv.WORKFLOW_NAME, "traceloop.entity.name", "traceloop.workflow.name"),
    Role.AGENT: (semconv.AGENT_NAME, "agent.name", "traceloop.entity.name"),
    Role.TOOL: (semconv.TOOL_NAME, "tool.name", "traceloop.entity.name"),
}
_LARGEST_COUNT = 2**53


def identify(span_name: str, attributes: Mapping[str, Any], scope: str) -> tuple[Role, str]:
    """The span's role, and the name that it has in a path."""
    if span_name in _OWN:
        return _OWN[span_name], span_name
    said = _first(attributes, semconv.OPERATION, _OPENINFERENCE_KIND, _OPENLLMETRY_KIND, _OPENLLMETRY_REQUEST)
    if scope == DETACHED_LIBRARY and said in (None, "CHAIN"):
        return Role.WORKFLOW, span_name
    if not said or names.REPEAT in attributes:
        return Role.OTHER, span_name
    role = _ROLES.get(said.lower(), Role.OTHER)
    if attributes.get(_OPENLLMETRY_KIND) == "workflow":  # it wraps a graph in an agent span, and this one too
        role = Role.WORKFLOW
    if role in _NAME_KEYS:
        return role, _first(attributes, *_NAME_KEYS[role]) or span_name.removeprefix(f"{said} ")
    if scope == call_names.SCOPE:  # whatever its operation
        return Role.MODEL, span_name
    return role, span_name


def model(attributes: Mapping[str, Any]) -> str:
    keys = (semconv.RESPONSE_MODEL, semconv.REQUEST_MODEL, "llm.model_name", "embedding.model_name")
    return _first(attributes, *keys) or ""


def provider(attributes: Mapping[str, Any]) -> str | None:
    name = _first(attributes, semconv.PROVIDER, "gen_ai.system", "llm.provider", "llm.system")
    return name and name.lower()


def usage(attributes: Mapping[str, Any]) -> Usage:
    return Usage(
        input=count(attributes, semconv.INPUT_TOKENS, "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
        output=count(
            attributes, semconv.OUTPUT_TOKENS, "gen_ai.usage.completion_tokens", "llm.token_count.completion"
        ),
        cache_read=count(
            attributes,
            semconv.CACHE_READ_TOKENS,
            "gen_ai.usage.cache_read_input_tokens",
            "llm.token_count.prompt_details.cache_read",
        )
        or 0,
        cache_write=count(
            attributes,
            semconv.CACHE_WRITE_TOKENS,
            "gen_ai.usage.cache_write.input_tokens",
            "gen_ai.usage.cache_creation_input_tokens",
            "llm.token_count.prompt_details.cache_write",
        )
        or 0,
    )


def peer(attributes: Mapping[str, Any]) -> str | None:
    """The host that a client or producer span addresses. None for a database, which runs no agent."""
    if "db.system" in attributes or "db.system.name" in attributes:
        return None
    if host := _first(attributes, semconv.SERVER_ADDRESS, "net.peer.name", "messaging.destination.name"):
        return host
    try:
        return urlsplit(_first(attributes, "url.full", "http.url") or "").hostname or ""
    except ValueError:
        return ""


def count(attributes: Mapping[str, Any], *keys: str) -> int | None:
    for key in keys:
        value = attributes.get(key)
        if isinstance(value, (int, float)) and 0 <= value < _LARGEST_COUNT:
            return int(value)
    return None


def _first(attributes: Mapping[str, Any], *keys: str) -> str | None:
    for key in keys:
        value = attributes.get(key)
        if value and isinstance(value, str):
            return value
    return None
