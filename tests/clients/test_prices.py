import openai
import pytest

from argus_otel.prices import Prices
from argus_otel.wire.exchange import Usage
from tests.clients.drivers import user
from tests.support.provider import chat_reply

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
