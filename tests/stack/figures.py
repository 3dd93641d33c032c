"""ARIA's figures in one shape, from Prometheus and from `argus-otel`."""

import json
import subprocess
import sys

import pytest

from tests.stack.programs import ARIA_CONFIG, ROOT, SCRIPTS, wait_for

_RULES = {
    "runs": "workflow:argus_runs:increase1h",
    "asf": "workflow:argus_asf:mean1h",
    "err": "workflow:argus_err:ratio1h",
    "recorded cpcs": 'workflow:argus_cpcs_usd:mean1h{argus_outcome_source="recorded"}',
    "inferred cpcs": 'workflow:argus_cpcs_usd:mean1h{argus_outcome_source="inferred"}',
    "recorded loaded_cpcs": 'workflow:argus_loaded_cpcs_usd:mean1h{argus_outcome_source="recorded"}',
    "inferred loaded_cpcs": 'workflow:argus_loaded_cpcs_usd:mean1h{argus_outcome_source="inferred"}',
}


def argus_otel(command, *arguments):
    options = [command, "--config", ARIA_CONFIG, *arguments]
    done = subprocess.run([SCRIPTS / "argus-otel", *options], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def report(traces):
    return json.loads(argus_otel("report", "--json", traces))


def report_of_aria(folder, *options):
    traces = folder / "aria.jsonl"
    command = [sys.executable, "-m", "examples.aria", *options]
    argus_otel("run", "--traces", traces, "--html", folder / "aria.html", "--", *command)
    return report(traces)


def reported_figures(scorecard):
    (aria,) = scorecard["workflows"]
    for source, outcomes in aria["outcomes"].items():
        aria |= {f"{source} {name}": value for name, value in outcomes.items()}
    return {name: aria[name] for name in _RULES}


def recorded_figures(stack):
    aria = 'argus_runs_total{gen_ai_workflow_name="aria"}'
    return {
        name: stack.value(f"{rule} and on (gen_ai_workflow_name) {aria}") for name, rule in _RULES.items()
    }


def assert_prometheus_agrees(stack, scorecard):
    expected = pytest.approx(reported_figures(scorecard), rel=1e-9)
    try:
        wait_for("the figures", lambda: recorded_figures(stack) == expected, seconds=60)
    except TimeoutError:
        assert recorded_figures(stack) == expected
