"""Each provider's other places for content, under `tokenize`."""

import gzip
import io
import json

import pytest

from argus_otel import PHIBlockedError
from tests.clients import drivers
from tests.clients.drivers import CLAUDE_ON_BEDROCK, drive, settle, user
from tests.clients.test_enforcement import NAME, PROMPT, SSN, TOKEN, about, chain, echo, leaks
from tests.support.provider import Reply

RECORD = {"patient": {"name": NAME, "ssn": SSN}, "type": "image"}
CLAUDE = {"model": "claude-sonnet-4-5", "max_tokens": 50}
GEMINI = {"model": "gemini-2.5-flash"}


def responses(**request):
    return drivers.OpenAIChat, lambda client: client.responses.create(model="gpt-4o", **request)


def messages(*blocks, **request):
    request = {"messages": user(list(blocks) or "Hello")} | request
    return drivers.Anthropic, lambda client: client.messages.create(**CLAUDE, **request)


def generate(*parts, **config):
    contents = [{"role": "user", "parts": list(parts) or [{"text": "Hello"}]}]
    return drivers.Gemini, lambda client: client.models.generate_content(
        **GEMINI, contents=contents, config=config
    )


def converse(*blocks, **request):
    request["messages"] = user(list(blocks) or [{"text": "Hello"}])
    return drivers.Converse, lambda client: client.converse(modelId=CLAUDE_ON_BEDROCK, **request)


def invoke(model, body):
    return drivers.Converse, lambda client: client.invoke_model(modelId=model, body=body())


READABLE = {
    "instructions": responses(input="Hello", instructions=PROMPT),
    "function output": responses(
        input=[{"type": "function_call_output", "call_id": "1", "output": json.dumps(RECORD)}]
    ),
    "prompt variables": responses(prompt={"id": "p_1", "variables": {"patient_name": NAME}}),
    "cache key": responses(input="Hello", prompt_cache_key=SSN),
    "speech": (
        drivers.OpenAIChat,
        lambda client: client.audio.speech.create(model="tts-1", voice="ash", input=PROMPT),
    ),
    "completion": (
        drivers.OpenAIChat,
        lambda client: client.completions.create(model="davinci", prompt=[PROMPT]),
    ),
    "system blocks": messages(
        system=[{"type": "text", "text": PROMPT, "cache_control": {"type": "ephemeral"}}]
    ),
    "user id": messages(metadata={"user_id": SSN}),
    "tool use": messages({"type": "tool_use", "id": "1", "name": "find", "input": RECORD}),
    "tool result": messages(
        {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": PROMPT}]}
    ),
    "text document": messages(
        {
            "type": "document",
            "title": NAME,
            "source": {"type": "text", "media_type": "text/plain", "data": PROMPT},
        }
    ),
    "batch": (
        drivers.Anthropic,
        lambda client: client.messages.batches.create(
            requests=[{"custom_id": "a", "params": CLAUDE | {"messages": user(PROMPT)}}]
        ),
    ),
    "system instruction": generate(system_instruction=PROMPT),
    "function call": generate({"function_call": {"name": "find", "args": RECORD}}),
    "function response": generate({"function_response": {"name": "find", "response": RECORD}}),
    "token count": (drivers.Gemini, lambda client: client.models.count_tokens(**GEMINI, contents=PROMPT)),
    "context cache": (
        drivers.Gemini,
        lambda client: client.caches.create(**GEMINI, config={"contents": PROMPT}),
    ),
    "embedding": (drivers.Gemini, lambda client: client.models.embed_content(**GEMINI, contents=[PROMPT])),
    "json result": converse({"toolResult": {"toolUseId": "1", "content": [{"json": RECORD}]}}),
    "request metadata": converse(requestMetadata={"ssn": SSN}),
    "titan": invoke("amazon.titan-text-lite-v1", lambda: json.dumps({"inputText": PROMPT})),
    "body as a file": invoke("meta.llama3", lambda: io.BytesIO(json.dumps({"prompt": PROMPT}).encode())),
}
UNREADABLE = {
    "input file": responses(input=user([{"type": "input_file", "file_id": "file_1"}])),
    "pdf": messages(
        {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "AA"}}
    ),
    "image in a result": messages(
        {
            "type": "tool_result",
            "tool_use_id": "1",
            "content": [{"type": "image", "source": {"type": "url", "url": "u"}}],
        }
    ),
    "inline data": generate({"inline_data": {"mime_type": "audio/wav", "data": b"RIFF"}}),
    "upload": (
        drivers.Gemini,
        lambda client: client.files.upload(file=io.BytesIO(b"text"), config={"mime_type": "text/plain"}),
    ),
    "live session": (drivers.Gemini, lambda client: client.aio.live.connect(**GEMINI).__aenter__()),
    "bedrock document": converse(
        {"document": {"name": "note", "format": "pdf", "source": {"bytes": b"%PDF"}}}
    ),
    "bedrock image": converse({"image": {"format": "png", "source": {"bytes": b"PNG"}}}),
}


def send(provider, kind, request):
    return drive(kind(is_async=False), provider.url, lambda driver: settle(request(driver.client)))


@pytest.mark.parametrize("shape", READABLE)
def test_it_is_sent_with_tokens(argus, provider, shape):
    argus(phi_mode="tokenize")
    provider.reply(Reply({}))
    send(provider, *READABLE[shape])
    assert TOKEN.search(json.dumps(provider.requests[0].json))
    assert not leaks(provider)


@pytest.mark.parametrize("shape", UNREADABLE)
def test_it_is_refused(argus, provider, shape):
    capture = argus(phi_mode="tokenize")
    with pytest.raises(PHIBlockedError, match="could not be checked"):
        send(provider, *UNREADABLE[shape])
    assert not provider.requests
    assert [log.attributes["argus.phi.status"] for log in capture.logs] == ["blocked"]


def test_a_compressed_reply_that_the_app_reads_later_is_restored(argus, provider):
    def zipped(says):
        body = gzip.compress(json.dumps(drivers.OpenAIChat.wire.document(says)).encode())
        return Reply(body, headers={"content-encoding": "gzip"})

    def ask(client):
        with client.chat.completions.with_streaming_response.create(
            model="gpt-4o", messages=user(PROMPT)
        ) as response:
            return response.parse().choices[0].message.content

    argus(phi_mode="tokenize")
    provider.reply(echo(zipped))
    assert send(provider, drivers.OpenAIChat, ask) == about(NAME, SSN).text


@pytest.mark.parametrize(("mode", "sent"), [("tokenize", 1), ("block", 0)])
def test_litellms_openai_route_is_checked_once(argus, provider, mode, sent):
    import litellm

    capture = argus(phi_mode=mode)
    try:
        litellm.completion("openai/gpt-4o", user(PROMPT), api_base=provider.url, api_key="key")
    except Exception as error:
        assert any(isinstance(cause, PHIBlockedError) for cause in chain(error))
    assert len(provider.requests) == sent and not leaks(provider)
    assert len(capture.calls) == 1


def test_litellms_aiohttp_route_is_refused(argus, provider):
    import litellm

    argus(phi_mode="tokenize")
    request = litellm.acompletion("aiohttp_openai/gpt-4o", user(PROMPT), api_base=provider.url, api_key="key")
    with pytest.raises(Exception, match="could not be checked"):
        drive(drivers.LiteLLMAnthropic(is_async=True), provider.url, lambda _: request)
    assert not provider.requests


def test_json_that_only_lenient_parsers_take_is_checked_and_restored(argus, provider):
    def lenient(says):
        says.text += "\ud83d"
        return Reply(drivers.Gemini.wire.document(says) | {"avgLogprobs": float("-inf")})

    capture = argus(phi_mode="tokenize")
    provider.reply(echo(lenient))
    answer = send(provider, *generate({"text": PROMPT + "\ud83d"}))
    assert answer.parts[0].text == about(NAME, SSN).text + "\ud83d"
    assert not leaks(provider)
    assert capture.total("gen_ai.client.token.usage") == 120
