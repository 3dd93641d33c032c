import logging

import anthropic
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.metrics import Observation
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ConcurrentMultiSpanProcessor, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

from argus_otel.phi.detector import Detector
from argus_otel.settings import Settings
from argus_otel.telemetry.logs_api import LogRecord, SeverityNumber, sdk_logs
from argus_otel.telemetry.scrub.masking import Masker
from tests.clients.drivers import KINDS, Anthropic, OpenAIChat, drive, take
from tests.clients.replies import Says
from tests.support.capture import log_export
from tests.support.provider import Reply, chat_reply, error_reply

SSN = "536-90-4271"
NOTE = f"Patient Odalys Brennan, SSN {SSN}"


def exported(capture, attributes, scope="app"):
    capture.tracer_provider.get_tracer(scope).start_span("work", attributes=attributes).end()
    return dict(capture.spans[-1].attributes)


def otlp(capture):
    logs = [(log.body, log.event_name, log.exception, dict(log.attributes)) for log in capture.logs]
    return encode_spans(capture.spans).SerializeToString() + repr(logs).encode()


def test_every_part_of_a_span_and_a_log_record_is_masked(argus):
    capture = argus()
    with pytest.raises(ValueError), capture.tracer.start_as_current_span(NOTE) as span:
        span.set_attributes({"note": NOTE, "notes": [NOTE], "raw": NOTE.encode(), f"seen.{SSN}": True})
        span.set_attribute("tree", {NOTE: [{"deep": NOTE}]})
        span.add_event(NOTE, {"note": NOTE})
        span.add_link(span.get_span_context(), {"note": NOTE})
        raise ValueError(NOTE)
    logger = capture.logger_provider.get_logger("app")
    logger.emit(body=NOTE, attributes={"note": NOTE}, event_name=NOTE, exception=ValueError(NOTE))
    logger.emit(body={"rows": [NOTE]})

    sent = otlp(capture)
    assert not [secret for secret in ("Odalys", "Brennan", SSN) if secret.encode() in sent]
    [span] = capture.spans
    assert span.name == "Patient [NAME], SSN [SSN]"
    assert span.status.status_code is StatusCode.ERROR
    assert span.events[1].attributes["exception.type"] == "ValueError"
    assert "test_scrubber.py" in span.events[1].attributes["exception.stacktrace"]


def test_the_app_keeps_what_it_made(argus):
    capture = argus()
    error, body = ValueError(NOTE), {"rows": [NOTE]}
    with (
        pytest.raises(ValueError) as raised,
        capture.tracer.start_as_current_span(NOTE, attributes={"a": NOTE}) as span,
    ):
        raise error
    record = LogRecord(body=body)
    capture.logger_provider.get_logger("app").emit(record)

    assert raised.value is error and error.args == (NOTE,)
    assert (span.name, span.attributes["a"]) == (NOTE, NOTE)
    assert span.events[0].attributes["exception.message"] == NOTE
    assert record.body == {"rows": [NOTE]}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("patient.name", "qzrvx wplmt"),
        ("app.patient.last_name", "Wplmt"),
        ("patient.id", "a81f"),
        ("mrn", 998877),
        ("mrn", "998877"),
        ("app.mrn", (998877, 998878)),
        ("patient", {"name": "Wplmt"}),
        ("db.query.parameter.dob", "1980-03-14"),
        ("http.request.header.x-patient-name", ("Wplmt",)),
        ("url.query", "family=Wplmt"),
        ("user.email", "o.brennan@example.org"),
        ("user.full_name", "Qzrvx Wplmt"),
        ("client.address", "93.184.216.34"),
        ("error.type", NOTE),
    ],
)
def test_the_key_is_context(argus, key, value):
    masked = str(exported(argus(), {key: value})[key])
    assert "[" in masked
    assert not [part for part in ("plmt", "a81f", "99887", "1980", "rennan", "93.184") if part in masked]


@pytest.mark.parametrize(
    ("url", "masked"),
    [
        ("/patients/998877/claims", "/patients/[MRN]/claims"),
        ("/fhir/Patient/ab-12?_format=json", "/fhir/Patient/[MRN]?_format=json"),
        ("/fhir/Patient?family=Wplmt&_count=5", "/fhir/Patient?family=[NAME]&_count=5"),
        ("/find?name=Jos%C3%A9+de+la+Wplmt&page=2", "/find?name=[NAME]&page=2"),
        ("https://me:secret@ehr.example.org/x?mrn=998877", "https://ehr.example.org/x?mrn=[MRN]"),
        ("/find?q=o.brennan%40example.org", "/find?q=[EMAIL]"),
        ("/members/eligibility", "/members/eligibility"),
        ("/patients/odalys-brennan", "/patients/[MRN]"),
        ("/patients/search?page=2&q=a%20b", "/patients/search?page=2&q=a%20b"),
    ],
)
def test_urls(argus, url, masked):
    assert exported(argus(), {"url.full": url}) == {"url.full": masked}


WORDS = [
    "api",
    "v2",
    "orders",
    "patients",
    "dob",
    "phone",
    "zip",
    "age",
    "npi",
    "account",
    "chart",
    "call",
    "mrn",
    "card",
]
SEGMENTS = st.sampled_from(WORDS) | st.text("0123456789", min_size=1, max_size=16) | st.uuids().map(str)


@given(st.lists(SEGMENTS, min_size=1, max_size=4))
@settings(max_examples=500)
def test_a_path_is_masked_as_if_it_were_scanned_whole(segments):
    path, masker = "/" + "/".join(segments), Masker(Settings())
    assert masker.field("url.path").mask(path) == masker.text(path)


def test_a_url_is_masked_in_a_name_and_a_log_line(argus):
    capture = argus()
    capture.tracer.start_span("GET /patients/998877").end()
    capture.logger_provider.get_logger("access").emit(body='"GET /find?family=Wplmt HTTP/1.1" 200')
    assert capture.spans[0].name == "GET /patients/[MRN]"
    assert capture.logs[0].body == '"GET /find?family=[NAME] HTTP/1.1" 200'


def test_structure_and_ids_stay(argus):
    attributes = {
        "server.address": "93.184.216.34",
        "server.port": 44300,
        "client.address": "172.16.4.9",
        "http.route": "/patients/{id}",
        "url.full": "https://api.example.org/v1/orders/81723?page=2",
        "user_agent.original": "Mozilla/5.0 (X11; Linux x86_64) Chrome/120.0.0.0 Safari/537.36",
        "request.id": "7c9e6679-7425-40de-944b-e07fc1f90ae7",
        "session.id": "5f2b8c1d9e3a4f60",
        "order.id": "81723645",
        "db.query.text": "SELECT name, dob FROM patients WHERE mrn = %s",
        "code.file.path": "/srv/app/patients/intake.py",
        "gen_ai.request.model": "claude-sonnet-4-5-20250929",
        "gen_ai.response.id": "chatcmpl-536904271",
        "gen_ai.agent.name": "prior_authorization",
        "gen_ai.tool.name": "get_patient_record",
        "gen_ai.usage.input_tokens": 998877,
        "messaging.destination.name": "claims",
        "patient.count": 3,
        "patient.is_new": True,
        "metadata": "the app's own",
    }
    assert exported(argus(), attributes) == attributes


CONTENT = [
    ("opentelemetry.util.genai.handler", "gen_ai.input.messages"),
    ("opentelemetry.util.genai.handler", "gen_ai.system_instructions"),
    ("opentelemetry.util.genai.handler", "gen_ai.tool.call.result"),
    ("opentelemetry.util.genai.handler", "gen_ai.retrieval.query.text"),
    ("opentelemetry.util.genai.handler", "gen_ai.prompt.variable.name"),
    ("opentelemetry.instrumentation.openai", "gen_ai.prompt.0.content"),
    ("opentelemetry.instrumentation.openai", "gen_ai.completion.0.tool_calls.0.arguments"),
    ("traceloop.tracer", "traceloop.entity.output"),
    ("traceloop.tracer", "traceloop.association.properties.name"),
    ("openinference.instrumentation.openai", "input.value"),
    ("openinference.instrumentation.openai", "llm.input_messages.1.message.content"),
    ("openinference.instrumentation.openai", "llm.invocation_parameters"),
    ("openinference.instrumentation.langchain", "retrieval.documents.0.document.content"),
    ("my own name", "output.value"),
    ("pydantic-ai", "pydantic_ai.all_messages"),
    ("pydantic-ai", "final_result"),
    ("langsmith", "gen_ai.completion"),
    ("langsmith", "langsmith.metadata.user_id"),
    ("litellm", "llm.anthropic.system"),
    ("litellm", "metadata.requester_metadata"),
    ("langfuse-sdk", "langfuse.observation.input"),
]


@pytest.mark.parametrize(("scope", "key"), CONTENT)
def test_other_tracers_content_is_dropped_or_else_masked(argus, scope, key):
    kept = {"gen_ai.prompt.0.role": "user", "llm.token_count.prompt": 12, "gen_ai.output.type": "text"}
    assert exported(argus(), {key: NOTE, **kept}, scope) == kept
    captured = exported(argus(capture_message_content=True), {key: NOTE}, scope)
    assert captured == {key: "Patient [NAME], SSN [SSN]"}


def test_content_events_are_emptied_and_that_is_said_once(argus, caplog):
    capture = argus()
    with capture.tracer.start_as_current_span("chat") as span:
        span.add_event("gen_ai.user.message", {"content": "a cough", "gen_ai.system": "openai"})
    logger = capture.logger_provider.get_logger("other")
    logger.emit(event_name="gen_ai.choice", body={"message": {"content": "a cough"}})
    logger.emit(attributes={"event.name": "gen_ai.user.message"}, body={"content": "a cough"})
    logger.emit(attributes={"gen_ai.output.messages": [{"parts": ["a cough"]}]})

    assert b"cough" not in otlp(capture)
    assert dict(capture.spans[0].events[0].attributes) == {"gen_ai.system": "openai"}
    assert len(capture.logs) == 3
    assert caplog.text.count("dropping other tracers") == 1


def test_a_real_frameworks_content_is_dropped(argus, provider):
    pytest.importorskip("pydantic_ai")
    from pydantic_ai import Agent
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.instrumented import InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    def look_up(query: str) -> str:
        return "a cough, as a result"

    capture = argus()
    provider.reply(
        chat_reply("", [("look_up", {"query": "a cough, as an argument"})]),
        chat_reply("a cough, as an answer"),
    )
    model = OpenAIChatModel("gpt-4o", provider=OpenAIProvider(provider.url, "none"))
    tracing = Instrumentation(InstrumentationSettings(tracer_provider=capture.tracer_provider))
    agent = Agent(model, instructions="a cough, as instructions", tools=[look_up], capabilities=[tracing])
    assert agent.run_sync("a cough, as a prompt").output == "a cough, as an answer"
    assert "execute_tool look_up" in [span.name for span in capture.spans]
    assert b"cough" not in otlp(capture)


ECHO = "Cannot use:\n\n'a cough'\nfor: a cough"
FAILURES = {
    "json": lambda wire: error_reply(400, ECHO),
    "text": lambda wire: Reply(ECHO.encode(), 400, "text/plain"),
    "event": lambda wire: Reply(
        [*wire.stream(Says("All is well with it.")).body[:2], wire.error(ECHO)],
        content_type=wire.content_type,
    ),
}


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("kind", KINDS)
def test_what_a_provider_says_in_an_error_is_dropped(argus, provider, kind, failure):
    async def ask(driver):
        try:
            with capture.tracer.start_as_current_span("inner"):
                await take(await driver.ask("Hello", stream=True))
        except Exception as error:
            logger.emit(body=f"failed: {error}", exception=error)
            raise RuntimeError(f"failed: {error!r}") from error
        pytest.skip("this SDK raises nothing for an error event")

    capture = argus()
    logger = capture.logger_provider.get_logger("app")
    provider.reply(FAILURES[failure](kind.wire))
    with pytest.raises(RuntimeError), capture.tracer.start_as_current_span("outer"):
        drive(kind(False), provider.url, ask)
    assert b"cough" not in otlp(capture)
    [outer] = [span for span in capture.spans if span.name == "outer"]
    trace = outer.events[0].attributes["exception.stacktrace"]
    assert "raise RuntimeError(" in trace and trace.endswith("RuntimeError: [PROVIDER_TEXT]")


def test_a_providers_status_stays_and_capture_keeps_its_words(argus, provider):
    def status(**settings):
        capture = argus(**settings)
        provider.reply(error_reply(400, NOTE))
        with pytest.raises(Exception, match="400"), capture.tracer.start_as_current_span("work"):
            drive(OpenAIChat(False), provider.url, lambda driver: driver.ask("Hello", stream=False))
        return next(span.status.description for span in capture.spans if span.name == "work")

    assert status() == "BadRequestError: Error code: 400 - [PROVIDER_TEXT]"
    assert "Patient [NAME], SSN [SSN]" in status(capture_message_content=True)


@pytest.mark.parametrize(
    "text",
    [
        "Error code: 400 - {'error': {'message': 'a cough'}}",
        "400 Cannot use: a cough (path: /v1/messages, type: invalid_request_error)",
        "400 INVALID_ARGUMENT. {'error': {'message': 'a cough'}}",
        "An error occurred (ValidationException) when calling the Converse operation: a cough",
        "litellm.BadRequestError: AnthropicException - a cough",
        "status_code: 400, model_name: gpt-4o, body: {'message': 'a cough'}",
    ],
)
def test_a_providers_error_is_known_in_a_plain_log_line(argus, text):
    capture = argus()
    capture.logger_provider.get_logger("app").emit(body=f"claim failed: {text}")
    assert capture.logs[0].body.startswith(f"claim failed: {text[:4]}")
    assert capture.logs[0].body.endswith(" [PROVIDER_TEXT]") and b"cough" not in otlp(capture)


def test_an_answer_that_pydantic_rejects_is_not_quoted(argus):
    capture = argus()
    with pytest.raises(pydantic.ValidationError), capture.tracer.start_as_current_span("parse"):
        pydantic.TypeAdapter(int).validate_python(ECHO)
    assert b"cough" not in otlp(capture)
    assert "valid integer" in capture.spans[0].status.description


@pytest.mark.parametrize("kind", KINDS)
def test_a_clients_debug_log_holds_no_prompt(argus, provider, caplog, kind):
    capture = argus()
    provider.reply(kind.wire.whole(Says("It is a cough.")))
    with caplog.at_level(logging.DEBUG):
        drive(kind(False), provider.url, lambda driver: driver.ask(ECHO, stream=False))
    for record in caplog.records:
        severity = SeverityNumber.DEBUG if record.levelno < logging.INFO else SeverityNumber.INFO
        capture.logger_provider.get_logger(record.name).emit(
            body=record.getMessage(), severity_number=severity
        )
    assert capture.logs and b"cough" not in otlp(capture)


def test_other_libraries_metric_labels_are_masked_and_still_add_up(argus):
    capture = argus()
    meter = capture.meter_provider.get_meter("app")
    plain = {"state": "idle", "device": "sda1", "cpu": 3, "name": "default", "http.route": "/patients/{id}"}
    each = [plain | {"mrn": mrn, "http.target": f"/patients/{mrn}"} for mrn in ("998877", "998878")]
    counter = meter.create_counter("pushed")
    for labels in each:
        counter.add(2, labels)
    meter.create_observable_counter("pulled", [lambda _: [Observation(2, labels) for labels in each]])

    for name in ("pushed", "pulled"):
        [point] = capture.points(name)
        assert point.attributes == plain | {"mrn": "[MRN]", "http.target": "/patients/[MRN]"}
        assert point.value == 4
    assert each[0]["mrn"] == "998877"


def test_a_resource_is_masked_but_for_what_names_its_infrastructure(argus):
    kept = {"service.name": "intake", "cloud.account.id": "536904271123", "host.ip": "93.184.216.34"}
    resource = Resource(kept | {"patient.id": "a81f", "process.command_line": f"python job.py --ssn {SSN}"})
    argus()
    spans, logs, reader = (
        InMemorySpanExporter(),
        log_export.InMemoryLogRecordExporter(),
        InMemoryMetricReader(),
    )
    tracing = TracerProvider(resource=resource, shutdown_on_exit=False)
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    tracing.get_tracer("app").start_span("work").end()
    loggers = sdk_logs.LoggerProvider(resource, shutdown_on_exit=False)
    loggers.add_log_record_processor(log_export.SimpleLogRecordProcessor(logs))
    loggers.get_logger("app").emit(body="done")
    MeterProvider([reader], resource, shutdown_on_exit=False).get_meter("app").create_counter("jobs").add(1)

    masked = kept | {"patient.id": "[MRN]", "process.command_line": "python job.py --ssn [SSN]"}
    for item in (
        *spans.get_finished_spans(),
        *logs.get_finished_logs(),
        *reader.get_metrics_data().resource_metrics,
    ):
        assert dict(item.resource.attributes) == masked
    assert resource.attributes["patient.id"] == "a81f"


def test_scrub_off_changes_nothing(argus):
    capture = argus(scrub="off")
    attributes = {"gen_ai.input.messages": NOTE}
    assert exported(capture, attributes) == attributes
    capture.meter_provider.get_meter("app").create_counter("jobs").add(1, attributes)
    assert capture.total("jobs", attributes) == 1


@pytest.mark.skipif(not hasattr(anthropic, "_tracing"), reason="this SDK has no spans")
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("scrub", ["on", "off"])
def test_anthropics_span_gives_up_its_usage_only_under_our_call(argus, provider, scrub, stream):
    capture = argus(scrub=scrub)
    wire, says = Anthropic.wire, Says("All is well with it.")
    provider.reply(wire.stream(says) if stream else wire.whole(says))
    tracing = {"tracer_provider": capture.tracer_provider}
    with anthropic.Anthropic(base_url=provider.url, api_key="key", open_telemetry=tracing) as client:
        list(client.messages.create(model="claude-sonnet-4-5", max_tokens=9, messages=[], stream=stream))
    (theirs,) = [span for span in capture.spans if span.name == "anthropic.messages.create"]
    assert theirs.attributes["anthropic.message.stop_reason"] == "end_turn"
    assert [span for span in capture.spans if "gen_ai.usage.input_tokens" in span.attributes] == capture.calls

    usage = {"gen_ai.usage.input_tokens": 5}
    assert exported(capture, usage, "com.anthropic.sdk.python") == usage
    with capture.tracer.start_as_current_span("handle"):
        assert exported(capture, usage, "com.anthropic.sdk.python.bedrock") == usage


def test_any_provider_of_the_process_is_scrubbed_after_its_own_processors(argus):
    class AddsAtTheEnd(SpanProcessor):
        def _on_ending(self, span):
            if span.is_recording():
                span.set_attribute("late", NOTE)

    argus()
    spans = InMemorySpanExporter()
    other = TracerProvider(active_span_processor=ConcurrentMultiSpanProcessor(), shutdown_on_exit=False)
    other.add_span_processor(SimpleSpanProcessor(spans))
    other.add_span_processor(AddsAtTheEnd())
    other.get_tracer("vendor").start_span(NOTE).end()
    assert SSN not in spans.get_finished_spans()[0].to_json()


def test_a_failure_drops_the_content_and_spares_the_app(argus, monkeypatch, caplog):
    capture = argus()
    monkeypatch.delenv("ARGUS_RAISE_ERRORS")
    monkeypatch.setattr(Detector, "find", lambda self, text: int(text))
    with capture.tracer.start_as_current_span(NOTE, attributes={"note": NOTE}) as span:
        span.add_event(NOTE)
        span.set_status(StatusCode.ERROR, NOTE)
    capture.logger_provider.get_logger("app").emit(body=NOTE, attributes={"note": NOTE})

    assert b"Brennan" not in otlp(capture) and "Brennan" not in caplog.text
    assert capture.spans[0].status.status_code is StatusCode.ERROR
    assert capture.total("argus.errors", {"argus.error.part": "scrubber"}) == 2


def test_deep_and_endless_bodies_are_cut(argus):
    capture = argus()
    body = {"note": NOTE}
    body["again"] = body
    capture.logger_provider.get_logger("app").emit(body=body)
    assert "[UNSCANNED]" in str(capture.logs[0].body) and SSN not in str(capture.logs[0].body)


def test_the_allow_list_applies(argus):
    capture = argus(toml='[phi]\nallow = ["Test Wplmt"]')
    assert exported(capture, {"patient.name": "Test Wplmt"}) == {"patient.name": "Test Wplmt"}


def test_counts_of_what_the_sdk_dropped_survive(argus):
    capture = argus()
    with capture.tracer.start_as_current_span(
        "work", attributes={f"a.{n}": NOTE for n in range(130)}
    ) as span:
        for _ in range(131):
            span.add_event("tick")
    assert (capture.spans[0].dropped_attributes, capture.spans[0].dropped_events) == (2, 3)
