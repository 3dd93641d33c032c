"""The examples, run as the docs say."""

import sys

import pytest

from tests.stack.figures import argus_otel, report, report_of_aria, reported_figures
from tests.support.provider import chat_reply


@pytest.fixture(scope="module")
def aria(tmp_path_factory):
    return report_of_aria(tmp_path_factory.mktemp("aria"))


def test_aria_gives_every_figure(aria):
    dimensions = aria["quality"]["dimensions"]
    assert len(dimensions) == 6
    assert all(0 < dimension["mean"] < 1 for dimension in dimensions.values())
    figures = reported_figures(aria)
    assert figures.pop("runs") == 40
    assert all(0 < value < 1 for value in figures.values())
    assert set(aria["workflows"][0]["recovery"]) == {"model", "tool", "guard"}
    assert len(aria["calls"]["by_agent"]) == 11


def test_aria_fails_the_gate_on_its_one_leak(aria):
    assert aria["gate"]["statuses"] == {"clean": aria["calls"]["count"] - 1, "detected": 1}


def test_aria_in_three_processes_reports_the_same(aria, tmp_path):
    assert reported_figures(report_of_aria(tmp_path, "--split")) == pytest.approx(reported_figures(aria))


def test_the_untouched_tool_loop_gives_a_run_for_each_question(provider, monkeypatch, tmp_path):
    for procedure in ("knee", "27447"):
        provider.reply(chat_reply(None, [("look_up_policy", {"procedure": procedure})]))
    provider.reply(chat_reply("It needs prior authorization."))
    provider.reply(chat_reply("I do not know."))
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    traces = tmp_path / "traces.jsonl"
    command = [sys.executable, "examples/tool_loop.py"]

    output = argus_otel("run", "--traces", traces, "--html", tmp_path / "page.html", "--", *command)

    assert "It needs prior authorization." in output
    (loop,) = report(traces)["workflows"]
    assert (loop["runs"], loop["faults"], loop["recovered"]) == (2, 1, 1)
