"""Every client, call style and way of ending, against a run without us."""

import asyncio
import gc
import threading
import warnings

import pytest
from opentelemetry.trace import StatusCode

from tests.clients.drivers import DRIVERS, drive, plain, take
from tests.clients.replies import Says
from tests.support.provider import Reply, error_reply

PROMPT = "Was the claim paid?"
SAYS = Says("The claim was paid in full, and nothing more is owed on it.", {"code": "E11.9"})


async def whole(driver):
    return plain(await driver.ask(PROMPT, stream=False))


async def read_all(driver):
    return await take(await driver.ask(PROMPT, stream=True))


async def never_read(driver):
    await driver.ask(PROMPT, stream=True)


async def abandon(driver):
    return await take(await driver.ask(PROMPT, stream=True), 2)


async def close_early(driver):
    stream = await driver.ask(PROMPT, stream=True)
    events = await take(stream, 2)
    await driver.close_stream(stream)
    return events


async def cancel(driver):
    stream = await driver.ask(PROMPT, stream=True)
    await asyncio.wait_for(take(stream), 0.1)


async def finish_elsewhere(driver):
    stream = await driver.ask(PROMPT, stream=True)
    if driver.is_async:
        return await asyncio.create_task(take(stream))
    return await asyncio.to_thread(asyncio.run, take(stream))


def streamed(wire, keep=None, then=(), **options):
    frames = wire.stream(SAYS).body[:keep]
    return [Reply([*frames, *then], content_type=wire.content_type, **options)]


def held(wire, release):
    return streamed(wire, hold=release, hold_at=10)


# name: (what the app does, what the provider does, outcome)
ENDINGS = {
    "whole": (whole, lambda wire, _: [wire.whole(SAYS)], "answered"),
    "retried": (whole, lambda wire, _: [error_reply(429), wire.whole(SAYS)], "answered"),
    "rejected": (whole, lambda wire, _: [error_reply(400)], "rejected"),
    "malformed": (
        whole,
        lambda wire, _: [Reply({"choices": 7, "content": 7, "output": 7, "steps": 7})],
        None,
    ),
    "streamed": (read_all, lambda wire, _: streamed(wire), "answered"),
    "stream rejected": (read_all, lambda wire, _: [error_reply(400)], "rejected"),
    "finished elsewhere": (finish_elsewhere, lambda wire, _: streamed(wire), "answered"),
    "never read": (never_read, held, "given up"),
    "abandoned": (abandon, held, "given up"),
    "closed early": (close_early, held, "given up"),
    "cancelled": (cancel, held, "given up"),
    "cut": (read_all, lambda wire, _: streamed(wire, 5, cut=True), "failed"),
    "truncated": (read_all, lambda wire, _: streamed(wire, 5), "failed"),
    "error event": (read_all, lambda wire, _: streamed(wire, 5, [wire.error("It broke.")]), "failed"),
}
CASES = [
    pytest.param(driver, ending, id=f"{driver.name}-{ending}")
    for driver in DRIVERS
    for ending in ENDINGS
    if (ending != "cancelled" or driver.is_async) and (ending != "retried" or driver.attempts_per_call > 1)
]


def observe(driver, provider, ending):
    """All that the app and the provider can tell."""
    scenario, script, _ = ENDINGS[ending]
    release = threading.Event()
    provider.reset()
    provider.reply(*script(driver.wire, release))

    async def attempt(driver):
        try:
            return await scenario(driver)
        except Exception as error:
            return type(error), str(error)

    async def run(driver):
        result = await attempt(driver)
        for _ in range(20):  # each nested async generator is finalized in a later turn of the loop
            gc.collect()
            await asyncio.sleep(0)
        return result

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = drive(driver, provider.url, run)
        gc.collect()
    release.set()
    sent = [
        (request.path, request.body, sorted(request.headers.keys() - {"traceparent"}))
        for request in provider.requests
    ]
    return result, sent, {warning.category for warning in caught}


@pytest.fixture(autouse=True)
def _quick_collections():
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.mark.parametrize(("driver", "ending"), CASES)
def test_the_app_never_notices_and_one_span_tells_what_happened(argus, provider, driver, ending):
    result, sent, warned = observe(driver, provider, ending)
    capture = argus()
    our_result, our_sent, our_warned = observe(driver, provider, ending)

    assert (our_result, our_sent) == (result, sent)
    assert our_warned <= warned
    if not sent:  # some SDKs send nothing until the stream is read
        assert not capture.calls
        return
    if "LiteLLM" in driver.name and ENDINGS[ending][2] == "given up":  # it keeps unfinished streams alive
        capture.finish()
    (span,) = capture.calls
    attributes, outcome = span.attributes, ENDINGS[ending][2]
    assert attributes["gen_ai.provider.name"] == driver.provider
    assert attributes["argus.attempts"] == len(sent)
    assert attributes["argus.phi.status"] == "clean"
    assert (
        capture.total("argus.calls")
        == capture.total("argus.phi.checks", {"argus.phi.direction": "request"})
        == 1
    )
    if outcome:
        failed = outcome in ("rejected", "failed")
        assert (span.status.status_code is StatusCode.ERROR) == ("error.type" in attributes) == failed
        assert attributes.get("argus.stream.closed_early", False) == (outcome == "given up")
        assert (attributes["argus.cost.usd"] > 0) == (outcome != "rejected")
        assert attributes["argus.cost.estimated"] == (outcome in ("given up", "failed"))
    if outcome == "answered":
        usage = [
            attributes[f"gen_ai.usage.{name}_tokens"] for name in ("input", "cache_read.input", "output")
        ]
        assert usage == [100, 40, 20]
        assert capture.total("gen_ai.client.token.usage") == 120
        assert attributes["argus.tool_calls.names"] == ("look_up",)
        assert sum("gen_ai.usage.input_tokens" in span.attributes for span in capture.spans) == 1
