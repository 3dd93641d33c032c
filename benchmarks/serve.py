"""Spans that one `argus-otel serve` evaluates for each second of its CPU time.

python -m benchmarks.serve [--runs 10000]

The time is that of the whole worker process, all threads together, from start-up to the last export.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from base64 import b64encode
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import requests
from google.protobuf.json_format import Parse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.report import ARGUS
from benchmarks.report_traces import PLANTED, batches


class Sink(BaseHTTPRequestHandler):
    """Stands in for the Collector, and counts the `argus.run` spans that reach it."""

    runs = 0

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/traces":
            Sink.runs += count_spans(body)
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def count_spans(body: bytes) -> int:
    groups = ExportTraceServiceRequest.FromString(body).resource_spans
    return sum(len(scope.spans) for group in groups for scope in group.scope_spans)


def as_protobuf(batch: str) -> bytes:
    batch = re.sub(r'(?<=Id":")\w+', lambda id: b64encode(bytes.fromhex(id[0])).decode(), batch)
    return Parse(batch, ExportTraceServiceRequest()).SerializeToString()


def over_grpc(address: str, _http_address: str) -> Callable[[bytes], bool]:
    channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)], grpc.Compression.Gzip)
    export = channel.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")
    return lambda body: export.future(body).code() is not grpc.StatusCode.UNAVAILABLE


def over_http(content_type: str) -> Callable[[str, str], Callable[[bytes], bool]]:
    def connect(_grpc_address: str, address: str) -> Callable[[bytes], bool]:
        session, url = requests.Session(), f"http://{address}/v1/traces"
        session.trust_env = False
        session.headers.update({"Content-Type": content_type, "Content-Encoding": "gzip"})
        return lambda body: session.post(url, gzip.compress(body, 1)).status_code != 503

    return connect


def trial(name: str, connect: Callable, bodies: list[bytes], spans: int, config: Path, sink: str) -> None:
    Sink.runs = 0
    exporting = {"OTEL_EXPORTER_OTLP_ENDPOINT": sink, "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf"}
    command = [ARGUS, "serve", "--grpc-port", "0", "--http-port", "0", "--config", config]
    worker = subprocess.Popen(command, env=os.environ | exporting, stderr=subprocess.PIPE, text=True)
    try:
        send = connect(*re.findall(r"127\.0\.0\.1:\d+", worker.stderr.readline()))
        for body in bodies:
            while not send(body):
                time.sleep(0.1)
    finally:
        worker.terminate()
    _, _, usage = os.wait4(worker.pid, 0)
    speed = spans / (usage.ru_utime + usage.ru_stime)
    print(f"{name:22} {speed:7,.0f} spans a CPU second, {Sink.runs:,} runs exported", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    runs = parser.parse_args().runs
    in_protobuf = [as_protobuf(batch) for batch in batches(runs)]
    spans = sum(map(count_spans, in_protobuf))
    print(f"{runs:,} runs, {spans:,} spans, {sum(map(len, in_protobuf)) // spans} bytes a span in protobuf")
    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Sink) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = Path(folder, "argus.toml")
        tables = [
            f"[workflows.aria.kinds.{kind}]\nreferences = {json.dumps(to)}\n" for kind, to in PLANTED.items()
        ]
        config.write_text("".join(tables))
        for name, connect, bodies in (
            ("gRPC, gzip", over_grpc, in_protobuf),
            ("HTTP protobuf, gzip", over_http("application/x-protobuf"), in_protobuf),
            ("HTTP JSON, gzip", over_http("application/json"), (batch.encode() for batch in batches(runs))),
        ):
            trial(name, connect, bodies, spans, config, f"http://127.0.0.1:{server.server_port}")


if __name__ == "__main__":
    main()
