import asyncio
import gc
import inspect
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context

import pytest
from opentelemetry import trace
from opentelemetry.trace import get_current_span
from starlette.responses import StreamingResponse

from argus_otel import agent, escalate, record_outcome, tool, workflow
from argus_otel.telemetry.runs.scope import current_scope
from tests.runs.support import call, faults, finished


def test_nested_agents_make_one_run(argus):
    capture = argus(phi_key="secret")
    with workflow(
        "claim", kind="inpatient", case_id="C-77", tenant="north", reference=["coder", "bill"]
    ) as step:
        with agent("coder"):
            assert current_scope()[:2] == ("claim", "coder")
            call(capture, 2)
            with workflow("inner"), tool("lookup"):
                call(capture, 3)
        call(capture, 4)
    (run,) = finished(capture)
    assert (run.id, run.workflow, run.kind, run.tenant) == (step.run_id, "claim", "inpatient", "north")
    assert (run.path, run.asf, run.cost) == (("coder", "lookup"), 0.5, 9)
    assert (run.comparison.missing, run.comparison.extra) == (("bill",), ("lookup",))
    assert [spend.agent for spend in run.calls] == ["coder", "coder", None]
    assert run.case_hash and run.key_fingerprint
    assert "C-77" not in "".join(span.to_json() for span in capture.spans)


def test_no_case_hash_without_a_key(argus):
    capture = argus()
    with workflow("claim", case_id="C-77"):
        assert current_scope().case_hash
    assert finished(capture)[0].case_hash is None


def test_decorators_of_every_kind_of_function(argus, caplog):
    capture = argus()

    @tool
    def plain(x):
        return x

    @tool("renamed")
    async def awaited(x):
        return x

    @agent()
    def counting():
        sent = yield current_scope().agent
        with tool("across_a_yield"):
            yield sent
        return "end"

    @agent
    async def streaming():
        yield current_scope().agent
        yield "never read"

    @workflow
    async def claim():
        assert plain(1) == await awaited(1) == 1
        generator = counting()
        assert (next(generator), generator.send(5)) == ("counting", 5)
        assert current_scope().agent is None
        with pytest.raises(StopIteration, match="end"):
            next(generator)
        stream = streaming()
        assert await anext(stream) == "streaming"
        await stream.aclose()
        async with tool("block"):
            pass

    asyncio.run(claim())
    (run,) = finished(capture)
    assert run.path == ("plain", "renamed", "counting", "across_a_yield", "streaming", "block")
    assert (run.workflow, run.correct) == ("claim", True)
    assert inspect.isgeneratorfunction(counting) and inspect.isasyncgenfunction(streaming)
    assert not caplog.records


def test_a_generator_that_is_resumed_in_other_contexts(argus, caplog):
    capture = argus()

    @workflow
    def claim():
        with agent("coder"):
            yield call(capture)
            yield call(capture)
        yield call(capture)

    generator = claim()
    for _ in range(4):
        copy_context().run(next, generator, None)
    assert [spend.agent for spend in finished(capture)[0].calls] == ["coder", "coder", None]
    assert not caplog.records


def test_a_block_in_the_generator_of_a_streamed_response(argus):
    capture = argus()

    def body():
        with workflow("claim"):
            for name in ("coder", "biller"):
                with agent(name):
                    yield call(capture)
                    yield call(capture)
            record_outcome(True)
        yield current_scope().workflow

    async def respond():
        return [item async for item in StreamingResponse(body()).body_iterator]

    assert asyncio.run(respond())[-1] != "claim"
    (run,) = finished(capture)
    assert (run.path, run.source) == (("coder", "biller"), "recorded")
    assert [spend.agent for spend in run.calls] == ["coder", "coder", "biller", "biller"]


def test_errors_pass_through_and_leave_no_text(argus):
    capture = argus(scrub="off")
    with pytest.raises(KeyError), workflow("claim"), tool("lookup"):
        raise KeyError("something private")
    (run,) = finished(capture)
    assert (run.correct, faults(run)) == (False, [("tool", "lookup", False)])
    assert "private" not in "".join(span.to_json() for span in capture.spans)


def test_one_block_entered_by_many_tasks(argus, caplog):
    capture = argus()
    block = workflow("claim")

    async def work(n):
        with block:
            await asyncio.sleep(0.001 * (n % 3))
            call(capture, n)

    async def main():
        await asyncio.gather(*map(work, range(9)))

    asyncio.run(main())
    assert [run.cost for run in finished(capture)] == list(range(9))
    assert not caplog.records


@pytest.mark.parametrize("hands_context_over", [False, True])
def test_threads(argus, hands_context_over):
    capture = argus()

    def step():
        with tool("lookup"):
            call(capture)

    def claim(_):
        with workflow("claim"), ThreadPoolExecutor(3) as pool:
            for _ in range(5):
                pool.submit(copy_context().run, step) if hands_context_over else pool.submit(step)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(claim, range(24)))
    assert [(len(run.path), run.cost) for run in finished(capture)] == [(5, 5)] * 24


def test_a_pool_outside_our_blocks_is_left_alone(argus):
    capture = argus()
    with capture.tracer.start_as_current_span("request"), ThreadPoolExecutor(1) as pool:
        assert not pool.submit(get_current_span).result().is_recording()
        with workflow("claim"):
            assert pool.submit(dict, fn=1, pool=2).result() == {"fn": 1, "pool": 2}
        assert not pool.submit(get_current_span).result().is_recording()


@pytest.mark.parametrize("starts_in_time", [True, False])
def test_a_task_that_outlives_its_root(argus, starts_in_time):
    capture = argus()

    @agent
    async def follow_up():
        await asyncio.sleep(0.01)
        call(capture)

    async def main():
        with workflow("claim"), tool("spawn"):
            task = asyncio.create_task(follow_up())
            if starts_in_time:
                await asyncio.sleep(0)
        await task

    asyncio.run(main())
    assert [(run.path, run.cost) for run in finished(capture)] == [(("spawn", "follow_up"), 1)]


def test_work_after_the_run_was_reported_is_no_second_run(argus):
    capture = argus()
    with workflow("claim"):
        context = copy_context()
    capture.tracer_provider.force_flush()
    context.run(agent("straggler")(lambda: call(capture)))
    capture.finish()
    assert len(capture.runs) == 1
    assert capture.total("argus.run.pieces", {"argus.run.reason": "late"}) == 1


def test_a_local_root_is_a_run_only_if_it_holds_a_call(argus):
    capture = argus()
    with capture.tracer.start_as_current_span("GET /health"), tool("ping"):
        pass
    with capture.tracer.start_as_current_span("POST /code"):
        with capture.tracer.start_as_current_span("inner"):
            assert current_scope().workflow == "POST /code"
            call(capture, asks=["lookup"])
        record_outcome(False)
    (run,) = finished(capture)
    assert (run.workflow, run.path, run.source, run.correct) == ("POST /code", ("lookup",), "recorded", False)


def test_background_calls_of_a_request_that_has_ended(argus):
    capture = argus()
    with capture.tracer.start_as_current_span("POST /code"):
        context = copy_context()
    context.run(call, capture)
    context.run(call, capture)
    assert [(run.workflow, run.cost) for run in finished(capture)] == [("POST /code", 2)]


def test_runs_under_a_long_job_are_reported_as_they_end(argus):
    capture = argus()
    with capture.tracer.start_as_current_span("nightly"):
        for number in range(3):
            with agent("coder"):
                call(capture)
            assert len(capture.runs) == number + 1
    assert [run.workflow for run in finished(capture)] == ["coder"] * 3


def test_a_block_abandoned_to_the_garbage_collector(argus):
    capture = argus()

    @workflow
    def claim():
        call(capture)
        try:
            yield
        finally:
            seen.append(current_scope().in_run)

    seen = []
    cycle = [claim()]
    next(cycle[0])
    cycle.append(cycle)
    del cycle
    gc.collect()
    assert seen == [False]  # a change of context within a collection can crash the interpreter
    assert [(run.cost, run.partial) for run in finished(capture)] == [(1, None)]


def test_without_tracing_blocks_only_run_the_code():
    with suppress(KeyError), workflow("claim") as step:
        assert tool(lambda: 5)() == 5
        record_outcome(True)
        escalate()
    assert step.run_id is None and not trace.get_current_span().is_recording()


def test_mistakes_get_clear_errors():
    with pytest.raises(TypeError, match="True or False"):
        record_outcome("false")
    with pytest.raises(TypeError, match="list of step names"):
        workflow("claim", reference="lookup")
    with pytest.raises(TypeError, match="needs a name"), tool():
        pass
