"""ARIA, through the real Collector, Prometheus and Alertmanager."""

import json
import re

import pytest

from tests.stack.figures import assert_prometheus_agrees, report
from tests.stack.programs import ARIA_CONFIG, ROOT, json_lines, wait_for

pytestmark = pytest.mark.stack

PANELS = {
    f"{path.stem}: {panel['title']}": panel["targets"][0]["expr"]
    for path in sorted(ROOT.glob("grafana/dashboards/*.json"))
    for panel in json.loads(path.read_text("utf-8"))["panels"]
}


def filled(query, service, window="1h"):
    query = re.sub(r"\$(workflow|agent|model)", ".*", query.replace("$service", service))
    return re.sub(r"\$__(range|interval)", window, query)


@pytest.fixture(scope="module")
def scorecard(stack):
    stack.run_app("aria", "-m", "examples.aria", OTEL_ARGUS_CONFIG=ARIA_CONFIG)
    wait_for("the metrics", lambda: stack.value("sum(argus_runs_total)") == 40)
    wait_for("the traces", lambda: stack.traces.read_text().count('"name":"argus.run"') == 40)
    return report(stack.traces)


def test_fleet_figures_agree_with_the_report(stack, scorecard):
    assert_prometheus_agrees(stack, scorecard)


def test_panels_agree_with_the_report(stack, scorecard):
    (aria,) = scorecard["workflows"]
    expected = {
        "argus-safety: Safety gate: breaches": 1,
        "argus-safety: Blocked": 0,
        "argus-safety: Requests checked": scorecard["calls"]["count"],
        "argus-quality: Composite": scorecard["quality"]["composite"],
        "argus-quality: Groundedness": scorecard["quality"]["dimensions"]["groundedness"]["mean"],
        "argus-agents-and-cost: ASF": aria["asf"],
        "argus-agents-and-cost: ERR": aria["err"],
        "argus-agents-and-cost: CPCS": aria["outcomes"]["recorded"]["cpcs"],
        "argus-agents-and-cost: Loaded CPCS": aria["outcomes"]["recorded"]["loaded_cpcs"],
        "argus-agents-and-cost: Cost per completed run": aria["outcomes"]["inferred"]["cpcs"],
    }
    assert {title: stack.value(filled(PANELS[title], "aria")) for title in expected} == pytest.approx(
        expected
    )


def test_every_panel_has_data(stack, scorecard):
    assert [title for title, query in PANELS.items() if not stack.query(filled(query, ".*"))] == []


def test_no_panel_has_data_for_a_service_that_never_ran(stack, scorecard):
    assert [title for title, query in PANELS.items() if stack.query(filled(query, "absent"))] == []


def test_only_the_process_count_has_data_while_nothing_happens(stack, scorecard):
    wait_for("an idle window", lambda: stack.value("sum(argus_runs_total offset 4s)") == 40)
    with_data = [title for title, query in PANELS.items() if stack.query(filled(query, "aria", "3s"))]
    assert with_data == ["argus-safety: Processes with the plugin"]


def test_one_identifier_pages_and_leaves_an_audit_event(stack, scorecard):
    (page,) = wait_for("a page", lambda: stack.pages_for("aria"))
    assert page["labels"] == {"alertname": "ArgusSafetyGateBreached", "job": "aria", "severity": "critical"}

    (line,) = json_lines(stack.audit)
    (event,) = line["resourceLogs"][0]["scopeLogs"][0]["logRecords"]
    assert event["traceId"] == scorecard["gate"]["examples"][0]["trace_id"]
    assert all(word in str(event) for word in ("specialists.py", "MRN", "messages[1].content", "127.0.0.1"))
    exported = stack.audit.read_text() + stack.traces.read_text()
    assert [word for word in ("Brennecke", "48210937", "****") if word in exported] == []


def test_a_restart_under_one_instance_id_is_a_new_breach(stack, scorecard):
    breaches = filled(PANELS["argus-safety: Safety gate: breaches"], "pod")
    for life in (1, 2):
        stack.run_app(
            "pod",
            *["-m", "examples.aria", "--claims=7"],
            OTEL_RESOURCE_ATTRIBUTES="service.instance.id=pod-0",
            OTEL_METRIC_EXPORT_INTERVAL="100",
            OTEL_TRACES_SAMPLER="always_off",
        )
        wait_for(f"breach {life}", lambda life=life: stack.value(breaches) == life, seconds=30)
    assert len(wait_for("a page", lambda: stack.pages_for("pod"))) == 1
    assert len(json_lines(stack.audit)) == 3


def test_a_restart_of_the_collector_counts_no_old_breach_again(stack, scorecard):
    breaches = filled(PANELS["argus-safety: Safety gate: breaches"], "steady")
    feeding = ["-m", "examples.aria", "--claims=0", "--pause=0.2"]
    stack.start_app("steady", *feeding, OTEL_METRIC_EXPORT_INTERVAL="500")
    wait_for("the breach", lambda: stack.value(breaches))

    stack.gateway.terminate()
    stack.gateway.wait()
    wait_for("a failed scrape", lambda: stack.query("up == 0"))
    stack.start_gateway()

    wait_for("the counts", lambda: stack.query('argus_phi_checks_total{job="steady"}'))
    assert stack.value(breaches) == 1
