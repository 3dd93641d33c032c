"""The shipped files, checked without starting a server."""

import json
import re
import subprocess
import tomllib

import jsonschema_rs
import pytest
import yaml

from grafana.source.files import generated_files
from tests.stack.programs import DEBIAN, INSTALLED, ROOT

DASHBOARDS = sorted(ROOT.glob("grafana/dashboards/*.json"))
RULE_TESTS = sorted(ROOT.glob("tests/stack/rules/*.yaml"))
ALERTS = [
    rule
    for path in ROOT.glob("grafana/rules/*.yaml")
    for group in yaml.safe_load(path.read_text())["groups"]
    for rule in group["rules"]
    if "alert" in rule
]


def output_of(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def schema_errors(file, definition, document):
    schema = json.loads((INSTALLED / f"grafana/{file}.json").read_text())
    validator = jsonschema_rs.validator_for(schema | {"$ref": f"#/definitions/{definition}"})
    return [f"{error.instance_path}: {error.message[:300]}" for error in validator.iter_errors(document)]


def test_generated_files_are_current():
    stale = [path.name for path, text in generated_files().items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m grafana.source"


def test_the_demo_image_installs_what_the_demo_needs():
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["demo"]
    assert f"--no-cache-dir . {' '.join(needs)}\n" in (ROOT / "deploy/aria.Dockerfile").read_text()


def test_each_alert_has_a_runbook_entry():
    entries = re.findall(r"^## (Argus\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE)
    assert sorted(entries) == sorted(rule["alert"] for rule in ALERTS)
    for rule in ALERTS:
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{rule['alert'].lower()}"


def test_each_alert_is_tested_firing_and_quiet():
    tested = {
        (check["alertname"], "exp_alerts" in check)
        for path in RULE_TESTS
        for test in yaml.safe_load(path.read_text())["tests"]
        for check in test.get("alert_rule_test", [])
    }
    assert tested == {(rule["alert"], firing) for rule in ALERTS for firing in (True, False)}


@pytest.mark.parametrize("path", DASHBOARDS, ids=lambda path: path.stem)
def test_users_names_reach_queries_and_links_only_escaped(path):
    board = json.loads(path.read_text("utf-8"))
    escaped = {variable["name"] for variable in board["templating"]["list"] if variable.get("multi")}
    assert escaped == {"service", "workflow", "agent", "model"}
    for panel in board["panels"]:
        (target,) = panel["targets"]
        assert "$" not in re.sub(rf'=~"\$({"|".join(escaped)})"|\$__range|\$__interval', "", target["expr"])
        for link in panel["fieldConfig"]["defaults"].get("links", []):
            assert not re.search(r"\$\{__field[^}:]*\}", link["url"])


@pytest.mark.stack
@pytest.mark.parametrize("path", RULE_TESTS, ids=lambda path: path.stem)
def test_rules(path):
    assert "SUCCESS" in output_of(DEBIAN / "promtool", "test", "rules", path)


@pytest.mark.stack
@pytest.mark.parametrize("path", DASHBOARDS, ids=lambda path: path.stem)
def test_dashboards_fit_grafanas_schema(path):
    board = json.loads(path.read_text("utf-8"))
    assert schema_errors("dashboard", "Dashboard", board | {"panels": []}) == []
    for panel in board["panels"]:
        assert panel["description"]
        assert schema_errors("dashboard", "Panel", panel) == []
        assert schema_errors(panel["type"], "Options", panel["options"]) == []
        if custom := panel["fieldConfig"]["defaults"].get("custom"):
            assert schema_errors(panel["type"], "FieldConfig", custom) == []


@pytest.mark.stack
def test_compose_pins_its_images_and_publishes_on_loopback_only():
    config = json.loads(output_of(INSTALLED / "compose/bin/docker-compose", "config", "--format", "json"))
    for service in config["services"].values():
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+$", service["image"])
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
        for volume in service.get("volumes", []):
            assert volume["type"] == "volume" or (ROOT / volume["source"]).exists()
