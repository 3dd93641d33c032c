"""Real SDK clients on in-process transports. Each is a pair: make a call's reply, and make the call."""

import asyncio
import json
import os
import socket
from contextvars import ContextVar
from io import BytesIO

_held = socket.socket()  # a port of our own that takes no connections, should anything leave the process
_held.bind(("127.0.0.1", 0))
URL = f"http://127.0.0.1:{_held.getsockname()[1]}"
INPUT_TOKENS, OUTPUT_TOKENS = 120, 30

next_reply = ContextVar("next_reply")
"""What the transport answers: bytes, or a list of them for a stream."""


def _transport(httpx, asynchronous=False):
    async def later(chunks):
        for chunk in chunks:
            yield chunk

    def respond(_request):
        reply = next_reply.get()
        if isinstance(reply, bytes):
            return httpx.Response(200, content=reply, headers={"content-type": "application/json"})
        content = later(reply) if asynchronous else iter(reply)
        return httpx.Response(200, content=content, headers={"content-type": "text/event-stream"})

    return httpx.MockTransport(respond)


def _pieces(call):
    step = len(call.answer) / call.chunks
    return [call.answer[round(n * step) : round((n + 1) * step)] for n in range(call.chunks)]


def _event(body):
    name = f"event: {body['type']}\n" if "type" in body else ""
    return f"{name}data: {json.dumps(body)}\n\n".encode()


def openai_reply(call):
    head = {"id": "chatcmpl-1", "created": 1, "model": "gpt-4o-2024-08-06"}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": 150}
    if call.chunks:
        head["object"] = "chat.completion.chunk"
        choices = [
            {"index": 0, "delta": {"content": piece}, "finish_reason": None} for piece in _pieces(call)
        ]
        choices[0]["delta"]["role"], choices[-1]["finish_reason"] = "assistant", "stop"
        bodies = [*({"choices": [choice]} for choice in choices), {"choices": [], "usage": usage}]
        return [*(_event(head | body) for body in bodies), b"data: [DONE]\n\n"]
    message = {"role": "assistant", "content": call.answer or None}
    if call.tool_call:
        message["tool_calls"] = [call.tool_call]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if call.tool_call else "stop"}
    return json.dumps(head | {"object": "chat.completion", "choices": [choice], "usage": usage}).encode()


def openai_arguments(call):
    arguments = {"model": "gpt-4o", "messages": call.messages}
    if call.tools:
        arguments["tools"] = call.tools
    if call.chunks:
        arguments |= {"stream": True, "stream_options": {"include_usage": True}}
    return arguments


def openai_client(asynchronous=False):
    import httpx2
    import openai

    kind, http = (openai.AsyncOpenAI, httpx2.AsyncClient) if asynchronous else (openai.OpenAI, httpx2.Client)
    return kind(api_key="none", base_url=URL, http_client=http(transport=_transport(httpx2, asynchronous)))


def _read(result, call):
    if call.chunks:
        for _ in result:
            pass


def openai_sync():
    create = openai_client().chat.completions.create
    return openai_reply, lambda call: _read(create(**openai_arguments(call)), call)


def openai_async():
    create = openai_client(asynchronous=True).chat.completions.create
    loop = asyncio.new_event_loop()

    async def send(call):
        result = await create(**openai_arguments(call))
        if call.chunks:
            async for _ in result:
                pass

    return openai_reply, lambda call: loop.run_until_complete(send(call))


def _anthropic_reply(call):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    message = {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5",
        "usage": usage,
    }
    if not call.chunks:
        content = [{"type": "text", "text": call.answer}]
        return json.dumps(message | {"content": content, "stop_reason": "end_turn"}).encode()
    events = [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
            for piece in _pieces(call)
        ),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]
    return [_event(event) for event in events]


def anthropic():
    import httpx2
    from anthropic import Anthropic

    client = Anthropic(api_key="none", base_url=URL, http_client=httpx2.Client(transport=_transport(httpx2)))

    def send(call):
        system, *messages = call.messages
        arguments = {"system": system["content"], "messages": messages, "stream": bool(call.chunks)}
        _read(client.messages.create(model="claude-sonnet-4-6", max_tokens=1000, **arguments), call)

    return _anthropic_reply, send


def gemini():
    import httpx2
    from google import genai

    options = {"base_url": URL, "httpx_client": httpx2.Client(transport=_transport(httpx2))}
    client = genai.Client(api_key="none", http_options=options)

    def body(text, last=True):
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}}
        usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
        return {
            "candidates": [candidate | ({"finishReason": "STOP"} if last else {})],
            "usageMetadata": usage,
        }

    def reply(call):
        if not call.chunks:
            return json.dumps(body(call.answer)).encode()
        return [_event(body(piece, n == call.chunks)) for n, piece in enumerate(_pieces(call), 1)]

    def send(call):
        system, question = (message["content"] for message in call.messages)
        generate = client.models.generate_content_stream if call.chunks else client.models.generate_content
        _read(
            generate(model="gemini-2.5-flash", contents=question, config={"system_instruction": system}), call
        )

    return reply, send


def bedrock():
    import boto3
    from botocore.awsrequest import AWSResponse
    from urllib3 import HTTPResponse

    def respond(request, **_):
        return AWSResponse(
            request.url, 200, {}, HTTPResponse(BytesIO(next_reply.get()), preload_content=False)
        )

    client = boto3.client(
        "bedrock-runtime",
        "us-east-1",
        endpoint_url=URL,
        aws_access_key_id="none",
        aws_secret_access_key="none",
    )
    client.meta.events.register("before-send", respond)

    def reply(call):
        message = {"role": "assistant", "content": [{"text": call.answer}]}
        usage = {"inputTokens": INPUT_TOKENS, "outputTokens": OUTPUT_TOKENS, "totalTokens": 150}
        return json.dumps({"output": {"message": message}, "stopReason": "end_turn", "usage": usage}).encode()

    def send(call):
        system, question = ([{"text": message["content"]}] for message in call.messages)
        messages = [{"role": "user", "content": question}]
        client.converse(modelId="amazon.nova-pro-v1:0", system=system, messages=messages)

    return reply, send


def litellm():
    for download in (
        "MODEL_COST_MAP",
        "AUTOROUTER_PRESETS",
        "ANTHROPIC_BETA_HEADERS",
        "BLOG_POSTS",
        "POLICY_TEMPLATES",
    ):
        os.environ[f"LITELLM_LOCAL_{download}"] = "True"
    import httpx
    from litellm import completion
    from litellm.llms.custom_httpx.http_handler import HTTPHandler

    route = {
        "api_key": "none",
        "api_base": URL,
        "client": HTTPHandler(client=httpx.Client(transport=_transport(httpx))),
    }
    return _anthropic_reply, lambda call: completion("anthropic/claude-sonnet-4-6", call.messages, **route)


CLIENTS = {
    "openai": openai_sync,
    "openai async": openai_async,
    "anthropic": anthropic,
    "gemini": gemini,
    "bedrock": bedrock,
    "litellm": litellm,
}
