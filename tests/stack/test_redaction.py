"""The Collector's second line of redaction, on a service without the plugin."""

import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.trace import StatusCode

from tests.stack.programs import json_lines, wait_for

pytestmark = pytest.mark.stack

IDENTIFIERS = {
    "219-44-8731": "taxpayer 219-44-8731",
    "555-0142": "call (614) 555-0142",
    "quillon": "write to r.quillon@example.org",
    "7730412": '{"mrn": "A7730412"}',
    "03/14/1961": "DOB: 03/14/1961",
    "88213": "GET /fhir/Patient/88213/_history",
}
CONTENT_FIELDS = [
    "gen_ai.input.messages",
    "gen_ai.output.messages",
    "gen_ai.system_instructions",
    "gen_ai.tool.call.result",
    "gen_ai.prompt.0.content",
    "llm.input_messages.0.message.content",
    "input.value",
    "traceloop.entity.output",
    "patient.last_name",
]


def stored(stack, fill, scope="other"):
    """The span as the trace store got it."""
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(f"http://{stack.http}/v1/traces")))
    with provider.get_tracer(scope).start_as_current_span("work") as span:
        fill(span)

    def find():
        spans = [
            found
            for line in json_lines(stack.traces)
            for resource in line["resourceSpans"]
            for group in resource["scopeSpans"]
            for found in group["spans"]
        ]
        return next((found for found in spans if int(found["spanId"], 16) == span.context.span_id), None)

    return wait_for("the span", find)


@pytest.mark.parametrize(("secret", "text"), IDENTIFIERS.items())
def test_an_identifier_is_masked_wherever_it_is(stack, secret, text):
    def fill(span):
        span.update_name(text)
        span.set_attributes({"note": text, "notes": ["first", text.replace('"', "")]})
        span.set_status(StatusCode.ERROR, text)
        span.add_event(text, {"exception.message": text})

    span = stored(stack, fill)
    assert "****" in span["name"]
    assert secret not in str([span[part] for part in ("name", "attributes", "status")])
    assert secret not in str([span["events"][0][part] for part in ("name", "attributes")])


def test_content_fields_do_not_pass(stack):
    content = dict.fromkeys(CONTENT_FIELDS, "Rosalind Quillon has a cough")

    def fill(span):
        span.set_attributes(content)
        span.add_event("details", content)

    assert "Quillon" not in str(stored(stack, fill))


def test_the_plugins_attributes_and_ordinary_values_pass_unchanged(stack):
    text = {
        "argus.run.id": "12345678901234567890123456789012-1234567890123456",
        "argus.run.kind": "plan 100-20-3000",
        "gen_ai.input.messages": '[{"content": "MRN [MRN], [SSN_TOKEN_0123456789ABCDEF]"}]',
        "gen_ai.request.model": "claude-sonnet-4@20250514",
        "gen_ai.response.model": "gpt-4o-2024-08-06",
        "gen_ai.tool.call.id": "12345678-1234-1234-1234-123456789012",
        "gen_ai.tool.name": "get_patient_id",
        "gen_ai.prompt.name": "triage",
        "server.address": "127.0.0.1",
    }
    other = {"gen_ai.usage.input_tokens": 123456789, "ratio": 0.1234567890, "argus.phi.kinds": ["SSN"]}
    span = stored(stack, lambda span: span.set_attributes(text | other), scope="argus_otel")
    assert span["name"] == "work"
    assert {item["key"]: item["value"] for item in span["attributes"]} == {
        **{key: {"stringValue": value} for key, value in text.items()},
        "gen_ai.usage.input_tokens": {"intValue": "123456789"},
        "ratio": {"doubleValue": 0.1234567890},
        "argus.phi.kinds": {"arrayValue": {"values": [{"stringValue": "SSN"}]}},
    }
