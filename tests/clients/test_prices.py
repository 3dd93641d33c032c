import anthropic
import openai
import pytest

from argus_otel.prices import Prices
from argus_otel.wire.exchange import Usage
from tests.clients.drivers import user
from tests.support.provider import Reply, chat_reply

SONNET = "claude-sonnet-4-5-20250929"
CACHED = Usage(input=10_000, output=1000, cache_read=4000, cache_write=3000, cache_write_1h=1000)


@pytest.mark.parametrize(
    ("provider", "model", "usage", "microdollars"),
    [
        ("anthropic", SONNET, CACHED, 3000 * 3 + 4000 * 0.3 + 2000 * 3.75 + 1000 * 6 + 1000 * 15),
        ("anthropic", SONNET, Usage(input=200_000, output=10), 200_000 * 3 + 10 * 15),
        ("anthropic", SONNET, Usage(input=200_001, output=10), 200_001 * 6 + 10 * 22.5),
        ("openai", SONNET, Usage(input=100, output=10), 100 * 3 + 10 * 15),
        (
            "openai",
            "gpt-4o-2024-08-06",
            Usage(input=100, output=10, cache_read=40),
            60 * 2.5 + 40 * 1.25 + 100,
        ),
        ("aws.bedrock", f"us.anthropic.{SONNET}-v1:0", Usage(input=100, output=10), 100 * 3.3 + 10 * 16.5),
        (
            "aws.bedrock",
            "arn:aws:bedrock:us-east-1::foundation-model/amazon.nova-micro-v1:0",
            Usage(input=1000),
            35,
        ),
    ],
)
def test_list_prices(provider, model, usage, microdollars):
    assert Prices({}).cost(provider, model, usage) == pytest.approx(microdollars / 1e6)


@pytest.mark.parametrize(
    ("deployment", "model", "toml", "cost"),
    [
        ("intake", "gpt-4o-2024-08-06", "", (10 * 2.5 + 5 * 10) / 1e6),
        ("intake", "gpt-4o-2024-08-06", "prices.intake = {input = 1, output = 2}", 20 / 1e6),
        ("intake", "our-own-model", "", None),
    ],
)
def test_an_azure_deployment_is_priced_by_its_model_or_the_config(
    argus, provider, deployment, model, toml, cost
):
    capture = argus(toml=toml)
    provider.reply(chat_reply(model=model))
    client = openai.AzureOpenAI(azure_endpoint=provider.url, api_key="key", api_version="2024-10-21")
    client.chat.completions.create(model=deployment, messages=user("Paid?"))

    assert capture.calls[0].attributes.get("argus.cost.usd") == pytest.approx(cost)
    assert capture.total("argus.calls", {"argus.cost.basis": "unpriced"}) == (cost is None)


def test_an_open_model_on_ones_own_server_has_no_list_price():
    assert Prices({}).cost("openai", "gpt-oss-20b", Usage(input=100), url="http://127.0.0.1/v1") is None


def test_audio_is_priced_apart(argus, provider):
    capture, reply = argus(), chat_reply(usage=(100, 50), model="gpt-audio")
    reply.body["usage"] |= {
        "prompt_tokens_details": {"audio_tokens": 80},
        "completion_tokens_details": {"audio_tokens": 40},
    }
    provider.reply(reply)
    openai.OpenAI(base_url=provider.url, api_key="key").chat.completions.create(
        model="gpt-audio", messages=user("Hi")
    )
    assert capture.calls[0].attributes["argus.cost.usd"] == pytest.approx(
        (20 * 2.5 + 80 * 32 + 10 * 10 + 40 * 64) / 1e6
    )


def test_a_generated_image_is_priced_apart(argus, provider):
    from google import genai

    capture, model = argus(), "gemini-2.5-flash-image"
    made = [{"modality": "IMAGE", "tokenCount": 1290}, {"modality": "TEXT", "tokenCount": 10}]
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 1300, "candidatesTokensDetails": made}
    provider.reply(Reply({"modelVersion": model, "usageMetadata": usage}))
    with genai.Client(api_key="key", http_options={"base_url": provider.url}) as client:
        client.models.generate_content(model=model, contents="Draw a heart.")
    assert capture.calls[0].attributes["argus.cost.usd"] == pytest.approx(
        (100 * 0.3 + 10 * 2.5 + 1290 * 30) / 1e6
    )


def test_web_searches_are_priced(argus, provider):
    capture = argus()
    steps = [
        {"type": "web_search_call", "action": {"type": kind}} for kind in ("search", "open_page", "search")
    ]
    usage = {"input_tokens": 0, "output_tokens": 0}
    provider.reply(
        Reply({"model": "gpt-4o", "output": steps, "usage": usage}),
        Reply(
            {"model": SONNET, "content": [], "usage": usage | {"server_tool_use": {"web_search_requests": 3}}}
        ),
    )
    openai.OpenAI(base_url=provider.url, api_key="key").responses.create(model="gpt-4o", input="News?")
    claude = anthropic.Anthropic(base_url=provider.url, api_key="key")
    claude.messages.create(model=SONNET, max_tokens=9, messages=user("News?"))
    assert [span.attributes["argus.cost.usd"] for span in capture.calls] == pytest.approx([0.02, 0.03])
