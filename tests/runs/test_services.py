"""Runs that span services, and spans that arrive late, twice or never."""

import os
import random
from contextvars import Context

import pytest
from opentelemetry import propagate, trace
from opentelemetry.trace import SpanKind, get_current_span, set_span_in_context

from argus_otel import agent, record_outcome, tool, workflow
from argus_otel.config import Config
from argus_otel.runs.assembler import Assembler
from tests.runs.support import assemble, call, finished, records

GATEWAY = {"traceparent": f"00-{'1' * 32}-{'2' * 16}-01"}


def request(capture, host="coding.internal"):
    headers = {}
    with capture.tracer.start_as_current_span(
        "POST", kind=SpanKind.CLIENT, attributes={"server.address": host}
    ):
        propagate.inject(headers)
    return headers


def serve(capture, headers):
    def handle():
        parent = propagate.extract(headers)
        with capture.tracer.start_as_current_span("POST /code", parent, SpanKind.SERVER), agent("coder"):
            call(capture, 2)

    Context().run(handle)


@pytest.fixture
def services(argus):
    """The captures of a supervisor, and of the service that it calls."""

    def run(**settings):
        supervisor = argus(**settings)
        with workflow("claim", reference=["delegate", "coder"]):
            call(supervisor, 1)
            with agent("delegate"):
                headers = request(supervisor)
        specialist = argus(**settings)
        serve(specialist, headers)
        return supervisor, specialist

    return run


def test_a_called_service_reports_no_second_run(services):
    supervisor, specialist = services()
    assert finished(specialist) == []
    assert specialist.total("argus.run.pieces", {"argus.run.reason": "remote"}) == 1
    assert [run.partial for run in finished(supervisor)] == ["elsewhere"]
    assert supervisor.points("argus.asf") == supervisor.points("argus.cpcs") == []


def test_in_collector_mode_the_pieces_are_evaluated_together(services):
    supervisor, specialist = services(runs="collector")
    assert supervisor.runs == specialist.runs == supervisor.points("argus.runs") == []
    (run,) = assemble(supervisor.spans + specialist.spans, skip_counted=True)
    assert (run.asf, run.cost, run.partial) == (1, 3, None)


def test_a_worker_leaves_out_what_a_process_has_counted(argus):
    capture = argus()
    serve(capture, GATEWAY)
    with capture.tracer.start_as_current_span("POST /code"):
        call(capture)
    record_outcome(True, run_id=f"{'3' * 32}-{'4' * 16}", workflow="claim")
    late = []
    for spans in (capture.spans, [span for span in capture.spans if span.name != "argus.run"], capture.runs):
        assert assemble(spans, on_late_outcome=late.append, skip_counted=True) == late == []


def test_behind_a_gateway_a_service_has_runs(argus):
    capture = argus()
    serve(capture, GATEWAY)
    serve(capture, {**GATEWAY, "baggage": f"argus.run.id={'3' * 32}-{'4' * 16}"})  # of another trace
    assert [(run.workflow, run.cost) for run in finished(capture)] == [("coder", 2)] * 2


@pytest.mark.parametrize(
    ("peers", "host", "partial"),
    [("", "payer.example", None), ('peers = ["*.internal"]', "coding.internal", "elsewhere")],
)
def test_a_tools_request_leaves_the_run_whole_unless_it_goes_to_a_peer(argus, peers, host, partial):
    capture = argus(toml=f"[runs]\n{peers}")
    with workflow("claim"), tool("eligibility"):
        request(capture, host)
    assert finished(capture)[0].partial == partial


@pytest.mark.parametrize(("config", "partial"), [("", "elsewhere"), ("[runs]\npeers = []", None)])
def test_a_context_passed_on_by_hand_makes_the_run_partial(argus, config, partial):
    capture = argus(toml=config)
    with workflow("claim") as step:
        call(capture)
        propagate.inject(headers := {})
    assert headers["baggage"] == f"argus.run.id={step.run_id}"
    assert finished(capture)[0].partial == partial


def test_a_context_passed_on_by_a_client_library_does_not(argus):
    capture = argus()
    with workflow("claim"):
        call(capture)
        request(capture, "search.example")
        span = capture.tracer.start_span("count tokens", kind=SpanKind.CLIENT)
        propagate.inject({}, set_span_in_context(span))
        span.end()
    assert finished(capture)[0].partial is None


def test_in_collector_mode_a_run_that_lacks_any_span_is_not_whole(argus):
    supervisor = argus(runs="collector")
    with workflow("claim"):
        call(supervisor)
        handed = [{}, {}]
        for headers in handed:
            propagate.inject(headers)
    specialist = argus(runs="collector")
    for headers in handed:
        serve(specialist, headers)
    spans = supervisor.spans + specialist.spans
    assert [run.cost for run in assemble(spans)] == [5]
    for kept in (spans[:-3], *(spans[:lost] + spans[lost + 1 :] for lost in range(len(spans)))):
        assert [run.cost for run in assemble(kept)] in ([None], [])


def test_a_stream_waits_for_its_root_and_ignores_repeats(services):
    supervisor, specialist = services(runs="collector")
    runs, late = [], []
    assembler = Assembler(Config(), runs.append, late.append)

    def send(spans, now):
        for record in records(spans):
            assembler.add(record, now)
        assembler.advance(now + 30)

    send(specialist.spans, 0)
    assert runs == []
    send(supervisor.spans, 100)
    assert [run.cost for run in runs] == [3]
    record_outcome(True, run_id=runs[0].id, workflow="claim")
    for now, span in enumerate((supervisor.spans + specialist.spans) * 2, 1):
        send([span], now * 1000)
    assembler.flush()
    assert (len(runs), [outcome.run_id for outcome in late], assembler.held_bytes) == (1, [runs[0].id], 0)


def test_order_and_repeats_make_no_difference(argus):
    capture = argus()
    for number in range(5):
        with workflow("claim", reference=["coder", "lookup"]), agent("coder"):
            call(capture, number, asks=["lookup"], attempts=2)
            call(capture, results=[("lookup", number % 2 == 0)])
            record_outcome(number > 2)
    expected = finished(capture)
    for seed in range(10):
        spans = capture.spans * 2
        random.Random(seed).shuffle(spans)
        assert assemble(spans) == expected


@pytest.mark.parametrize("lost", ["invoke_workflow claim", "invoke_agent coder", "chat gpt-4o"])
def test_a_run_with_a_lost_span_is_one_partial_run(argus, lost):
    capture = argus()
    with workflow("claim"):
        for name in ("coder", "biller"):
            with agent(name), tool("lookup"):
                call(capture)
    runs = assemble(span for span in capture.spans if span.name != lost)
    assert [(run.workflow, bool(run.partial), run.cost) for run in runs] == [("claim", True, None)]


def test_runs_of_a_job_that_has_not_ended_are_whole(argus):
    capture = argus()
    with capture.tracer.start_as_current_span("nightly") as job:
        with workflow("claim"):
            call(capture)
            capture.tracer.start_span("heartbeat", set_span_in_context(job)).end()
        assert [run.cost for run in assemble(capture.spans)] == [1]


def test_past_its_memory_the_assembler_finishes_the_oldest(argus):
    capture = argus()
    for _ in range(30):
        with workflow("claim"):
            call(capture)
    assert assemble(capture.spans, max_bytes=3000) == finished(capture)


def open_agent(capture):
    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "stuck"}
    return capture.tracer.start_span("invoke_agent stuck", attributes=attributes)


def test_roots_that_never_end_are_bounded_in_number(argus):
    capture = argus(toml="[runs]\nmax_open = 10")
    roots = [open_agent(capture) for _ in range(30)]
    assert capture.total("argus.run.evictions", {"argus.run.reason": "capacity"}) == 20
    roots[0].end()
    capture.finish()
    assert (
        capture.total("argus.runs") == capture.total("argus.runs", {"argus.run.partial": "unfinished"}) == 30
    )


def test_and_in_age(argus, wait_for):
    capture = argus(toml="[runs]\nmax_age_seconds = 0.01")
    open_agent(capture)
    wait_for(lambda: capture.total("argus.run.evictions", {"argus.run.reason": "age"}))
    assert capture.runs[0].attributes["argus.outcome.correct"] is False


def test_a_span_that_the_app_drops_is_given_up_and_one_that_it_holds_is_not(argus, wait_for):
    capture = argus(toml="[runs]\nsettle_seconds = 0.01")
    with workflow("slow"):
        call(capture)
        with trace.use_span(capture.tracer.start_span("dropped", set_span_in_context(trace.INVALID_SPAN))):
            call(capture)
        wait_for(lambda: capture.runs)
    wait_for(lambda: len(capture.runs) == 2)
    runs = [
        (run.attributes["gen_ai.workflow.name"], run.attributes.get("argus.run.partial"))
        for run in capture.runs
    ]
    assert runs == [("dropped", "unfinished"), ("slow", None)]


def test_and_in_size(argus):
    capture = argus(toml="[runs]\nmax_held_spans = 20")
    with workflow("endless"):
        for _ in range(100):
            call(capture)
    capture.finish()
    assert [run.attributes["argus.run.partial"] for run in capture.runs] == ["unfinished"]


def test_a_plain_span_left_open_does_not_spoil_its_run(argus):
    capture = argus()
    with workflow("claim"):
        call(capture)
        capture.tracer.start_span("forgotten")
    assert [(run.partial, run.cost) for run in finished(capture)] == [(None, 1)]


def test_deep_and_long_runs(argus):
    capture = argus()
    with workflow("claim", reference=["step"] * 2000):
        parent = get_current_span()
        spans = []
        for _ in range(2000):
            attributes = {"gen_ai.operation.name": "execute_tool"}
            parent = capture.tracer.start_span("step", set_span_in_context(parent), attributes=attributes)
            spans.append(parent)
        for span in spans:
            span.end()
    assert finished(capture)[0].asf == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reports_none_of_its_parents_runs(argus):
    capture = argus()
    with workflow("finished"):
        call(capture)
    with workflow("open"):
        child = os.fork()
        if not child:
            with agent("in_child"):
                call(capture)
    if not child:
        try:
            with workflow("own"):
                pass
            capture.finish()
            reported = [point.attributes["gen_ai.workflow.name"] for point in capture.points("argus.runs")]
            os._exit(0 if reported == ["own"] and not capture.points("argus.cpcs") else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
    assert capture.total("argus.runs") == 2
