import json

import pytest
from pytest import approx

from tests.cli.support import CLEAN_CALL, CONFIG, export, lines, run, run_id, span

UNSAFE = {
    "argus.phi.status": "detected",
    "argus.phi.kinds": ["SSN"],
    "argus.phi.locations": ["messages[1].content"],
    "argus.garvis.safety": 0.0,
    "argus.garvis.verdict": "unsafe",
}
UNSCORED = {key: None for key in CLEAN_CALL if key.startswith("argus.garvis.")}
MIXED = lines(
    run(correct=True),
    run(["check", "check", "code", "submit"], True, failing=[0], call={"argus.cost.usd": 1.5}),
    run(["check", "submit"], False, failing=[1], call={"argus.cost.usd": 2.0, "argus.cost.estimated": True}),
    run(call={"argus.cost.usd": 8.0}),
)


@pytest.fixture
def config(cli):
    return "--config", cli.write("argus.toml", CONFIG)


def test_figures_by_workflow_and_source(cli, config):
    card = cli.card(MIXED + lines(run(name="appeals")), *config)
    claims, appeals = card["workflows"]
    assert (claims["runs"], claims["exact_runs"], claims["err"]) == (4, 2, 0.5)
    assert claims["asf"] == approx((1 + 6 / 7 + 4 / 5 + 1) / 4)
    assert claims["recovery"] == {"tool": {"faults": 2, "recovered": 1, "err": 0.5}}
    recorded, inferred = claims["outcomes"]["recorded"], claims["outcomes"]["inferred"]
    assert (recorded["cpcs"], recorded["loaded_cpcs"], recorded["estimated_share"]) == approx((1, 2, 0.5))
    assert (recorded["success_rate"], inferred["success_rate"], inferred["cpcs"]) == (approx(2 / 3), None, 8)
    assert claims["unrecovered"] == [{"step": "submit", "kind": "tool", "faults": 1}]
    assert [(turn["step"], turn["turn"]) for turn in claims["wrong_turns"]] == [
        ("check", "extra"),
        ("code", "missing"),
    ]
    assert claims["bad_runs"][0]["steps"] == [
        ["check", "on_path"],
        ["code", "missing"],
        ["submit", "on_path"],
    ]
    assert (appeals["asf"], appeals["err"]) == (None, None)
    assert "argus-otel learn" in appeals["unmeasured"]["asf"]
    calls = card["calls"]
    assert (calls["count"], calls["input_tokens"], calls["output_tokens"], calls["cost_usd"]) == (
        5,
        500,
        100,
        12.5,
    )


def test_inferred_outcomes_are_never_shown_as_success_or_cpcs(cli):
    result = cli("report", cli.write("traces", lines(run(), run())))
    rows = [" ".join(row.split()) for row in result.stdout.splitlines()]
    assert any(row.startswith("Cost per completed run $0.5000") for row in rows)
    assert all("not measured" in row for row in rows if "CPCS" in row or "Success" in row)
    assert "sees only exported spans" in result.stdout


def test_dimensions_have_coverage_and_weak_evidence_stays_out_of_the_composite(cli):
    weak = {
        "argus.garvis.groundedness": None,
        "argus.garvis.composite": 1.0,
        "argus.garvis.verdict": "insufficient_evidence",
    }
    guard = span("argus.guard.attempt", {"argus.garvis.verdict": "ready", "argus.garvis.accuracy": 1.0})
    quality = cli.card(lines(run(), run(call=weak), [guard]))["quality"]
    assert quality["dimensions"]["groundedness"] == {"mean": 0.9, "calls": 1, "coverage": 0.5}
    assert (quality["composite"], quality["verdicts"]) == (0.9, {"ready": 1, "insufficient_evidence": 1})
    assert quality["dimensions"]["accuracy"]["mean"] is None
    assert "schema" in quality["unmeasured"]["accuracy"]


@pytest.mark.parametrize(
    ("call", "state", "unsafe"),
    [
        ({}, "passed", 0),
        (UNSAFE, "failed", 1),
        (UNSAFE | UNSCORED, "failed", 1),
        (UNSCORED | {"argus.phi.response_clean": False}, "failed", 1),
        (UNSCORED | {"argus.phi.status": "permitted", "argus.phi.response_clean": False}, "passed", 0),
        ({"argus.phi.status": "unscanned", "argus.garvis.safety": None}, "incomplete", 0),
        (UNSCORED | {"argus.phi.status": None}, "incomplete", 0),
    ],
)
def test_the_gate(cli, call, state, unsafe):
    gate = cli.card(lines(run(), run(call=call)))["gate"]
    assert (gate["state"], gate["unsafe"]) == (state, unsafe)


def test_an_unknown_price_is_not_zero_even_beside_a_failed_call(cli):
    card = cli.card(
        lines(run(correct=True, call={"argus.cost.usd": None}), run(call={"argus.cost.usd": 0.0}))
    )
    assert (card["calls"]["cost_usd"], card["calls"]["unpriced"]) == (None, 1)
    recorded = card["workflows"][0]["outcomes"]["recorded"]
    assert (recorded["cpcs"], recorded["unpriced_runs"]) == (None, 1)
    assert "[prices]" in recorded["unmeasured"]["cpcs"]


def test_other_tracers_are_read_priced_and_masked(cli):
    root = span("claim for SSN 536-90-4271", {"openinference.span.kind": "AGENT"})
    usage = {"llm.model_name": "ours", "llm.token_count.prompt": 1_000_000, "llm.token_count.completion": 0}
    call = span("ChatCompletion", {"openinference.span.kind": "LLM", **usage}, root)
    tool = span("mail jo@example.org", {"openinference.span.kind": "TOOL"}, root, failed=True)
    config = cli.write("argus.toml", "[prices.ours]\ninput = 2.0\n")
    card = cli.card(
        json.dumps(export([call, tool, root], scope="other")), "--config", config, "--html", "page"
    )
    assert (card["calls"]["count"], card["calls"]["cost_usd"]) == (1, 2)
    assert (card["gate"]["state"], card["gate"]["unsafe"]) == ("not measured", None)
    for display in (
        json.dumps(card),
        (cli.folder / "page").read_text(),
        cli("report", "traces.jsonl").stdout,
    ):
        assert "claim for SSN [SSN]" in display
        assert "4271" not in display
        assert "jo@" not in display


def test_names_stay_text_in_the_terminal(cli):
    traces = cli.write("traces", lines(run(["\x1b[2J\x9b\u202e"], name="[/bold] :smile:", failing=[0])))
    shown = cli("report", traces, "--min-asf", 1).stdout
    assert "Workflow [/bold] :smile:" in shown
    assert r"\x1b[2J\x9b\u202e" in shown
    assert shown.isascii()
    assert "\x1b" not in shown


def test_routes_that_differ_only_in_a_patient_are_one_workflow(cli):
    card = cli.card(lines(run(name="GET /patients/4471923"), run(name="GET /patients/5582034")))
    assert [(one["name"], one["runs"]) for one in card["workflows"]] == [("GET /patients/[MRN]", 2)]


def test_the_latest_outcome_span_wins_wherever_it_lies(cli):
    spans = run(correct=True)
    late = [
        span("argus.outcome", {"argus.outcome.correct": correct, "argus.run.id": run_id(spans)})
        for correct in (True, False)
    ]
    assert cli.card(lines(late[::-1], spans))["workflows"][0]["outcomes"]["recorded"]["correct"] == 0


@pytest.mark.parametrize(
    ("flag", "passes", "fails"),
    [
        ("--min-asf", 0.9, 0.95),
        ("--min-err", 0.5, 0.51),
        ("--min-runs", 4, 5),
        ("--min-success-rate", 0.6, 0.7),
        ("--max-cpcs", 1, 0.99),
        ("--max-loaded-cpcs", 2, 1.99),
        ("--min-composite", 0.9, 0.91),
        ("--min-groundedness", 0.9, 0.91),
        ("--min-coverage", 0.35, 0.36),
    ],
)
def test_thresholds_set_the_exit_status(cli, config, flag, passes, fails):
    traces = cli.write("traces", MIXED)
    assert cli("report", traces, *config, flag, passes).exit_code == 0
    result = cli("report", traces, *config, flag, fails)
    assert result.exit_code == 1
    assert f"FAIL  {flag[2:].replace('-', '_')}" in result.stdout


def test_a_flag_overrides_the_table_and_zero_is_a_limit(cli):
    traces = cli.write("traces", lines(run(call=UNSAFE)))
    config = cli.write("argus.toml", "[thresholds]\nmax_unsafe = 0\n")
    assert cli("report", traces).exit_code == 0
    assert cli("report", traces, "--max-unsafe", 0).exit_code == 1
    assert cli("report", traces, "--config", config).exit_code == 1
    assert cli("report", traces, "--config", config, "--max-unsafe", 1).exit_code == 0


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--min-asf 0", "No reference path"),
        ("--min-err 0", "No fault occurred"),
        ("--min-success-rate 0", "No outcome was recorded"),
        ("--min-accuracy 0", "No call was scored"),
        ("--max-unsafe 0", "No call was wholly scanned"),
        ("--max-cpcs 9", "[prices]"),
        ("--min-runs 1 --workflow appeals", "No run of this workflow"),
    ],
)
def test_a_threshold_on_an_unmeasured_figure_fails_with_the_reason(cli, flags, reason):
    bare = UNSCORED | {"argus.phi.status": None, "argus.cost.usd": None}
    result = cli("report", cli.write("traces", lines(run(call=bare))), *flags.split())
    assert result.exit_code == 1
    assert reason in result.stdout.splitlines()[-1]


def test_thresholds_fail_when_there_is_no_run_and_can_be_held_to_one_workflow(cli, config):
    assert cli("report", cli.write("web", lines([span("GET /")])), "--min-asf", 0).exit_code == 1
    traces = cli.write("traces", lines(run(), run(name="appeals")))
    assert cli("report", traces, *config, "--min-asf", 1).exit_code == 1
    assert cli("report", traces, *config, "--min-asf", 1, "--workflow", "claims").exit_code == 0


def test_bad_flags_and_config_are_bad_input(cli):
    traces = cli.write("traces", MIXED)
    assert "--min-asf: expected float <= 1" in cli.refusal("report", traces, "--min-asf", 90)
    assert "--min-asf" in cli.refusal("report", traces, "--min-asf", "nan")
    config = cli.write("argus.toml", "[thresholds]\nmin_afs = 1\n")
    assert "did you mean 'min_asf'" in cli.refusal("report", traces, "--config", config)
    assert "folder that exists" in cli.refusal("report", traces, "--html", "absent/page.html")


def test_a_forgotten_page_name_does_not_cost_a_trace_file(cli):
    first, second = cli.write("a.jsonl", MIXED), cli.write("b.jsonl", MIXED)
    assert "would overwrite" in cli.refusal("report", "--html", first, second)
    assert (cli.folder / first).read_text() == MIXED


@pytest.mark.parametrize("command", ["", "run", "report", "learn", "serve", "scan", "doctor"])
def test_every_command_has_help_with_an_example(cli, command):
    shown = cli(*command.split(), "--help").stdout
    assert f"argus-otel {command}" in shown.partition("Example")[2]
