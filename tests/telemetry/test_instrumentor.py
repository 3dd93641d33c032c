import gc
import time

import openai
import pytest
from opentelemetry.sdk.trace import Span, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, Decision, StaticSampler

from argus_otel import (
    ArgusInstrumentor,
    ArgusSpanProcessor,
    PHIBlockedError,
    SettingsError,
    __version__,
    tool,
    workflow,
)
from argus_otel.loading import load
from argus_otel.phi.known import KnownValues
from argus_otel.telemetry import labels, recent, sdk_internals
from tests.support.provider import Reply


@pytest.fixture
def ask(provider):
    with openai.OpenAI(api_key="none", base_url=provider.url, max_retries=0) as client:
        yield lambda text="Hello", model="gpt-4o", **more: client.chat.completions.create(
            model=model, messages=[{"role": "user", "content": text}], **more
        )


class Seen(SpanProcessor):
    def __init__(self):
        self.names = []

    def on_end(self, span):
        self.names.append(span.name)


def test_info_follows_the_settings_and_instrumenting_again_works(argus, ask):
    capture = argus()
    ask()
    [info] = capture.points("argus.info")
    assert (info.value, info.attributes) == (1, {"argus.phi.mode": "detect", "argus.version": __version__})

    ArgusInstrumentor().uninstrument()
    ask()
    assert not capture.points("argus.info")

    providers = {"tracer_provider": capture.tracer_provider, "meter_provider": capture.meter_provider}
    ArgusInstrumentor().instrument(phi_mode="block", **providers)
    ask()
    assert [point.attributes["argus.phi.mode"] for point in capture.points("argus.info")] == ["block"]
    assert len(capture.calls) == len(capture.runs) + 1 == capture.total("argus.calls") == 2


def test_uninstrument_undoes_everything(argus):
    before = dict(vars(Span))
    capture = argus(sampler=ALWAYS_OFF)
    capture.close()

    provider = capture.tracer_provider
    assert dict(vars(Span)) == before
    assert provider.sampler is capture.tracer.sampler is ALWAYS_OFF
    assert len(sdk_internals.span_processors(provider)) == 1
    assert not {"shutdown", "add_span_processor"} & set(vars(provider))


def test_bad_settings_are_logged_and_counted_and_the_app_runs_on(argus, ask, caplog):
    capture = argus(scrub="sometimes", toml="[phy]")
    assert ask().choices[0].message.content == "OK"
    assert "OTEL_ARGUS_SCRUB" in caplog.text and "'phy'" in caplog.text
    assert capture.total("argus.errors", {"argus.error.part": "settings"}) == 2


def test_a_mistyped_mode_refuses_calls(argus, ask, provider):
    argus(phi_mode="tokenise")
    with pytest.raises(SettingsError, match="tokenise"):
        ask()
    assert not provider.requests


def test_block_holds_when_the_providers_are_unusable(ask, provider, monkeypatch, caplog):
    monkeypatch.delenv("ARGUS_RAISE_ERRORS")
    ArgusInstrumentor().instrument(tracer_provider=object(), phi_mode="block")
    try:
        with pytest.raises(PHIBlockedError):
            ask("SSN 536-90-4271")
    finally:
        ArgusInstrumentor().uninstrument()
    assert not provider.requests and "internal error in providers" in caplog.text


def test_tokenize_without_a_key_warns_once(argus, caplog):
    argus(phi_mode="tokenize", phi_key="a key")
    assert "no key" not in caplog.text
    argus(phi_mode="tokenize")
    argus(phi_mode="tokenize")
    assert caplog.text.count("no key") == 1


def test_the_self_test_notices_a_scrubber_that_is_out_of_the_way(argus, monkeypatch, caplog):
    monkeypatch.setattr(sdk_internals, "before_export", lambda *_: None)
    assert argus().total("argus.errors", {"argus.error.part": "self-test"}) == 1
    assert "span name" in caplog.text and "log body" in caplog.text


@pytest.mark.parametrize("added", ["before", "after"])
def test_a_processor_of_the_users_own_is_not_doubled(argus, added):
    capture = argus()
    providers = {"tracer_provider": capture.tracer_provider, "meter_provider": capture.meter_provider}
    if added == "before":
        ArgusInstrumentor().uninstrument()
    capture.tracer_provider.add_span_processor(own := ArgusSpanProcessor(**providers))
    if added == "before":
        ArgusInstrumentor().instrument(**providers)
    with workflow("claims"):
        pass
    capture.finish()
    assert sdk_internals.span_processors(capture.tracer_provider)[0] is own
    assert len(capture.runs) == capture.total("argus.runs") == 1


def test_metrics_are_the_same_under_any_sampler(argus, ask):
    def totals(**options):
        capture = argus(**options)
        capture.tracer_provider.add_span_processor(seen := Seen())
        with workflow("claims", reference=["look_up", "submit"]), tool("look_up"):
            ask()
        with capture.tracer.start_as_current_span("POST /claims"):  # a tracer made before us
            ask()
        capture.finish()
        names = (
            "argus.runs",
            "argus.run.asf.points",
            "argus.run.cost.usd",
            "argus.calls",
            "argus.phi.checks",
        )
        return [capture.total(name) for name in names], seen.names

    sampled, _ = totals()
    assert sampled[0] == 2 and all(sampled)
    assert totals(sampler=ALWAYS_OFF) == (sampled, [])
    assert totals(sampler=ALWAYS_OFF, record_unsampled="off")[0] == [0, 0, 0, *sampled[3:]]


def test_unsampled_spans_that_the_app_records_reach_it_scrubbed(argus):
    capture = argus(sampler=StaticSampler(Decision.RECORD_ONLY))
    capture.tracer_provider.add_span_processor(seen := Seen())
    capture.tracer.start_span("SSN 536-90-4271").end()
    assert seen.names == ["SSN [SSN]"]


@pytest.mark.parametrize("first", ["tracer_provider", "meter_provider", "logger_provider"])
def test_calls_and_runs_end_before_any_provider_shuts_down(argus, ask, provider, first):
    capture = argus()
    provider.reply(Reply([b'data: {"choices": []}\n\n'], content_type="text/event-stream"))
    with ask(stream=True):
        getattr(capture, first).shutdown()
        assert len(capture.calls) == len(capture.runs) == 1


def test_a_value_from_a_request_is_masked_without_a_cue(argus, ask):
    capture = argus()
    with (
        pytest.raises(ValueError, match="Quillfeather"),
        capture.tracer.start_as_current_span("work") as span,
    ):
        span.set_attribute("ref", 4471902)
        ask("Patient Zorvane Quillfeather, MRN 4471902, has a cough.")
        raise ValueError("Cannot parse 'Quillfeather' near 4471902")
    with workflow("review Quillfeather"):
        ask(model="claude-sonnet-4-5")
    capture.finish()

    sent = "".join(span.to_json() for span in capture.spans) + capture.metrics_data().to_json()
    assert "Quillfeather" not in sent and '"ref": "[MRN]"' in sent and "near [MRN]" in sent


def test_a_patient_named_like_a_model_leaves_the_model_alone(argus, ask):
    capture = argus()
    ask("Patient Claude Brennan has a cough.", model="claude-sonnet-4-5")
    assert capture.calls[0].name == "chat claude-sonnet-4-5"
    assert capture.total("argus.calls", {"gen_ai.request.model": "claude-sonnet-4-5"}) == 1


def known(value):
    values = KnownValues()
    values.add(value, "MRN")
    return values


def test_remembered_values_are_bounded_in_age(monkeypatch):
    memory, now = recent.RecentValues(), time.monotonic()
    memory.remember(known("4471902"))
    found = []
    for periods in (0.9, 1.1, 2.2):
        monkeypatch.setattr(recent.time, "monotonic", lambda periods=periods: now + periods * recent.SECONDS)
        memory.expire()
        found.append(bool(memory.find("4471902")))
    assert found == [True, True, False]


def test_remembered_values_are_bounded_in_number():
    memory, numbers = recent.RecentValues(), range(10**6, 10**6 + 3 * recent.VALUES)
    for number in numbers:
        memory.remember(known(str(number)))
    kept = [number for number in numbers if memory.find(str(number))]
    assert recent.VALUES <= len(kept) <= 2 * recent.VALUES and kept == list(numbers[-len(kept) :])


def test_labels_are_masked_short_and_few(argus):
    argus()
    assert labels.label("a", "check SSN 536-90-4271") == "check SSN [SSN]"
    assert len(labels.label("a", "step " * 1000)) == labels.MAX_LENGTH
    made = [labels.label("b", f"tool-{n}") for n in range(1000)]
    assert len(set(made)) == labels.MAX_VALUES + 1 and made[-1] == "_other"
    assert labels.label("b", "tool-3") == "tool-3" and labels.label("c", "tool-999") == "tool-999"


def test_a_processor_added_by_hand_scrubs_its_providers_spans():
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    provider.add_span_processor(ArgusSpanProcessor(tracer_provider=provider))
    attributes = {"note": "SSN 536-90-4399", "gen_ai.prompt": "Is it covered?"}
    provider.get_tracer("app").start_span("intake", attributes=attributes).end()

    (span,) = exporter.get_finished_spans()
    assert span.attributes == {"note": "SSN [SSN]"}


@pytest.mark.parametrize("enabled", [True, False])
def test_loading_leaves_the_garbage_collector_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        with pytest.raises(ImportError):
            load("argus_otel.missing")
        assert gc.isenabled() is enabled
    finally:
        gc.enable()
