"""Whole processes, with a model provider and an OTLP collector on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.metrics.v1.metrics_pb2 import AGGREGATION_TEMPORALITY_DELTA

from tests.support.provider import Provider, Reply

LAUNCHER = Path(sys.executable).with_name("opentelemetry-instrument")
ASK = """
import openai

def ask(_=None):
    with openai.OpenAI(api_key="none") as client:
        client.chat.completions.create(model="gpt-4o", messages=[{"role": "user", "content": "Hello"}])
"""


class Collector(Provider):
    def answer(self, received):
        self.requests.append(received)
        return Reply(b"", content_type="application/x-protobuf")

    def _decoded(self, path, kind):
        return [kind.FromString(request.body) for request in self.requests if request.path == path]

    def span_names(self):
        requests = self._decoded("/v1/traces", ExportTraceServiceRequest)
        scopes = [scope for request in requests for r in request.resource_spans for scope in r.scope_spans]
        return sorted(span.name for scope in scopes for span in scope.spans)

    def series(self, name):
        """The last value of each series, as a backend would keep it."""
        values = {}
        for request in self._decoded("/v1/metrics", ExportMetricsServiceRequest):
            for process in request.resource_metrics:
                for metric in (m for scope in process.scope_metrics for m in scope.metrics if m.name == name):
                    data = getattr(metric, metric.WhichOneof("data"))
                    delta = getattr(data, "aggregation_temporality", 0) == AGGREGATION_TEMPORALITY_DELTA
                    for point in data.data_points:
                        key = (str(process.resource), str(point.attributes))
                        value = point.count if hasattr(point, "count") else point.as_int or point.as_double
                        values[key] = value + (values.get(key, 0) if delta else 0)
        return sorted(values.values())


@pytest.fixture
def collector():
    with Collector() as server:
        yield server


@pytest.fixture
def environment(provider, collector):
    return os.environ | {
        "OPENAI_BASE_URL": provider.url,
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
    }


@pytest.fixture
def run(environment, tmp_path):
    def run(code, launcher=(LAUNCHER,), **variables):
        (tmp_path / "app.py").write_text(code)
        command = [*launcher, sys.executable, "app.py"]
        done = subprocess.run(
            command, env=environment | variables, cwd=tmp_path, capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return done

    return run


def test_start_up_imports_nothing_heavy(run, collector):
    modules = run("import sys; print(*sys.modules)").stdout.split()
    heavy = {"openai", "anthropic", "numpy", "re2", "genai_prices", "rich", "argus_otel.phi.detector"}
    assert "argus_otel.instrumentor" in modules and not heavy & set(modules)
    assert collector.series("argus.info") == [1]


BOTO_CLIENT = "import boto3; boto3.Session('id', 'secret', region_name='us-east-1').client({!r})"


@pytest.mark.parametrize(
    ("code", "loaded"),
    [
        ("import openai", True),
        (BOTO_CLIENT.format("bedrock-runtime"), True),
        (BOTO_CLIENT.format("s3"), False),
    ],
)
def test_heavy_parts_load_before_the_first_call_in_an_app_that_uses_models(run, code, loaded):
    modules = run(f"{code}; import sys; print(*sys.modules)").stdout.split()
    heavy = ("argus_otel.phi.rules", "argus_otel.garvis.scorer", "genai_prices.data")
    assert {name in modules for name in heavy} == {loaded}


def test_instrumenting_before_there_are_any_providers(run, collector):
    code = """
from opentelemetry import trace
from opentelemetry.trace import set_tracer_provider
from argus_otel import ArgusInstrumentor

ArgusInstrumentor().instrument()
ask()  # no SDK yet
tracer = trace.get_tracer("app")

from opentelemetry.distro import OpenTelemetryConfigurator, OpenTelemetryDistro
OpenTelemetryDistro().configure()
OpenTelemetryConfigurator().configure()
tracer.start_span("SSN 536-90-4271").end()
ask()
ArgusInstrumentor().uninstrument()
ArgusInstrumentor().instrument()
ask()
"""
    assert run(ASK + code, launcher=()).stderr == ""
    assert collector.span_names() == ["SSN [SSN]", "argus.run", "argus.run", "chat gpt-4o", "chat gpt-4o"]
    assert collector.series("argus.calls")[-1] >= 2 and sum(collector.series("argus.calls")) == 3
    assert collector.series("argus.runs") == [2]
    assert collector.series("argus.info") == [1]


@pytest.mark.parametrize("temporality", ["cumulative", "delta"])
def test_children_report_their_own_calls_once(run, collector, temporality):
    code = """
import multiprocessing, os, sys
from opentelemetry import metrics

ask()
metrics.get_meter_provider().force_flush()
ask()
if os.fork() == 0:
    ask()
    sys.exit()
os.wait()
forking = multiprocessing.get_context("fork")
child = forking.Process(target=ask)
child.start()
child.join()
with forking.Pool(2) as pool:
    pool.map(ask, range(4))
"""
    variables = {
        "OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE": temporality,
        "OTEL_ARGUS_SCORING": "bad",
    }
    run(ASK + code, **variables)
    assert collector.span_names() == ["argus.run"] * 8 + ["chat gpt-4o"] * 8
    for name in ("argus.calls", "argus.runs", "gen_ai.client.operation.duration"):
        assert sum(collector.series(name)) == 8 and len(collector.series(name)) >= 4
    assert collector.series("argus.errors") == [1]


def test_a_spawned_pool_reports_and_a_busy_one_is_still_killed(run, collector):
    code = """
import multiprocessing, time

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(ask, range(2))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        pool.apply_async(time.sleep, [1000])
"""
    run(ASK + code)
    assert collector.series("argus.calls") == collector.series("argus.runs") == [2]


def test_a_child_forked_during_an_export_still_exports(run, collector):
    code = """
import os, sys, threading
from opentelemetry import metrics

collecting, forked, parent = threading.Event(), threading.Event(), os.getpid()

def slow(_options):
    if os.getpid() == parent:
        collecting.set()
        forked.wait()
    return []

metrics.get_meter("app").create_observable_gauge("slow", [slow])
threading.Thread(target=metrics.get_meter_provider().force_flush).start()
collecting.wait()
if os.fork() == 0:
    ask()
    sys.exit()
forked.set()
os.wait()
"""
    run(ASK + code)
    assert collector.series("argus.calls") == [1]


def test_gunicorn_with_preload(environment, collector, tmp_path):
    (tmp_path / "app.py").write_text(
        ASK + "\nask()\n\ndef app(_, respond):\n    ask()\n    respond('200 OK', [])\n    return [b'done']\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = ["--preload", "--workers=2", "--max-requests=2", f"--bind=fd://{listener.fileno()}"]
        command = [LAUNCHER, sys.executable, "-m", "gunicorn", *options, "app:app"]
        environment |= {"HOME": str(tmp_path)}  # where it puts its control socket
        with subprocess.Popen(command, env=environment, cwd=tmp_path, pass_fds=[listener.fileno()]) as server:
            try:
                for _ in range(5):
                    with urlopen(f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60) as reply:
                        assert reply.read() == b"done"
            finally:
                server.terminate()
    assert collector.span_names() == ["argus.run"] * 6 + ["chat gpt-4o"] * 6
    for name in ("argus.calls", "gen_ai.client.operation.duration"):
        assert sum(collector.series(name)) == 6 and len(collector.series(name)) >= 4


def test_uvicorn_exports_before_its_signal_kills_it(run, collector):
    code = """
import os, signal, socket, uvicorn

async def app(scope, receive, send):
    await receive()
    ask()
    os.kill(os.getpid(), signal.SIGTERM)
    await send({"type": "lifespan.startup.complete"})

if os.fork() == 0:
    uvicorn.Server(uvicorn.Config(app, lifespan="on")).run([socket.create_server(("127.0.0.1", 0))])
assert os.WTERMSIG(os.wait()[1]) == signal.SIGTERM
"""
    run(ASK + code)
    assert collector.span_names() == ["argus.run", "chat gpt-4o"]
    assert collector.series("argus.calls") == [1]


def test_a_breach_is_exported_at_once(environment, collector):
    code = ASK.replace("Hello", "SSN: 536-90-4399") + "ask()\ninput()"
    with subprocess.Popen(
        [LAUNCHER, sys.executable, "-c", code], env=environment, stdin=subprocess.PIPE
    ) as app:
        for _ in range(400):  # well short of the SDK's own interval
            if collector.series("argus.phi.checks"):
                break
            time.sleep(0.1)
        app.kill()
    assert 1 in collector.series("argus.phi.checks")


@pytest.mark.parametrize(
    ("before", "variables"),
    [
        ("", {"OTEL_ARGUS_PHI_MODE": "block", "OTEL_TRACES_EXPORTER": "unheard-of"}),
        ("import argus_otel; argus_otel.ArgusInstrumentor().instrument(phi_mode='block')", {}),
    ],
    ids=["opentelemetry fails to start", "set again from code"],
)
def test_block_holds(environment, provider, before, variables):
    code = f"{before}\n{ASK.replace('Hello', 'SSN: 536-90-4399')}\nask()"
    command = [LAUNCHER, sys.executable, "-c", code]
    done = subprocess.run(command, env=environment | variables, capture_output=True, text=True, timeout=60)
    assert "PHIBlockedError" in done.stderr
    assert not provider.requests
