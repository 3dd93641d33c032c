"""Spans in the shapes that other instrumentors give them."""

import sys
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

import openai
import pytest
from opentelemetry.trace import set_span_in_context

from argus_otel import workflow
from tests.runs.support import finished
from tests.support.provider import chat_reply

OPERATION, KIND, TRACELOOP = "gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind"
USAGE = {"gen_ai.usage.input_tokens": 1000, "gen_ai.usage.output_tokens": 100}
COST = pytest.approx(0.0035)
CHAT = {OPERATION: "chat", "gen_ai.provider.name": "openai", "gen_ai.request.model": "gpt-4o", **USAGE}
LLM = {
    KIND: "LLM",
    "llm.model_name": "gpt-4o",
    "llm.token_count.prompt": 1000,
    "llm.token_count.completion": 100,
}
DIALECTS = {  # an agent that repeats its calls' totals, a tool, and a call
    "conventions": (
        {OPERATION: "invoke_agent", "gen_ai.agent.name": "coder", **USAGE},
        {OPERATION: "execute_tool", "gen_ai.tool.name": "lookup"},
        CHAT,
    ),
    "openllmetry": (
        {TRACELOOP: "agent", "traceloop.entity.name": "coder"},
        {TRACELOOP: "tool", "traceloop.entity.name": "lookup"},
        {
            "llm.request.type": "chat",
            "gen_ai.system": "OpenAI",
            "gen_ai.request.model": "gpt-4o",
            "gen_ai.usage.prompt_tokens": 1000,
            "gen_ai.usage.completion_tokens": 100,
        },
    ),
    "openinference": ({KIND: "AGENT", "agent.name": "coder"}, {KIND: "TOOL", "tool.name": "lookup"}, LLM),
}


@contextmanager
def traced(capture, attributes, library="other"):
    with capture.tracer_provider.get_tracer(library).start_as_current_span("span") as span:
        span.set_attributes(attributes)
        yield


@pytest.fixture
def ask(provider):
    messages = []
    with openai.OpenAI(base_url=provider.url + "/v1", api_key="none") as client:

        def ask():
            provider.reply(chat_reply(usage=(1000, 100)))
            messages.append({"role": "user", "content": "Go on"})
            messages.append(
                client.chat.completions.create(model="gpt-4o", messages=messages).choices[0].message
            )

        yield ask


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("we_see_it", [True, False])
def test_an_agent_is_one_run_with_one_call(argus, ask, dialect, we_see_it):
    capture = argus()
    agent, tool, model = DIALECTS[dialect]
    with traced(capture, agent):
        with traced(capture, model):
            if we_see_it:
                ask()
        with traced(capture, tool):
            pass
    (run,) = finished(capture)
    assert (run.workflow, run.path, len(run.calls), run.cost) == ("coder", ("lookup",), 1, COST)


def test_a_callback_span_beside_ours(argus, ask):
    capture = argus()
    with workflow("claim"):
        beside = capture.tracer.start_span("ChatOpenAI.chat", attributes=CHAT)
        ask()
        beside.end()
        capture.tracer.start_span("a call that only it saw", attributes=CHAT).end()
    assert [call.cost for call in finished(capture)[0].calls] == [COST, COST]


def test_a_span_around_several_calls_adds_nothing(argus):
    capture = argus()
    with workflow("claim"):
        with traced(capture, LLM, "framework"):
            for _ in range(2):
                with traced(capture, CHAT):
                    pass
        with traced(capture, LLM, "framework"), traced(capture, {OPERATION: "chat"}):
            pass
    assert [call.cost for call in finished(capture)[0].calls] == [COST] * 3


def test_calls_inside_another_tracers_spans_still_make_a_conversation(argus, ask):
    capture = argus()
    for _ in range(3):
        with traced(capture, CHAT):
            ask()
    assert [(run.workflow, len(run.calls)) for run in finished(capture)] == [("test-app", 3)]


def test_a_graph_wrapped_twice_is_no_step_of_itself(argus, ask):
    capture = argus()
    agent = {OPERATION: "invoke_agent", "gen_ai.agent.name": "coder"}
    with traced(capture, agent), traced(capture, {**agent, TRACELOOP: "workflow"}):
        ask()
    with traced(capture, {TRACELOOP: "workflow", "traceloop.entity.name": "only a prompt"}):
        pass
    assert [(run.workflow, run.path) for run in finished(capture)] == [("coder", ())]


@pytest.mark.parametrize("client_is_traced_too", [True, False])
def test_a_framework_tracer_that_never_makes_its_spans_current(argus, ask, monkeypatch, client_is_traced_too):
    capture = argus()
    library = "openinference.instrumentation.langchain"
    tracer = capture.tracer_provider.get_tracer(library)
    with capture.tracer.start_as_current_span("POST /code"):
        graph = tracer.start_span("coder")
        monkeypatch.setitem(sys.modules, library, SimpleNamespace(get_current_span=lambda: graph))
        monkeypatch.setitem(sys.modules, "langchain_core.runnables.config", SimpleNamespace())
        model = tracer.start_span("ChatOpenAI", set_span_in_context(graph))
        with traced(capture, LLM) if client_is_traced_too else nullcontext():
            ask()
        for span, attributes in ((model, LLM), (graph, {KIND: "CHAIN"})):
            span.set_attributes(attributes)
            span.end()
    assert [(run.workflow, run.cost) for run in finished(capture)] == [("coder", COST)]


def test_a_clients_tracer_that_never_makes_its_spans_current(argus, ask):
    capture = argus()
    for _ in range(2):
        apart = capture.tracer.start_span("openai.chat", attributes=CHAT)
        ask()
        apart.end()
    assert [len(run.calls) for run in finished(capture)] == [2]


def test_attributes_of_the_wrong_type_leave_a_call_unpriced(argus):
    capture = argus()
    with workflow("claim"), traced(capture, {**CHAT, "gen_ai.usage.input_tokens": "many", KIND: 5}):
        pass
    assert finished(capture)[0].cost_basis == "unpriced"
