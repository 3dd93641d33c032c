import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.cli.support import ARGUS

APP = """
import sys, openai
openai.OpenAI(base_url=sys.argv[1], api_key="unused").chat.completions.create(
    model="gpt-4o", messages=[{"role": "user", "content": "Patient SSN 536-90-4271"}]
)
print("arguments:", sys.argv[2:])
sys.exit(7)
"""
WAITS_FOR_A_SIGNAL = """
import signal, sys, time
from argus_otel import workflow
received = []
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, lambda *_: received.append(1))
with workflow("claims"):
    print("ready", flush=True)
    while not received:
        time.sleep(0.01)
    time.sleep(0.2)
sys.exit(40 + len(received))
"""


def test_an_untouched_app_gives_a_scorecard_a_page_and_traces(cli, provider):
    elsewhere = provider.url + "/elsewhere"
    environment = os.environ | {
        "PATH": os.defpath,
        "OTEL_TRACES_SAMPLER": "always_off",
        "OTEL_TRACES_EXPORTER": "none",
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": elsewhere,
        "OTEL_EXPORTER_OTLP_METRICS_PROTOCOL": "grpc",
        "http_proxy": provider.url,
    }
    command = [ARGUS, "run", "--", "python", cli.write("app.py", APP), provider.url, "--html", "a b"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)

    assert done.returncode == 7, done.stderr
    assert [request.path for request in provider.requests] == ["/chat/completions"]
    assert "arguments: ['--html', 'a b']" in done.stdout
    assert "Safety gate: FAILED" in done.stdout
    page, traces = ((cli.folder / name).read_text() for name in ("argus-report.html", "argus-traces.jsonl"))
    assert "Safety gate: failed" in page
    assert "536-90" not in page + traces + done.stdout
    card = json.loads(cli("report", "argus-traces.jsonl", "--json").stdout)
    assert (card["runs"], card["calls"]["input_tokens"], card["gate"]["kinds"]) == (1, 10, {"SSN": 1})


def test_a_signal_is_passed_on_and_the_scorecard_still_comes(cli):
    command = [ARGUS, "run", sys.executable, "-c", WAITS_FOR_A_SIGNAL]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert process.stdout.readline() == "ready\n"
        process.terminate()
        assert "Workflow claims" in process.stdout.read()
    assert process.returncode == 41


def test_ctrl_c_reaches_the_app_once(cli):
    keyboard, terminal = pty.openpty()
    log_in = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    command = [sys.executable, "-c", log_in, ARGUS, "run", sys.executable, "-c", WAITS_FOR_A_SIGNAL]
    with subprocess.Popen(command, stdin=terminal) as process, open(keyboard, "r+b", buffering=0) as screen:
        os.close(terminal)
        assert b"ready" in screen.readline()
        screen.write(b"\x03")
        shown = b""
        with suppress(OSError):  # which is how Linux ends a terminal's output
            while more := screen.read(4096):
                shown += more
        assert process.wait() == 41
    assert b"Reading spans" in shown
    assert b"Workflow claims" in shown


def test_death_by_a_signal_is_reported_as_a_shell_would(cli):
    done = subprocess.run([ARGUS, "run", "--", "sh", "-c", "kill -TERM $$"], capture_output=True, text=True)
    assert done.returncode == 128 + signal.SIGTERM
    assert "exported no span" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-- app.py", "try: argus-otel run -- python app.py"),
        ("--config absent.toml -- python", "absent.toml"),
        ("--traces absent/traces.jsonl -- python", "a folder that exists"),
        ("--traces app.py -- python", "would overwrite app.py"),
    ],
)
def test_mistakes_are_refused_before_the_app_starts(cli, arguments, message):
    earlier = cli.write("argus-traces.jsonl", "{}")
    cli.write("app.py", APP)
    assert message in cli.refusal("run", *arguments.split())
    assert (cli.folder / earlier).read_text() == "{}"
