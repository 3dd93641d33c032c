import gzip
import json
import os
import re
import subprocess
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import grpc
import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

from argus_otel.cli.errors import BadInput
from argus_otel.cli.otlp.grpc_receiver import grpc_receiver
from argus_otel.cli.otlp.http_receiver import JSON, PROTOBUF, http_receiver
from argus_otel.cli.otlp.protobuf import spans_from_protobuf
from argus_otel.cli.outlets import Outlets
from argus_otel.cli.serve import Worker
from argus_otel.config import Config
from argus_otel.runs.config import RunsConfig
from tests.cli.support import ARGUS, CONFIG, export, protobuf, run, run_id, span
from tests.stack.programs import wait_for

HOST = "127.0.0.1"
LIMIT = 10_000


def post(port, body, content_type=PROTOBUF, path="/v1/traces", encoding="identity"):
    with closing(HTTPConnection(HOST, port, timeout=30)) as connection:
        connection.request("POST", path, body, {"Content-Type": content_type, "Content-Encoding": encoding})
        return connection.getresponse()


def call(port, body, compression=None):
    with grpc.insecure_channel(f"{HOST}:{port}", compression=compression) as channel:
        try:
            channel.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")(
                body, timeout=30
            )
        except grpc.RpcError as error:
            return error.code().name
    return "OK"


def exported_runs(provider):
    bodies = [request.body for request in provider.requests if request.path == "/v1/traces"]
    return {
        values["argus.run.id"]: (record.service, values)
        for body in bodies
        for record, values in spans_from_protobuf(body)
    }


def exported_sums(provider):
    sums = {}
    for request in [request for request in provider.requests if request.path == "/v1/metrics"]:
        for group in ExportMetricsServiceRequest.FromString(request.body).resource_metrics:
            service = next(a.value.string_value for a in group.resource.attributes if a.key == "service.name")
            for metric in group.scope_metrics[0].metrics:
                sums[service, metric.name] = sum(p.as_double or p.as_int for p in metric.sum.data_points)
    return sums


@contextmanager
def serving(cli, provider, settle_seconds, **variables):
    """Yields the process and its gRPC and HTTP ports, and then sends it SIGTERM."""
    exporting = {"OTEL_EXPORTER_OTLP_ENDPOINT": provider.url, "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}
    config = cli.write("argus.toml", f"{CONFIG}[runs]\nsettle_seconds = {settle_seconds}\n")
    command = [ARGUS, "serve", "--grpc-port", "0", "--http-port", "0", "--config", config]
    environment = os.environ | exporting | variables
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as worker:
        try:
            yield worker, *map(int, re.findall(r"127\.0\.0\.1:(\d+)", worker.stderr.readline()))
        finally:
            worker.terminate()


def test_runs_across_services_are_evaluated_once_and_flushed_on_sigterm(cli, provider):
    split, last = run(correct=True), run(["check", "mail jo@example.org"])
    with serving(cli, provider, settle_seconds=1, OTEL_BSP_SCHEDULE_DELAY="20") as (
        worker,
        grpc_port,
        http_port,
    ):
        assert call(grpc_port, protobuf(split[:2], "coder"), grpc.Compression.Gzip) == "OK"
        body = gzip.compress(json.dumps(export(split[2:])).encode())
        assert post(http_port, body, JSON, encoding="gzip").status == 200
        assert list(wait_for("the run", lambda: exported_runs(provider))) == [run_id(split)]
        late = span("argus.outcome", {"argus.outcome.correct": False, "gen_ai.workflow.name": "claims"})
        assert post(http_port, protobuf([*split, late])).status == 200
        assert post(http_port, iter([protobuf(last, "portal")])).status == 200  # sent in chunks
    assert worker.returncode == 0

    runs, sums = exported_runs(provider), exported_sums(provider)
    service, values = runs[run_id(split)]
    assert (service, values["argus.run.asf"], values["argus.run.cost.usd"]) == ("billing", 1, 0.5)
    service, values = runs[run_id(last)]
    assert (service, values["argus.run.path"]) == ("portal", ["check", "mail [EMAIL]"])
    assert (sums["billing", "argus.runs"], sums["portal", "argus.runs"]) == (1, 1)
    assert sums["billing", "argus.run.outcomes"] == 2
    assert sums["argus-otel", "argus.serve.spans"] == 2 * len(split) + len(last) + 1
    assert sums["argus-otel", "argus.serve.running"] == sums["argus-otel", "argus.serve.held"] == 0


def test_the_last_export_of_a_killed_worker_shows_what_it_lost(cli, provider):
    with serving(cli, provider, settle_seconds=600, OTEL_METRIC_EXPORT_INTERVAL="50") as (worker, _, port):
        assert post(port, protobuf(run() + run())).status == 200
        wait_for("an export", lambda: exported_sums(provider).get(("argus-otel", "argus.serve.held")) == 2)
        worker.kill()
    assert exported_sums(provider)["argus-otel", "argus.serve.running"] == 1


@pytest.fixture
def worker(monkeypatch):
    """One that works only when the test says so, behind both receivers."""
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "none")
    monkeypatch.setenv("OTEL_METRICS_EXPORTER", "none")
    outlets, finished = Outlets(), []
    outlets.run = finished.append
    worker = Worker(Config(runs=RunsConfig(settle_seconds=60)), outlets, max_queued_spans=5)
    with (
        grpc_receiver(HOST, 0, worker.accept, LIMIT) as grpc_port,
        http_receiver(HOST, 0, worker.accept, LIMIT) as port,
    ):
        worker.grpc_port, worker.http_port, worker.finished = grpc_port, port, finished
        yield worker


def test_a_full_worker_asks_for_a_retry_and_loses_nothing_that_it_took(worker):
    first, second = protobuf(run()), protobuf(run())
    assert call(worker.grpc_port, first) == "OK"
    assert call(worker.grpc_port, second) == "UNAVAILABLE"
    refused = post(worker.http_port, second)
    assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
    worker.work()
    assert post(worker.http_port, second).status == 200
    worker.finish()
    assert len(worker.finished) == 2
    assert post(worker.http_port, protobuf(run())).status == 503


def test_a_run_stays_open_for_spans_that_were_refused(worker, monkeypatch):
    spans = run(list("abcde"))
    assert post(worker.http_port, protobuf(spans[1:])).status == 200
    assert post(worker.http_port, protobuf(spans[:1])).status == 503
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 120)
    worker.work()
    assert post(worker.http_port, protobuf(spans[:1])).status == 200
    worker.finish()
    assert [one.cost for one in worker.finished] == [0.5]


def test_the_size_limit_holds_after_decompression(worker):
    big = protobuf([span("a" * 50 * LIMIT)])
    assert len(gzip.compress(big)) < LIMIT
    assert post(worker.http_port, big).status == 413
    assert post(worker.http_port, gzip.compress(big), encoding="gzip").status == 413
    assert call(worker.grpc_port, big) == "RESOURCE_EXHAUSTED"
    assert call(worker.grpc_port, big, grpc.Compression.Gzip) == "RESOURCE_EXHAUSTED"


def test_bad_requests_are_refused_for_good(worker):
    good, port = protobuf(run()), worker.http_port
    assert call(worker.grpc_port, b"\xff\xff") == "INVALID_ARGUMENT"
    assert post(port, b"\xff\xff").status == 400
    assert post(port, b'{"spans": []}', JSON).status == 400
    assert post(port, gzip.compress(good)[:-9], encoding="gzip").status == 400
    assert post(port, good, encoding="br").status == 415
    assert post(port, good, "text/plain").status == 415
    assert post(port, good, path="/v1/metrics").status == 404
    assert post(port, good).status == 200


def test_a_port_in_use_and_an_unknown_exporter_are_named(worker, monkeypatch):
    for receiver, port in ((grpc_receiver, worker.grpc_port), (http_receiver, worker.http_port)):
        with pytest.raises(BadInput, match=f"port {port}"), receiver(HOST, port, worker.accept, LIMIT):
            pass
    monkeypatch.setenv("OTEL_METRICS_EXPORTER", "otpl")
    with pytest.raises(BadInput, match="OTEL_METRICS_EXPORTER: no exporter 'otpl'"):
        Outlets()
