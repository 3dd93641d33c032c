"""Keeps prompts, answers and identifiers out of every span and log record of the process."""

from collections.abc import Mapping
from contextlib import ExitStack
from copy import copy
from typing import Any

from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.trace import Link, Status

from argus_otel import errors
from argus_otel.settings import Settings
from argus_otel.telemetry import names, semconv
from argus_otel.telemetry import sdk_internals as sdk
from argus_otel.telemetry.scrub.keys import Rule, is_content_event, is_genai_tracer
from argus_otel.telemetry.scrub.masking import UNSCANNED, Masker

ANTHROPIC_SCOPE = "com.anthropic.sdk.python"
CONTENT_DROPPED = (
    "dropping other tracers' prompts and answers from spans and logs; to keep them, masked, "
    "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
)


class Scrubber:
    def __init__(self, settings: Settings, masker: Masker) -> None:
        self._settings = settings
        self._masker = masker

    def install(self, undo: ExitStack) -> None:
        sdk.before_export(undo, self._on_span, self._on_log)

    def _on_span(self, span: ReadableSpan) -> None:
        try:
            scope = span.instrumentation_scope.name if span.instrumentation_scope else ""
            if scope.startswith(ANTHROPIC_SCOPE):
                _drop_usage(span)
            if self._settings.scrub:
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
            self._scrub_log(record, item.instrumentation_scope.name if item.instrumentation_scope else "")
        except Exception as error:
            record.body, record.event_name = UNSCANNED, None
            record.attributes = sdk.in_place_of(record.attributes, {})
            errors.report("scrubber", error)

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
        if record.body is not None:
            dropped = is_content_event(event) and self._drops_content(scope)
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
        return sdk.in_place_of(attributes, self._attributes(values, scope))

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
