"""A finished call to its span's attributes and the call metrics."""

import re
from collections.abc import Callable
from typing import Any

from opentelemetry.trace import Span, SpanContext, StatusCode

from argus_otel.clients.billing import Bill, bill
from argus_otel.clients.observer import Observer
from argus_otel.clients.record import CallRecord
from argus_otel.errors import contained
from argus_otel.phi.gate import Passage
from argus_otel.phi.restoring import restore_answer
from argus_otel.telemetry import audit, names, semconv
from argus_otel.telemetry.call_metrics import CallMetrics
from argus_otel.telemetry.labels import label
from argus_otel.telemetry.sdk_internals import add_attributes
from argus_otel.wire.conversation import links, new_tool_results
from argus_otel.wire.exchange import Answer, Message, Request, Usage
from argus_otel.wire.format import Format, as_json

Attributes = dict[str, Any]

_ECHOES = (
    semconv.RESPONSE_ID,
    semconv.FINISH_REASONS,
    semconv.ERROR_TYPE,
    names.TOOL_CALL_IDS,
    names.TOOL_RESULT_IDS,
)


def report(
    observer: Observer,
    record: CallRecord,
    wire_format: Format,
    span: Span,
    passage: Passage | None,
) -> None:
    """Each part is contained apart, so that a failure in one loses nothing else."""
    attributes = _outcome(record)
    cost, ids = None, span.get_span_context()
    with contained("cost"):
        charged = bill(record, observer.prices)
        if (cost := charged.cost) is not None:
            attributes |= {names.COST: cost, names.COST_ESTIMATED: charged.basis == "estimated"}
        _count_bill(observer.runtime.metrics, record, charged)
    with contained("metrics"):
        _measure(observer.runtime.metrics, record, wire_format, ids)
    with contained("steps"):
        attributes |= _steps(observer, record, wire_format)
    if observer.settings.scoring:
        with contained("scoring"):
            answer = None if record.error else record.generated
            attributes |= observer.scoring.score(
                record.request,
                answer,
                restored=_restored(record, answer, passage),
                operation=record.scope.agent or record.caller.function,
                case=record.scope.case_hash and f"{record.scope.tenant}:{record.scope.case_hash}",
                cost=cost,
                safety=record.safety,
                place=record.place,
                span_context=ids,
            )
    if passage and record.check and record.check.findings.high:
        _mask_echoes(attributes, passage)
    if passage and observer.settings.capture_content:
        with contained("content"):
            attributes |= _content(record, passage.redact)
    span.update_name(f"{wire_format.operation} {record.model}".rstrip())
    add_attributes(span, attributes)
    if record.error:
        span.set_status(StatusCode.ERROR)


def _outcome(record: CallRecord) -> Attributes:
    found: Attributes = {
        semconv.REQUEST_PREFIX + name: value for name, value in record.request.parameters.items()
    }
    found[semconv.PROVIDER] = record.route.provider
    found[names.ATTEMPTS] = record.attempts
    if record.check:
        found |= audit.attributes(record.check)
    if record.response_check and record.response_check.status != "unscanned":
        found[names.PHI_RESPONSE_CLEAN] = record.response_check.clean
    answer = record.answer or Answer()
    usage = answer.usage or Usage()
    if usage.input is not None:
        found[semconv.INPUT_TOKENS] = usage.input
    if usage.output is not None:
        found[semconv.OUTPUT_TOKENS] = usage.output
    if record.is_stream and record.first_chunk:
        found[semconv.TIME_TO_FIRST_CHUNK] = (record.first_chunk - record.started) / 1e9
    where_present = {
        semconv.SERVER_ADDRESS: record.route.host,
        semconv.SERVER_PORT: record.route.port,
        semconv.REQUEST_MODEL: record.model,
        semconv.AGENT_NAME: record.scope.agent,
        semconv.CODE_FUNCTION: record.caller.function,
        semconv.ERROR_TYPE: record.error,
        names.CLOSED_EARLY: record.closed_early,
        semconv.REQUEST_STREAM: record.is_stream,
        semconv.RESPONSE_ID: answer.id,
        semconv.RESPONSE_MODEL: answer.model,
        semconv.FINISH_REASONS: answer.finish_reasons,
        semconv.CACHE_READ_TOKENS: usage.cache_read,
        semconv.CACHE_WRITE_TOKENS: usage.cache_write,
        semconv.REASONING_TOKENS: usage.reasoning,
    }
    return found | {name: value for name, value in where_present.items() if value}


def _restored(
    record: CallRecord, answer: Answer | None, passage: Passage | None
) -> tuple[Request, Answer] | None:
    if answer and passage and passage.pseudonyms:
        return record.untokenized or record.request, restore_answer(answer, passage.pseudonyms)
    return None


def _count_bill(metrics: CallMetrics, record: CallRecord, charged: Bill) -> None:
    labels = (charged.basis, *record.place)
    metrics.calls.add(labels)
    if charged.cost is not None:
        metrics.cost.add(labels, charged.cost)


def _measure(metrics: CallMetrics, record: CallRecord, wire_format: Format, ids: SpanContext) -> None:
    labels = (*record.place, wire_format.operation, record.route.provider)
    failure = label(semconv.ERROR_TYPE, record.error) if record.error else None
    metrics.duration.add((*labels, failure), (record.ended - record.started) / 1e9, ids)
    if record.is_stream and record.first_chunk:
        metrics.first_chunk.add(labels, (record.first_chunk - record.started) / 1e9, ids)
    if usage := record.answer and record.answer.usage:
        for kind, count in (("input", usage.input), ("output", usage.output)):
            if count is not None:
                metrics.tokens.add((*labels, kind), count, ids)


def _steps(observer: Observer, record: CallRecord, wire_format: Format) -> Attributes:
    """What the run engine needs to see tools that have no spans, and to join calls that have no parent."""
    found: Attributes = {}
    answer = None if record.error else record.answer
    if answer and answer.tool_calls:
        found[names.TOOL_CALL_NAMES] = tuple([call.name for call in answer.tool_calls])
        found[names.TOOL_CALL_IDS] = tuple([call.id for call in answer.tool_calls])
    if results := new_tool_results(record.request):
        pattern = observer.settings.config.runs.tool_error_pattern
        found[names.TOOL_RESULT_NAMES] = tuple([name for name, _ in results])
        found[names.TOOL_RESULT_IDS] = tuple([result.tool_call_id for _, result in results])
        found[names.TOOL_RESULT_FAILED] = tuple(
            [result.is_error or bool(re.match(pattern, result.text)) for _, result in results]
        )
    if not record.scope.in_run and record.request.messages:
        found[names.FOLLOWS], found[names.LEADS] = links(record.request, answer, wire_format.holds_history)
    return found


def _mask_echoes(attributes: Attributes, passage: Passage) -> None:
    """The scrubber leaves ids and codes alone, but a server or the app may build one from a patient's."""
    echoes = {key: attributes.pop(key) for key in _ECHOES if key in attributes}
    with contained("scrubber"):  # what could not be masked is left off
        mask = passage.redact_echo
        for key, value in echoes.items():
            attributes[key] = mask(value) if isinstance(value, str) else tuple(map(mask, value))


def _content(record: CallRecord, redact: Callable[[str], str]) -> Attributes:
    def parts(message: Message) -> dict[str, Any]:
        if message.role == "tool":
            found = [
                {"type": "tool_call_response", "id": message.tool_call_id, "response": redact(message.text)}
            ]
        else:
            found = [{"type": "text", "content": redact(message.text)}] if message.text else []
        for call in message.tool_calls:
            found.append(
                {"type": "tool_call", "id": call.id, "name": call.name, "arguments": redact(call.arguments)}
            )
        return {"role": message.role, "parts": found}

    captured = {semconv.INPUT_MESSAGES: as_json(list(map(parts, record.request.messages)))}
    if answer := record.generated:
        ending = {"finish_reason": next(iter(answer.finish_reasons), "")}
        captured[semconv.OUTPUT_MESSAGES] = as_json(
            [parts(Message("assistant", answer.text, answer.tool_calls)) | ending]
        )
    return captured
