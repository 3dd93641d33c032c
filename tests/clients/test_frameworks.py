"""An unchanged agent in each framework is one run, with its tool steps and each call counted once."""

import asyncio

import pytest
from starlette.responses import StreamingResponse

from argus_otel import PHIBlockedError, workflow
from tests.clients import replies
from tests.clients.replies import Says

QUESTION = "What is E11.9?"


def look_up(code: str) -> str:
    """Describes a diagnosis code."""
    return "E11.9 is type 2 diabetes mellitus without complications."


def langgraph_agent(model, is_async, question):
    from langchain.agents import create_agent

    agent, task = create_agent(model, [look_up]), {"messages": [{"role": "user", "content": question}]}
    return (asyncio.run(agent.ainvoke(task)) if is_async else agent.invoke(task))["messages"][-1].text


def langgraph_openai(url, is_async, question):
    from langchain_openai import ChatOpenAI

    return langgraph_agent(ChatOpenAI(model="gpt-4o", base_url=url, api_key="key"), is_async, question)


def langgraph_anthropic(url, is_async, question):
    from langchain_anthropic import ChatAnthropic

    return langgraph_agent(
        ChatAnthropic(model="claude-sonnet-4-5", base_url=url, api_key="key"), is_async, question
    )


def openai_agents(url, streamed, question):
    import agents
    import openai

    async def main():
        async with openai.AsyncOpenAI(base_url=url, api_key="key") as client:
            model = agents.OpenAIResponsesModel("gpt-4o", client)
            agent = agents.Agent("coder", model=model, tools=[agents.function_tool(look_up)])
            if not streamed:
                return (await agents.Runner.run(agent, question)).final_output
            result = agents.Runner.run_streamed(agent, question)
            async for _ in result.stream_events():
                pass
            return result.final_output

    return asyncio.run(main())


def pydantic_ai(url, traced_by, question):
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    agent = Agent(
        OpenAIChatModel("gpt-4o", provider=OpenAIProvider(url, "key")), name="coder", tools=[look_up]
    )
    if traced_by:
        agent.instrument = InstrumentationSettings(tracer_provider=traced_by)
    return asyncio.run(agent.run(question)).output


AGENTS = {
    "langgraph": (langgraph_openai, False, replies.Chat().whole),
    "langgraph async": (langgraph_openai, True, replies.Chat().whole),
    "langgraph anthropic": (langgraph_anthropic, False, replies.Messages().whole),
    "openai agents": (openai_agents, False, replies.Responses().whole),
    "openai agents streamed": (openai_agents, True, replies.Responses().stream),
    "pydantic ai": (pydantic_ai, False, replies.Chat().whole),
    "pydantic ai with its own tracing": (pydantic_ai, True, replies.Chat().whole),
}


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_is_one_run(argus, provider, name):
    run, variant, reply = AGENTS[name]
    capture = argus()
    provider.reply(reply(Says("Checking.", {"code": "E11.9"})), reply(Says("It is type 2 diabetes.")))

    variant = variant and (capture.tracer_provider if run is pydantic_ai else True)
    assert run(provider.url, variant, QUESTION) == "It is type 2 diabetes."
    capture.finish()

    (finished,) = capture.runs
    assert finished.attributes["argus.run.path"] == ("look_up",)
    assert finished.attributes["argus.run.cost.usd"] == pytest.approx(capture.total("argus.cost.usd"))
    assert len(capture.calls) == capture.total("argus.calls") == 2
    assert capture.total("gen_ai.client.token.usage") == 240


@pytest.mark.parametrize("run", [langgraph_openai, openai_agents, pydantic_ai])
def test_a_block_reaches_the_app_through_the_framework(argus, provider, run):
    argus(phi_mode="block")
    with pytest.raises(PHIBlockedError):
        run(provider.url, False, "SSN: 536-90-4399")
    assert not provider.requests


@pytest.mark.parametrize("is_async", [False, True])
def test_a_call_from_a_frameworks_own_thread_or_task_leads_to_the_apps_block(argus, provider, is_async):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    capture = argus()
    provider.reply(replies.Chat().stream(Says()))
    graph = create_agent(ChatOpenAI(model="gpt-4o", base_url=provider.url, api_key="key"), [look_up])
    task = {"messages": [{"role": "user", "content": "SSN: 536-90-4399"}]}

    def events():
        with workflow("claim"):
            yield from graph.stream(task, stream_mode="messages")

    @workflow
    async def async_events():
        async for event in graph.astream(task, stream_mode="messages"):
            yield event

    async def respond():
        async def send(_message):
            pass

        await StreamingResponse(str(event) async for event in async_events()).stream_response(send)

    asyncio.run(respond()) if is_async else list(events())
    (event,) = capture.logs
    assert event.attributes["code.file.path"] == __file__
    assert event.attributes["code.function.name"].endswith((".events", ".async_events", ".respond"))


def test_a_frameworks_cache_hit_is_not_billed(argus, provider):
    from langchain_core.caches import InMemoryCache
    from langchain_openai import ChatOpenAI

    capture = argus()
    model = ChatOpenAI(model="gpt-4o", base_url=provider.url, api_key="key", cache=InMemoryCache())
    assert model.invoke(QUESTION).text == model.invoke(QUESTION).text
    assert capture.total("argus.calls") == 1


@pytest.mark.parametrize("streamed", [False, True])
def test_the_audit_event_names_the_app_when_the_framework_calls_from_its_own_task(argus, provider, streamed):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    async def handle_request():
        agent = create_agent(ChatOpenAI(model="gpt-4o", base_url=provider.url, api_key="key"), [look_up])
        task = {"messages": [{"role": "user", "content": "SSN: 536-90-4399"}]}
        return [step async for step in agent.astream(task)] if streamed else await agent.ainvoke(task)

    capture = argus()
    asyncio.run(handle_request())
    assert "handle_request" in capture.logs[0].attributes["code.function.name"]


@pytest.mark.parametrize(("mode", "uploads"), [("detect", 1), ("tokenize", 0)])
def test_the_agents_sdk_uploads_no_traces_under_enforcement(argus, provider, mode, uploads):
    from agents.tracing.processors import BackendSpanExporter
    from agents.tracing.traces import TraceImpl

    capture = argus(phi_mode=mode)
    exporter = BackendSpanExporter(api_key="key", endpoint=provider.url)
    exporter.export([TraceImpl("SSN: 536-90-4399", None, None, None, None)])
    assert len(provider.requests) == uploads
    assert [log.attributes["argus.phi.status"] for log in capture.logs] == [
        "detected" if uploads else "blocked"
    ]


def test_the_agents_sdks_traces_of_clean_work_are_clean(argus, provider):
    from agents.tracing import FunctionSpanData, GenerationSpanData
    from agents.tracing.processors import BackendSpanExporter
    from agents.tracing.spans import SpanImpl

    class Unheard:
        on_span_start = on_span_end = id

    spans = []
    for data in (
        FunctionSpanData("look_up", '{"code": "E11.9"}', "covered"),
        GenerationSpanData(model="gpt-4o"),
    ):
        spans.append(SpanImpl("trace_5f0c1d2e3a4b5c6d7e8f901234567890", None, None, Unheard(), data, None))
        spans[-1].start()
        spans[-1].finish()
    capture = argus()
    BackendSpanExporter(api_key="key", endpoint=provider.url).export(spans)
    assert capture.total("argus.phi.checks", {"argus.phi.status": "clean"}) == len(provider.requests) == 1
