"""The SDKs' helpers and the odd ways to pass a request."""

import json
import threading

import anthropic
import openai
import pydantic
import pytest
from openai.types.chat import ChatCompletionMessage

from tests.clients import replies
from tests.clients.drivers import Anthropic, Gemini, InvokeModel, OpenAIChat, drive, settle, take, user
from tests.clients.replies import Says
from tests.support.provider import Reply, chat_reply

PHI = "SSN: 536-90-4399"
both = pytest.mark.parametrize("is_async", [False, True])


class Decision(pydantic.BaseModel):
    paid: bool


async def within(manager, use):
    if hasattr(manager, "__aenter__"):
        async with manager as value:
            return await settle(use(value))
    with manager as value:
        return await settle(use(value))


def endpoint(driver):
    if isinstance(driver, Anthropic):
        return driver.client.messages, {"model": driver.model, "max_tokens": 50, "messages": user("Paid?")}
    return driver.client.chat.completions, {"model": "gpt-4o", "messages": user("Paid?")}


async def raw(driver):
    resource, request = endpoint(driver)
    response = await settle(resource.with_raw_response.create(**request))
    return type(response), response.headers["content-type"], await settle(response.parse())


async def raw_stream(driver):
    resource, request = endpoint(driver)
    response = await settle(resource.with_raw_response.create(**request, stream=True))
    return type(response), await take(await settle(response.parse()))


async def streaming_response(driver):
    async def use(response):
        return type(response), response.is_closed, await settle(response.parse())

    resource, request = endpoint(driver)
    return await within(resource.with_streaming_response.create(**request), use)


async def streaming_lines(driver):
    async def use(response):
        lines = response.iter_lines()
        return [line async for line in lines] if driver.is_async else list(lines)

    resource, request = endpoint(driver)
    return await within(resource.with_streaming_response.create(**request, stream=True), use)


async def parse(driver):
    resource, request = endpoint(driver)
    declared = "output_format" if isinstance(driver, Anthropic) else "response_format"
    return await settle(resource.parse(**request, **{declared: Decision}))


async def stream_helper(driver):
    resource, request = endpoint(driver)
    final = "get_final_message" if isinstance(driver, Anthropic) else "get_final_completion"
    return await within(resource.stream(**request), lambda stream: getattr(stream, final)())


STYLES = {
    raw: False,
    streaming_response: False,
    parse: False,
    raw_stream: True,
    streaming_lines: True,
    stream_helper: True,
}


@both
@pytest.mark.parametrize("kind", [OpenAIChat, Anthropic])
@pytest.mark.parametrize("style", STYLES)
def test_helpers_return_the_same_and_are_billed_once(argus, provider, kind, is_async, style):
    driver = kind(is_async)
    make = driver.wire.stream if STYLES[style] else driver.wire.whole
    provider.reply(*[make(Says('{"paid": true}'))] * 2)
    expected = drive(driver, provider.url, style)
    capture = argus()

    assert drive(driver, provider.url, style) == expected
    assert provider.requests[0].body == provider.requests[1].body
    (span,) = capture.calls
    assert (span.attributes["gen_ai.usage.input_tokens"], span.attributes["gen_ai.usage.output_tokens"]) == (
        100,
        20,
    )


@both
def test_invoke_models_body_is_not_read_early(argus, provider, is_async):
    capture, release = argus(), threading.Event()
    halves = [b'{"generation": "Paid.",', b'"stop_reason": "stop"}']
    counts = {"x-amzn-bedrock-input-token-count": "7", "x-amzn-bedrock-output-token-count": "3"}
    provider.reply(Reply(halves, headers=counts, hold=release, hold_at=1))

    async def scenario(driver):
        reply = await settle(
            driver.client.invoke_model(modelId="meta.llama3-8b-instruct-v1:0", body='{"prompt": "Hi"}')
        )
        assert not capture.calls
        release.set()
        return await settle(reply["body"].read(5)) + await settle(reply["body"].read())

    assert drive(InvokeModel(is_async), provider.url, scenario) == b"".join(halves)
    assert capture.total("gen_ai.client.token.usage") == 10


@pytest.mark.parametrize(
    "passing",
    [
        lambda: {"messages": (message for message in user(PHI))},
        lambda: {"messages": tuple(user(PHI))},
        lambda: {"messages": [ChatCompletionMessage(role="assistant", content=PHI)]},
        lambda: {"messages": [], "extra_body": {"messages": user(PHI)}},
    ],
)
def test_messages_in_any_form_are_scanned_and_arrive(argus, provider, passing):
    capture = argus()
    openai.OpenAI(base_url=provider.url, api_key="key").chat.completions.create(model="gpt-4o", **passing())
    assert provider.requests[0].json["messages"][0]["content"] == PHI
    assert capture.calls[0].attributes["argus.phi.status"] == "detected"


@pytest.mark.skipif(not hasattr(anthropic, "Middleware"), reason="this SDK has no middleware")
def test_middleware_is_scanned_and_each_of_its_requests_is_billed(argus, provider):
    def ask_twice(request, call_next):
        call_next(request)
        return call_next(request.copy(body=request.json | {"messages": user(PHI)}))

    capture = argus()
    provider.reply(*[replies.Messages().whole(Says())] * 2)
    client = anthropic.Anthropic(base_url=provider.url, api_key="key", middleware=[ask_twice])
    client.messages.create(model="claude-sonnet-4-5", max_tokens=50, messages=user("Paid?"))

    assert sorted(span.attributes["argus.phi.status"] for span in capture.calls) == ["clean", "detected"]
    assert capture.total("gen_ai.client.token.usage") == 240


@both
def test_geminis_automatic_function_calling_is_one_run_of_two_calls(argus, provider, is_async):
    def look_up(code: str) -> str:
        """Describes a code."""
        return "Type 2 diabetes"

    async def scenario(driver):
        generate = driver.client.models.generate_content
        await settle(generate(model="gemini-2.5-flash", contents="E11.9?", config={"tools": [look_up]}))

    capture = argus()
    provider.reply(Gemini.wire.whole(Says("Checking.", {"code": "E11.9"})), Gemini.wire.whole(Says()))
    drive(Gemini(is_async), provider.url, scenario)
    capture.finish()

    assert len(capture.calls) == 2
    assert [run.attributes["argus.run.path"] for run in capture.runs] == [("look_up",)]


@pytest.fixture
def chat(provider):
    client = openai.OpenAI(base_url=provider.url, api_key="key")
    return lambda messages=None, model="gpt-4o", **options: client.chat.completions.create(
        model=model, messages=messages or user("Paid?"), **options
    )


def test_a_stream_without_usage_has_an_estimated_cost_and_no_tokens(argus, provider, chat):
    capture, reply = argus(), replies.Chat().stream(Says())
    del reply.body[-2]
    provider.reply(reply)
    list(chat(stream=True))

    attributes = capture.calls[0].attributes
    assert attributes["argus.cost.estimated"] and attributes["argus.cost.usd"] > 0
    assert "gen_ai.usage.input_tokens" not in attributes and "stream_options" not in provider.requests[0].json


def test_a_stream_left_at_its_last_event_ends_there(argus, provider):
    capture = argus()
    provider.reply(replies.Responses().stream(Says()))
    stream = openai.OpenAI(base_url=provider.url, api_key="key").responses.create(
        model="gpt-4o", input="Hi", stream=True
    )
    next(event for event in stream if event.type == "response.completed")
    assert capture.calls[0].attributes["gen_ai.usage.output_tokens"] == 20


def test_shutdown_ends_an_open_stream_at_its_last_byte(argus, provider, chat):
    capture, reply = argus(), replies.Chat().stream(Says())
    reply.hold = threading.Event()
    provider.reply(reply)
    stream = chat(stream=True)
    next(stream)
    with capture.tracer.start_as_current_span("later") as later:
        pass
    capture.finish()
    reply.hold.set()

    assert capture.calls[0].end_time < later.start_time
    assert "".join(chunk.choices[0].delta.content or "" for chunk in stream if chunk.choices) == Says().text


def test_a_long_conversation_overflows_no_attribute(argus, chat):
    capture = argus(capture_message_content=True)
    chat(user(PHI) * 500)
    (span,) = capture.calls
    assert span.dropped_attributes == 0
    assert (span.attributes["argus.phi.count"], len(span.attributes["argus.phi.locations"])) == (500, 20)
    assert len(json.loads(span.attributes["gen_ai.input.messages"])) == 500


def test_our_own_failure_is_counted_and_the_call_goes_on(argus, provider, chat, monkeypatch):
    monkeypatch.delenv("ARGUS_RAISE_ERRORS")
    monkeypatch.setattr("argus_otel.prices.Prices.cost", lambda *_, **__: 1 / 0)
    capture = argus()
    provider.reply(chat_reply("Yes."))

    assert chat().choices[0].message.content == "Yes."
    assert capture.calls[0].attributes["gen_ai.usage.input_tokens"] == 10
    assert "argus.cost.usd" not in capture.calls[0].attributes
    assert capture.total("argus.errors", {"argus.error.part": "cost"}) == 1


def test_listing_stored_completions_is_no_call(argus, provider):
    capture = argus()
    provider.reply(Reply({"data": []}))
    openai.OpenAI(base_url=provider.url, api_key="key").chat.completions.list()
    assert not capture.calls
