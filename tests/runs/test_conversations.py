from contextlib import suppress
from contextvars import Context

import openai
import pytest
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from argus_otel import escalate, record_outcome
from tests.runs.support import assemble, call, faults, finished
from tests.support.provider import chat_reply, error_reply


@pytest.fixture
def chat(provider):
    """`chat()` opens a conversation. Each call of that sends it on, and gets the given reply."""
    client = openai.OpenAI(base_url=provider.url + "/v1", api_key="none", max_retries=0)

    def open_conversation(history=()):
        messages = list(history) or [{"role": "user", "content": "Hello"}]

        def turn(asks=None, result="fine", *, status=None):
            provider.reply(
                error_reply(status) if status else chat_reply(tool_calls=[(asks, {})] * bool(asks))
            )
            with suppress(openai.APIError):
                messages.append(
                    client.chat.completions.create(model="gpt-4o", messages=messages).choices[0].message
                )
                if asks:
                    messages.append({"role": "tool", "tool_call_id": "call_0", "content": result})
                else:
                    messages.append({"role": "user", "content": "Go on"})

        turn.messages = messages
        return turn

    with client:
        yield open_conversation


def test_a_tool_loop_is_one_run(argus, chat):
    capture = argus()
    turn = chat()
    turn("lookup", "Error: try again")
    turn(status=500)
    turn("lookup")
    turn()
    turn("book", "Error: full")
    turn()
    capture.tracer_provider.force_flush()
    assert capture.runs == []
    (run,) = finished(capture)
    assert (run.workflow, run.path, len(run.calls)) == ("test-app", ("lookup", "lookup", "book"), 6)
    assert faults(run) == [("tool", "lookup", True), ("model", "test-app", True), ("tool", "book", False)]


@pytest.mark.parametrize("own_contexts", [True, False])
def test_conversations_that_open_alike_stay_apart(argus, chat, own_contexts):
    capture = argus()
    shared = Context()
    turns = {name: (Context() if own_contexts else shared, chat()) for name in "abc"}
    for asks in ("login", None):
        for name, (context, turn) in turns.items():
            context.run(turn, asks)
            if name == "b" and asks is None:
                context.run(record_outcome, False)
    for name in "ac":
        context, turn = turns[name]
        context.run(turn, name)
        context.run(record_outcome, True)
    found = {run.path: (len(run.calls), run.source, run.correct) for run in finished(capture)}
    assert found == {
        ("login", "a"): (3, "recorded", True),
        ("login",): (2, "recorded", False),
        ("login", "c"): (3, "recorded", True),
    }


def test_a_failed_opening_leads_only_to_its_retry(argus, chat):
    capture = argus()
    turn = chat()
    turn(status=429)
    turn()
    chat()()
    chat()(status=400)
    assert [(len(run.calls), run.correct) for run in finished(capture)] == [(2, True), (1, True), (1, False)]


def test_a_branch_stays_in_its_run(argus, chat):
    capture = argus()
    turn = chat()
    turn()
    branch = chat(turn.messages)
    turn("lookup")
    branch("book")
    escalate("asked for a person")
    assert [(run.path, run.escalated) for run in finished(capture)] == [(("lookup", "book"), True)]


def test_a_conversation_ends_when_idle(argus, chat, wait_for):
    capture = argus(toml="[runs]\nidle_seconds = 0.01")
    chat()()
    wait_for(lambda: capture.runs)
    record_outcome(True)
    assert capture.total("argus.run.outcomes", {"argus.run.cost.basis": "late"}) == 1
    assert assemble(capture.spans)[0].source == "recorded"


def test_open_conversations_are_bounded(argus, chat):
    capture = argus(toml="[runs]\nmax_open = 2")
    for asks in (None, "lookup", None, None):
        chat()(asks)
    assert [run.attributes.get("argus.run.partial") for run in capture.runs] == [None, "unfinished"]
    assert capture.total("argus.run.evictions", {"argus.run.reason": "capacity"}) == 2


@pytest.mark.parametrize("lost", [0, 1, 2])
def test_a_sample_of_a_conversation_is_partial(argus, chat, lost):
    capture = argus()
    turn = chat()
    for _ in range(3):
        turn()
    capture.finish()
    trace_id = capture.calls[lost].context.trace_id
    (run,) = assemble(span for span in capture.spans if span.context.trace_id != trace_id)
    assert (run.partial, run.cost) == ("incomplete", None)


def test_in_collector_mode_the_process_keeps_its_conversations(argus, chat):
    capture = argus(runs="collector")
    chat()()
    record_outcome(True)
    capture.finish()
    late = []
    assert assemble(capture.spans, skip_counted=True, on_late_outcome=late.append) == late == []
    assert capture.total("argus.runs", {"argus.outcome.source": "recorded"}) == 1


def test_more_conversations_than_the_export_queue_holds_end_at_shutdown(argus):
    capture = argus(scrub="off")
    for _ in range(2500):
        call(capture)
    exporter = InMemorySpanExporter()
    capture.tracer_provider.add_span_processor(BatchSpanProcessor(exporter, 1024, max_export_batch_size=1024))
    capture.finish()
    assert len(exporter.get_finished_spans()) == 2500
