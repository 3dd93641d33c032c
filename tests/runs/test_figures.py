from contextlib import suppress

import pytest
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF

from argus_otel import agent, escalate, record_outcome, tool, workflow
from argus_otel.config import read_config
from argus_otel.errors import SettingsError
from tests.runs.support import assemble, call, faults, finished

SOURCE = "argus.outcome.source"
CONFIG = """
[runs]
ignore = ["think"]
[workflows.claim]
references = [["code", "submit"]]
ignore = ["get_*"]
escalation = ["ask_human"]
[workflows.claim.kinds.inpatient]
references = [["get_chart", ["code", "authorize"], "submit"], ["reject"]]
[workflows.claim.kinds.question]
references = [[]]
"""


def fail(name):
    with suppress(ValueError), tool(name):
        raise ValueError


def succeed(*names):
    for name in names:
        with tool(name):
            pass


@pytest.mark.parametrize(
    ("options", "path", "asf"),
    [
        ({}, ["think", "get_plan", "code", "submit"], 1),
        ({"kind": "unlisted"}, ["code"], 2 / 3),
        ({"kind": "inpatient"}, ["authorize", "code", "submit"], 1),
        ({"kind": "inpatient"}, ["reject"], 1),
        ({"kind": "question"}, ["get_plan"], 1),
        ({"kind": "question"}, ["code"], 0),
        ({"reference": ["get_plan", {"a", "b"}]}, ["b", "a"], 1),
        ({"reference": []}, [], 1),
        ({"name": "other"}, ["code"], None),
    ],
)
def test_references(argus, options, path, asf):
    capture = argus(toml=CONFIG)
    with workflow(**{"name": "claim", **options}):
        succeed(*path)
    assert finished(capture)[0].asf == asf
    assert [point.value for point in capture.points("argus.asf")] == [asf] * (asf is not None)


def test_a_bad_pattern_is_named(tmp_path):
    (tmp_path / "argus.toml").write_text('[runs]\ntool_error_pattern = "("')
    with pytest.raises(SettingsError, match="tool_error_pattern"):
        read_config(tmp_path / "argus.toml")


def test_a_tool_with_a_span_and_a_request_is_one_step_and_one_fault(argus):
    capture = argus()
    with workflow("claim"):
        call(capture, asks=["traced", "untraced", "delegate"])
        fail("traced")
        with agent("delegate"):
            pass
        call(capture, results=[("traced", True), ("untraced", True), ("delegate", False)], asks=["traced"])
        succeed("traced")
        call(capture, results=[("traced", False)])
    (run,) = finished(capture)
    assert run.path == ("untraced", "traced", "delegate", "traced")
    assert faults(run) == [("tool", "traced", True), ("tool", "untraced", False)]


def test_an_error_result_speaks_for_a_span_that_ended_well(argus):
    capture = argus()
    with workflow("claim"):
        for results in ([], [("lookup", True)], [("lookup", True)]):
            call(capture, asks=["lookup"], results=results)
            succeed("lookup")
        tool("book")(lambda: "Error: no seats")()
    assert faults(finished(capture)[0]) == [("tool", "lookup", True), ("tool", "book", False)]


def test_a_retried_request_does_not_repeat_its_results(argus):
    capture = argus()
    with workflow("claim"):
        call(capture, asks=["lookup", "lookup"])
        for failed in (True, True, False):
            call(capture, results=[("lookup", True), ("lookup", False)], failed=failed)
    assert faults(finished(capture)[0]) == [("tool", "lookup", True), ("model", "claim", True)]


def test_model_faults(argus):
    capture = argus()
    with workflow("claim"):
        with agent("retried"):
            call(capture, attempts=3)
            call(capture, attempts=2)
        with agent("down"):
            call(capture, 0, attempts=3, failed=True)
        with agent("blocked"):
            call(capture, 0, attempts=0, failed=True)
    assert faults(finished(capture)[0]) == [("model", "retried", True)] * 2 + [("model", "down", False)]
    assert capture.total("argus.err") == 2 / 3


@pytest.mark.parametrize(
    ("script", "recovered", "correct"),
    [
        ("fail fail succeed", [True], True),
        ("fail succeed fail", [True, False], False),
        ("fail escalate succeed", [False], False),
        ("fail ask_human succeed", [False], False),
        ("fail succeed escalate", [True], False),
        ("fail right", [True], True),
        ("fail escalate right", [False], True),
        ("fail succeed right wrong", [True], False),
    ],
)
def test_recovery(argus, script, recovered, correct):
    capture = argus(toml=CONFIG)
    actions = {
        "fail": lambda: fail("code"),
        "succeed": lambda: succeed("code"),
        "ask_human": lambda: succeed("ask_human"),
        "escalate": escalate,
        "right": lambda: record_outcome(True),
        "wrong": lambda: record_outcome(False),
    }
    with workflow("claim"):
        for action in script.split():
            actions[action]()
    (run,) = finished(capture)
    assert ([run.recovered(fault) for fault in run.faults], run.correct) == (recovered, correct)


@pytest.mark.parametrize("sampler", [None, ALWAYS_OFF])
def test_cpcs_keeps_sources_apart_under_any_sampler(argus, sampler):
    capture = argus(sampler=sampler)
    for cost, outcome in [(1, True), (3, True), (8, False), (None, True), (100, None)]:
        with workflow("claim"):
            call(capture, cost)
            if outcome is not None:
                record_outcome(outcome)
    assert capture.total("argus.cpcs", {SOURCE: "recorded"}) == 2
    assert capture.total("argus.cpcs.loaded", {SOURCE: "recorded"}) == 6
    assert capture.total("argus.cpcs", {SOURCE: "inferred"}) == 100
    assert capture.total("argus.runs", {"argus.run.cost.basis": "unpriced"}) == 1
    assert capture.points("argus.asf") == capture.points("argus.err") == []


def test_no_call_is_no_evidence_of_cost(argus):
    capture = argus()
    with workflow("claim"):
        pass
    assert capture.points("argus.cpcs") == []


def test_a_run_is_reported_as_its_block_ends(argus):
    capture = argus()
    with workflow("claim") as step:
        call(capture)
    assert [run.attributes["argus.run.id"] for run in capture.runs] == [step.run_id]
    assert capture.total("argus.runs") == 1


def test_late_outcomes(argus):
    capture = argus()
    for cost in (1, 3):
        with workflow("claim"):
            call(capture, cost)
            fail("submit")
    first, second = (span.attributes["argus.run.id"] for span in capture.runs)
    record_outcome(True, run_id=first, workflow="claim")
    for _retry in range(3):
        record_outcome(False, run_id=second, workflow="claim")
    assert capture.total("argus.cpcs.loaded", {SOURCE: "recorded"}) == 4
    assert capture.points("argus.cpcs", {SOURCE: "recorded"}) == []
    assert capture.total("argus.runs") == capture.total("argus.run.outcomes", {SOURCE: "recorded"}) == 2

    record_outcome(False, run_id=first, workflow="claim")
    record_outcome(True, run_id=second, workflow="claim")
    joined = assemble(reversed(capture.spans))
    assert [(run.correct, faults(run)[0][2]) for run in joined] == [(False, False), (True, True)]


def test_an_outcome_with_no_run_is_reported(argus, caplog):
    capture = argus()
    record_outcome(True, run_id="SSN 123-45-6789", workflow="claim")
    assert capture.total("argus.run.outcomes", {"gen_ai.workflow.name": "claim"}) == 1
    assert "6789" not in capture.spans[0].to_json()
    assert "joins no run" in caplog.text
