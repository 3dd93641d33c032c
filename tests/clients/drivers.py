"""Each real client behind one interface, so that one test can cross them all."""

import asyncio
import inspect
import json
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import cache

from tests.clients import replies

CLAUDE_ON_BEDROCK = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
AWS_KEYS = {"aws_access_key_id": "AKIATEST", "aws_secret_access_key": "secret"}


async def settle(value):
    return await value if inspect.isawaitable(value) else value


def user(prompt):
    return [{"role": "user", "content": prompt}]


@dataclass
class Driver:
    """`ask` returns what the SDK returns: a whole answer, or its stream."""

    is_async: bool
    wire = None
    attempts_per_call = 2

    @property
    def name(self):
        return type(self).__name__ + ("-async" if self.is_async else "")

    async def open(self, url, stack):
        self.client = self.connect(url)
        stack.push_async_callback(self.disconnect)

    async def disconnect(self):
        await settle(self.client.close())

    async def close_stream(self, stream):
        await settle((getattr(stream, "close", None) or stream.aclose)())


class OpenAIChat(Driver):
    wire, provider = replies.Chat(), "openai"

    def connect(self, url):
        import openai

        return (openai.AsyncOpenAI if self.is_async else openai.OpenAI)(base_url=f"{url}/v1", api_key="key")

    async def ask(self, prompt, stream):
        return await settle(
            self.client.chat.completions.create(model="gpt-4o", messages=user(prompt), stream=stream)
        )


class AzureChat(OpenAIChat):
    provider = "azure.ai.openai"

    def connect(self, url):
        import openai

        kind = openai.AsyncAzureOpenAI if self.is_async else openai.AzureOpenAI
        return kind(azure_endpoint=url, api_key="key", api_version="2024-10-21")


class OpenAIResponses(OpenAIChat):
    wire = replies.Responses()

    async def ask(self, prompt, stream):
        return await settle(self.client.responses.create(model="gpt-4o", input=prompt, stream=stream))


class Anthropic(Driver):
    wire, provider, model, cloud = replies.Messages(), "anthropic", "claude-sonnet-4-5", ""

    def options(self):
        return {"api_key": "key"}

    def connect(self, url):
        import anthropic

        kind = getattr(anthropic, f"{'Async' * self.is_async}Anthropic{self.cloud}")
        return kind(base_url=url, **self.options())

    async def ask(self, prompt, stream):
        create = self.client.messages.create
        return await settle(create(model=self.model, max_tokens=50, messages=user(prompt), stream=stream))


class AnthropicBedrock(Anthropic):
    wire, provider, model, cloud = replies.MessagesOnBedrock(), "aws.bedrock", CLAUDE_ON_BEDROCK, "Bedrock"

    def options(self):
        return {"aws_access_key": "AKIATEST", "aws_secret_key": "secret", "aws_region": "us-east-1"}


class AnthropicVertex(Anthropic):
    provider, model, cloud = "gcp.vertex_ai", "claude-sonnet-4-5@20250929", "Vertex"

    def options(self):
        return {"region": "us-east5", "project_id": "project", "access_token": "token"}


class Gemini(Driver):
    """Async goes through aiohttp, because that is installed."""

    wire, provider = replies.Generate(), "gcp.gemini"

    def connect(self, url, http=(), **options):
        from google import genai

        retry = {"attempts": 2, "initial_delay": 0.001, "max_delay": 0.001, "jitter": 0.001}
        http_options = {"base_url": url, "retry_options": retry, **dict(http)}
        self.owner = genai.Client(http_options=http_options, **(options or {"api_key": "key"}))
        return self.owner.aio if self.is_async else self.owner

    async def disconnect(self):
        await self.owner.aio.aclose()
        self.owner.close()

    async def ask(self, prompt, stream):
        models = self.client.models
        generate = models.generate_content_stream if stream else models.generate_content
        return await settle(generate(model="gemini-2.5-flash", contents=prompt))


class GeminiOverHttpx(Gemini):
    def connect(self, url):
        import httpx

        self.http = httpx.AsyncClient()
        return super().connect(url, {"httpx_async_client": self.http})

    async def disconnect(self):
        await super().disconnect()
        await self.http.aclose()


class GeminiVertex(Gemini):
    provider = "gcp.vertex_ai"

    def connect(self, url):
        from google.oauth2.credentials import Credentials

        place = {"project": "project", "location": "us-central1"}
        return super().connect(url, vertexai=True, credentials=Credentials("token"), **place)


class GeminiInteractions(Gemini):
    wire = replies.Interactions()

    async def ask(self, prompt, stream):
        return await settle(
            self.client.interactions.create(model="gemini-2.5-flash", input=prompt, stream=stream)
        )


@cache
def aws_session(is_async):
    import aiobotocore.session
    import botocore.session

    return (aiobotocore if is_async else botocore).session.get_session()


class Converse(Driver):
    wire, provider = replies.Converse(), "aws.bedrock"

    async def open(self, url, stack):
        session = aws_session(self.is_async)
        client = session.create_client("bedrock-runtime", "us-east-1", endpoint_url=url, **AWS_KEYS)
        self.client = await stack.enter_async_context(client) if self.is_async else client

    async def ask(self, prompt, stream):
        request = {"modelId": CLAUDE_ON_BEDROCK, "messages": user([{"text": prompt}])}
        if stream:
            return (await settle(self.client.converse_stream(**request)))["stream"]
        reply = await settle(self.client.converse(**request))
        del reply["ResponseMetadata"]
        return reply


class InvokeModel(Converse):
    wire = replies.MessagesOnBedrock()

    async def ask(self, prompt, stream):
        body = json.dumps(
            {"anthropic_version": "bedrock-2023-05-31", "max_tokens": 50, "messages": user(prompt)}
        )
        request = {"modelId": CLAUDE_ON_BEDROCK, "body": body}
        if stream:
            return (await settle(self.client.invoke_model_with_response_stream(**request)))["body"]
        return json.loads(await settle((await settle(self.client.invoke_model(**request)))["body"].read()))


class LiteLLMAnthropic(Driver):
    wire, provider = replies.Messages(), "anthropic"
    attempts_per_call = 1

    def options(self, url):
        return {"model": "anthropic/claude-sonnet-4-5", "api_base": url, "api_key": "key"}

    async def open(self, url, stack):
        import litellm

        litellm.suppress_debug_info = True
        self.complete, self.url = litellm.acompletion if self.is_async else litellm.completion, url

    async def ask(self, prompt, stream):
        return await settle(self.complete(messages=user(prompt), stream=stream, **self.options(self.url)))

    async def close_stream(self, stream):
        await stream.aclose()


class LiteLLMGemini(LiteLLMAnthropic):
    wire, provider = replies.Generate(), "gcp.gemini"

    def options(self, url):
        return {"model": "gemini/gemini-2.5-flash", "api_base": f"{url}/v1beta", "api_key": "key"}


class LiteLLMBedrock(LiteLLMAnthropic):
    wire, provider = replies.Converse(), "aws.bedrock"

    def options(self, url):
        place = {"aws_bedrock_runtime_endpoint": url, "aws_region_name": "us-east-1"}
        return {"model": f"bedrock/converse/{CLAUDE_ON_BEDROCK}", **place, **AWS_KEYS}


KINDS = (
    *(OpenAIChat, AzureChat, OpenAIResponses, Anthropic, AnthropicBedrock, AnthropicVertex),
    *(Gemini, GeminiVertex, GeminiInteractions, Converse, InvokeModel),
    *(LiteLLMAnthropic, LiteLLMGemini, LiteLLMBedrock),
)
DRIVERS = [*(kind(is_async) for kind in KINDS for is_async in (False, True)), GeminiOverHttpx(True)]

_VARYING = {"id", "created", "sdk_http_response"}


def plain(value):
    """A returned value as comparable data, with its type, and without what differs on each call."""
    data = value.model_dump(warnings=False) if hasattr(value, "model_dump") else value
    if "chunk" in data:
        data = json.loads(data["chunk"]["bytes"])
    return type(value).__name__, _steady(data)


def _steady(value):
    if isinstance(value, dict):
        return {key: _steady(item) for key, item in value.items() if key not in _VARYING}
    return [_steady(item) for item in value] if isinstance(value, list) else value


async def take(stream, count=None):
    """Read `count` events, or all of them."""
    events = []
    if (
        type(stream).__name__.startswith("Aio")
        or not hasattr(stream, "__iter__")
        or _is_async_litellm(stream)
    ):
        async for event in stream:
            events.append(plain(event))
            if len(events) == count:
                break
    else:
        for event in stream:
            events.append(plain(event))
            if len(events) == count:
                break
    return events


def _is_async_litellm(stream):
    return (
        hasattr(stream, "logging_obj")
        and stream.logging_obj.model_call_details["litellm_params"]["acompletion"]
    )


def drive(driver, url, scenario):
    """Run `await scenario(driver)` with a connected client."""

    async def main():
        async with AsyncExitStack() as stack:
            await driver.open(url, stack)
            return await scenario(driver)

    return _loop().run_until_complete(main())


@cache
def _loop():
    """One for all tests, as in an app: LiteLLM keeps clients and workers that belong to it."""
    return asyncio.new_event_loop()
