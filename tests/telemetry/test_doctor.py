import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from argus_otel import ArgusInstrumentor
from argus_otel.cli import doctor as module
from argus_otel.cli.app import app
from argus_otel.clients.patching import ClientStatus
from argus_otel.telemetry import sdk_internals


@pytest.fixture(autouse=True)
def _clients(monkeypatch):
    """Importing every installed SDK is slow."""
    found = [ClientStatus("openai", "3.0.0", True, True), ClientStatus("anthropic", "9.0.0", True, False)]
    monkeypatch.setattr(module, "client_status", lambda: found)


def doctor(*arguments, **variables):
    result = CliRunner().invoke(app, ["doctor", *arguments], env=variables, catch_exceptions=False)
    assert not ArgusInstrumentor().is_instrumented_by_opentelemetry
    return result.exit_code, result.output


@pytest.mark.parametrize("variable", ["OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_OTLP_PROTOCOL"])
def test_an_exporter_setting_that_stops_opentelemetry(variable):
    status, output = doctor(**{variable: "unheard-of"})
    assert status != 0 and "OpenTelemetry cannot start" in output and "unheard-of" in output


def test_a_healthy_setup():
    status, output = doctor("--model", "gpt-4o")
    assert status == 0 and "FAIL" not in output
    assert "ok    openai 3.0.0 is patched" in output and "gpt-4o: $2.5 per million" in output
    assert "ok    spans and log records are scrubbed" in output


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"OTEL_SDK_DISABLED": "true"}, "warn  no SDK tracer provider"),
        ({"OTEL_PYTHON_DISABLED_INSTRUMENTATIONS": "redis, argus"}, "warn  the instrumentor is disabled"),
        ({"OTEL_METRICS_EXPORTER": "none"}, "warn  metrics are not exported"),
        ({"OTEL_ARGUS_PHI_MODE": "tokenize"}, "warn  tokenize has no key"),
        ({"OTEL_ARGUS_PHI_KEY": "k"}, "warn  the key is shorter than 16 bytes"),
        ({"OTEL_ARGUS_PHI_KEY": "9f" * 16}, "ok    a key is set"),
        ({}, "warn  anthropic 9.0.0 is an unsupported version"),
        ({}, "warn  our-deployment has no price"),
    ],
)
def test_reasons_for_seeing_nothing_do_not_fail(variables, said):
    status, output = doctor("--model", "our-deployment", **variables)
    assert status == 0 and said in output


def test_a_second_instrumentor_is_named(tmp_path, monkeypatch):
    (info := tmp_path / "other_tracer-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: other-tracer\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[opentelemetry_instrumentor]\nother = other.openai:Instrumentor\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert "a second instrumentor, other-tracer" in doctor()[1]
    assert "other-tracer" not in doctor(OTEL_PYTHON_DISABLED_INSTRUMENTATIONS="other")[1]


def test_a_bad_config_fails(tmp_path):
    (config := tmp_path / "argus.toml").write_text("[phi]\nalow = []")
    status, output = doctor(OTEL_ARGUS_CONFIG=str(config), OTEL_ARGUS_PHI_MODE="block")
    assert status == 1 and "did you mean 'allow'" in output and "every model call is refused" in output
    assert doctor("--config", str(config))[0] == 1


def test_a_bad_setting_shows_no_mode_as_ok():
    status, output = doctor(OTEL_ARGUS_PHI_MODE="tokenise")
    assert status == 1 and "did you mean 'tokenize'" in output and "PHI mode block" not in output
    assert "note  PHI mode detect" in doctor(OTEL_ARGUS_SCRUB="of")[1]


def test_a_failed_self_test_fails(monkeypatch):
    monkeypatch.setattr(sdk_internals, "before_export", lambda *_: None)
    status, output = doctor()
    assert status == 1 and "FAIL  spans and log records are scrubbed" in output


def test_no_secret_is_shown():
    endpoint = "https://me:hunter2@otel.example.org/v1?key=hunter2"
    _, output = doctor(OTEL_ARGUS_PHI_KEY="hunter2", OTEL_EXPORTER_OTLP_ENDPOINT=endpoint)
    assert "hunter2" not in output and "https://otel.example.org/v1" in output


def test_the_real_clients_are_found_with_no_network_use():
    code = """
import os, sys

def refuse(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        os._exit(9)

sys.addaudithook(refuse)
from argus_otel.cli.app import app
app(["doctor"])
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LITELLM_")}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "is patched" in done.stdout and "unsupported" not in done.stdout
