"""Beside the real packages of other tracers, whichever of us is loaded first."""

from importlib import import_module

import anthropic
import openai
import pytest

from tests.clients import replies
from tests.clients.drivers import user
from tests.clients.replies import Says

pytestmark = pytest.mark.peers

PROMPT = "Patient Maribel Okonkwo asks about E11.9."
TRACERS = (
    "opentelemetry.instrumentation",
    "opentelemetry.instrumentation.genai",
    "openinference.instrumentation",
)


def openai_loop(provider, stream):
    wire, client = replies.Chat(), openai.OpenAI(base_url=provider.url, api_key="key")
    first = Says("Checking.", {"code": "E11.9"})
    provider.reply(*map(wire.stream if stream else wire.whole, (first, Says())))
    asked = wire.document(first)["choices"][0]["message"]
    result = {"role": "tool", "tool_call_id": "call_1", "content": "Diabetes"}
    for messages in (user(PROMPT), [*user(PROMPT), asked, result]):
        list(client.chat.completions.create(model="gpt-4o", messages=messages, stream=stream))


def anthropic_loop(provider, stream):
    wire, client = replies.Messages(), anthropic.Anthropic(base_url=provider.url, api_key="key")
    first = Says("Checking.", {"code": "E11.9"})
    provider.reply(*map(wire.stream if stream else wire.whole, (first, Says())))
    asked = {"role": "assistant", "content": wire.document(first)["content"]}
    result = user([{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Diabetes"}])
    for messages in (user(PROMPT), [*user(PROMPT), asked, *result]):
        list(
            client.messages.create(model="claude-sonnet-4-5", max_tokens=50, messages=messages, stream=stream)
        )


@pytest.mark.parametrize("peer_first", [False, True])
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(("sdk", "loop"), [("OpenAI", openai_loop), ("Anthropic", anthropic_loop)])
@pytest.mark.parametrize("tracer", TRACERS)
def test_each_call_counts_once_and_their_content_is_dropped(
    argus, provider, tracer, sdk, loop, stream, peer_first
):
    capture = argus()
    peer = getattr(import_module(f"{tracer}.{sdk.lower()}"), f"{sdk}Instrumentor")()
    if peer_first:
        capture.close()
    peer.instrument(tracer_provider=capture.tracer_provider, skip_dep_check=True)
    if peer_first:
        capture.instrument()
    try:
        loop(provider, stream)
    finally:
        if peer_first:
            capture.close()
        peer.uninstrument()
    capture.finish()

    assert any(span.instrumentation_scope.name.startswith(tracer.split(".")[0]) for span in capture.spans)
    assert capture.total("argus.calls") == 2
    assert capture.total("gen_ai.client.token.usage") == 240
    (run,) = capture.runs
    assert (run.attributes["argus.run.path"], run.attributes["argus.run.calls"]) == (("look_up",), 2)
    assert run.attributes["argus.run.cost.usd"] == pytest.approx(capture.total("argus.cost.usd"))
    exported = "".join(span.to_json() for span in capture.spans)
    assert "Okonkwo" not in exported and "asks about" not in exported
