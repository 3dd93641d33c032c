"""Keeps prompts, answers and identifiers out of every span, log record and metric of the process."""

from collections.abc import Mapping
from contextlib import ExitStack
from copy import copy
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan, Span
from opentelemetry.trace import Link, SpanKind, Status

from argus_otel import errors
from argus_otel.cache import Cache
from argus_otel.runs.spans import Call
from argus_otel.settings import Settings
from argus_otel.telemetry import names, semconv
from argus_otel.telemetry import sdk_internals as sdk
from argus_otel.telemetry.logs_api import SeverityNumber
from argus_otel.telemetry.runs.scope import node_of
from argus_otel.telemetry.scrub import provider_errors
from argus_otel.telemetry.scrub.keys import (
    Rule,
    is_content_event,
    is_genai_tracer,
    logs_requests,
    names_infrastructure,
)
from argus_otel.telemetry.scrub.masking import UNSCANNED, Masker

ANTHROPIC_SCOPE = "com.anthropic.sdk.python"
CONTENT_DROPPED = (
    "dropping other tracers' prompts and answers from spans and logs; to keep them, masked, "
    "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
)
_RESOURCES_BYTES = 2 << 20
_RESOURCE_BYTES = 4096


class Scrubber:
    def __init__(self, settings: Settings, masker: Masker) -> None:
        self._settings = settings
        self._masker = masker
        self._resources: Cache[tuple[Resource, Resource]] = Cache(_RESOURCES_BYTES)

    def install(self, undo: ExitStack) -> None:
        sdk.before_export(undo, self.on_span, self._on_log)
        if self._settings.scrub:
            sdk.before_metrics(undo, self._on_labels, self._on_resource)

    def on_span(self, span: ReadableSpan, original: Span) -> None:
        try:
            scope = span.instrumentation_scope.name if span.instrumentation_scope else ""
            if scope.startswith(ANTHROPIC_SCOPE) and _may_be_under_our_call(original):
                _drop_usage(span)
            if self._settings.scrub:
                sdk.set_resource(span, self._on_resource(span.resource))
                self._scrub_span(span, scope)
        except Exception as error:  # the SDK would raise it in the app (1.45) or export the span as it is
            _blank_span(span)
            errors.report("scrubber", error)

    def _on_log(self, item: Any) -> None:
        if not self._settings.scrub:
            return
        record = item.log_record = copy(item.log_record)  # the app may still hold the original
        record.exception = None  # its text is in the attributes by now
        try:
            item.resource = item.resource and self._on_resource(item.resource)
            self._scrub_log(record, item.instrumentation_scope.name if item.instrumentation_scope else "")
        except Exception as error:
            record.body, record.event_name = UNSCANNED, None
            record.attributes = sdk.in_place_of(record.attributes, {})
            errors.report("scrubber", error)

    def _on_labels(self, labels: Mapping[str, Any], scope: str) -> Mapping[str, Any]:
        if scope == names.SCOPE:  # see `labels.py`
            return labels
        with errors.contained("scrubber"):
            return self._attributes(labels, scope)
        return {}

    def _on_resource(self, resource: Resource) -> Resource:
        known = self._resources.get(id(resource))
        if known is None:
            values = resource.attributes
            kept = {key: values[key] for key in values if names_infrastructure(key)}
            kept.update(self._on_labels({key: values[key] for key in values if key not in kept}, ""))
            # The entry holds the original, so that no other object can take its id.
            known = (resource, resource if kept == dict(values) else Resource(kept, resource.schema_url))
            self._resources.keep(id(resource), known, _RESOURCE_BYTES)
        return known[1]

    def _scrub_span(self, span: ReadableSpan, scope: str) -> None:
        masker = self._masker
        attributes = sdk.attributes_of(span)
        model = attributes.get(semconv.REQUEST_MODEL)
        if model and span.name == f"{attributes.get(semconv.OPERATION)} {model}":
            sdk.set_name(span, masker.model(span.name))
        else:
            sdk.set_name(span, masker.text(span.name))
        if (scrubbed := self._attributes(attributes, scope)) is not attributes:
            sdk.set_attributes(span, scrubbed)
        if description := span.status.description:
            for event in span.events:
                description = self._unquoted(description, event.attributes)
            sdk.set_status(span, Status(span.status.status_code, masker.text(description)))
        if sdk.has_events_or_links(span):
            events = [
                Event(
                    masker.text(event.name), self._copy(event.attributes, scope, event.name), event.timestamp
                )
                for event in span.events
            ]
            links = [Link(link.context, self._copy(link.attributes, scope)) for link in span.links]
            sdk.set_events_and_links(span, events, links)

    def _scrub_log(self, record: Any, scope: str) -> None:
        event = record.event_name or sdk.plain(record.attributes).get("event.name")
        if isinstance(record.body, str):
            record.body = self._unquoted(record.body, record.attributes)
        if record.body is not None:
            is_debug = record.severity_number and record.severity_number.value < SeverityNumber.INFO.value
            is_content = is_content_event(event) or (is_debug and logs_requests(scope))
            dropped = is_content and self._drops_content(scope)
            record.body = None if dropped else self._masker.value(record.body)
        if record.event_name:
            record.event_name = self._masker.text(record.event_name)
        record.attributes = self._copy(record.attributes, scope, event)

    def _copy(
        self, attributes: Mapping[str, Any] | None, scope: str, event: object = None
    ) -> Mapping[str, Any]:
        values = sdk.plain(attributes)
        if is_content_event(event) and self._drops_content(scope):
            values = {key: values[key] for key in values if self._masker.field(key).rule is Rule.STRUCTURAL}
        if isinstance(message := values.get(provider_errors.MESSAGE), str):
            values = {**values, provider_errors.MESSAGE: self._unquoted(message, values)}
        return sdk.in_place_of(attributes, self._attributes(values, scope))

    def _unquoted(self, text: str, exception: Mapping[str, Any] | None) -> str:
        return (
            text if self._settings.capture_content else provider_errors.unquoted(text, sdk.plain(exception))
        )

    def _attributes(self, attributes: Mapping[str, Any], scope: str) -> Mapping[str, Any]:
        """The same object when nothing has to change."""
        changes = self._masker.changes(attributes, ours=scope == names.SCOPE)
        if not changes:
            return attributes
        scrubbed = {}
        for key, value in attributes.items():
            field = self._masker.field(key)
            if field.is_content and not isinstance(value, bool | int | float):
                certain = field.rule is Rule.CONTENT or is_genai_tracer(scope)
                if not (certain and self._drops_content(scope)):
                    scrubbed[field.key] = self._masker.value(value)
            else:
                scrubbed[field.key] = changes.get(key, value)
        return scrubbed

    def _drops_content(self, scope: str) -> bool:
        if self._settings.capture_content or scope == names.SCOPE:
            return False
        errors.warn_once(CONTENT_DROPPED)
        return True


def _may_be_under_our_call(span: Span) -> bool:
    node = node_of(span)
    parent = node and node.parent
    if parent is None:  # or the span is of another provider, whose parents we do not see
        return span.parent is not None and not span.parent.is_remote
    if open_span := parent.span:
        scope = open_span.instrumentation_scope
        return open_span.kind is SpanKind.CLIENT and scope is not None and scope.name == names.SCOPE
    return parent.record is None or type(parent.record.detail) is Call


def _drop_usage(span: ReadableSpan) -> None:
    """Anthropic's SDK traces each call too, as our child. Backends would add its tokens to ours."""
    attributes = sdk.attributes_of(span)
    sdk.set_attributes(
        span, {key: attributes[key] for key in attributes if not key.startswith(semconv.USAGE_PREFIX)}
    )


def _blank_span(span: ReadableSpan) -> None:
    sdk.set_name(span, UNSCANNED)
    sdk.set_attributes(span, {})
    sdk.set_status(span, Status(span.status.status_code))
    sdk.set_events_and_links(span, (), ())
