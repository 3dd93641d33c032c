"""Starts the real programs from .stack/ on loopback, with the shipped configs and free ports."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlencode
from urllib.request import urlopen

ROOT = Path(__file__).parents[2]
INSTALLED = ROOT / ".stack"
COLLECTOR = INSTALLED / "collector/otelcol"
DEBIAN = INSTALLED / "debian/usr/bin"
SCRIPTS = Path(sys.executable).parent
ARIA_CONFIG = str(ROOT / "examples/aria/argus.toml")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


def wait_for(what, check, seconds=120):
    """The first true result of `check`. A program that is not listening yet counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := check():
                return result
        time.sleep(0.25)
    raise TimeoutError(f"waited {seconds} s for {what}")


def wait_until_listening(address):
    host, port = address.split(":")
    wait_for(address, lambda: socket.create_connection((host, int(port))).close() or True)


def json_lines(path):
    """The complete lines of a file that is still being written."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


class Programs(ExitStack):
    """Ends all that it started. Their output is in `folder`."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def start(self, name, *command, **environment):
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(
                command, cwd=ROOT, env=os.environ | environment, stdout=log, stderr=subprocess.STDOUT
            )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def start_collector(self, name, configs, changes, **environment):
        changes = changes | {"service::telemetry::metrics::level": "none"}
        options = [f"--config={config}" for config in configs]
        options += [f"--config=yaml:{key}: {value}" for key, value in changes.items()]
        return self.start(name, COLLECTOR, *options, **environment)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def adapt(self, shipped, replacements):
        text = (ROOT / shipped).read_text()
        for old, new in replacements.items():
            assert old in text, f"{shipped} no longer holds {old}"
            text = text.replace(old, new)
        return self.write(Path(shipped).name, text)


class Stack(Programs):
    """App → Collector → Prometheus → Alertmanager → `pages`. A second Collector stores the traces in a file."""

    def __init__(self, folder, *, interval="1s", kafka=None):
        super().__init__(folder)
        self.pages = []
        self.traces, self.audit = folder / "traces.jsonl", folder / "audit.jsonl"
        self.grpc, self.http, self._metrics = free_address(), free_address(), free_address()
        self._store, self._prometheus, self._alertmanager = free_address(), free_address(), free_address()
        self._interval, self._kafka = interval, kafka

    def __enter__(self):
        with ExitStack() as on_failure:
            on_failure.push(self)
            self._start_trace_store()
            self._start_alertmanager(self._start_pager())
            self._start_prometheus()
            self.start_gateway()
            wait_until_listening(self._store)
            wait_for("a first scrape", lambda: self.query("up == 1"))
            wait_for("Alertmanager", lambda: self._ask("alertmanagers")["activeAlertmanagers"])
            on_failure.pop_all()
        return self

    def start_gateway(self):
        self.gateway = self.start_collector(
            "collector",
            ["collector-config.yaml", *(["deploy/collector-runs.yaml"] if self._kafka else [])],
            {
                "receivers::otlp::protocols::grpc::endpoint": self.grpc,
                "receivers::otlp::protocols::http::endpoint": self.http,
                "exporters::prometheus::endpoint": self._metrics,
            },
            ARGUS_TRACES_ENDPOINT=f"http://{self._store}",
            ARGUS_AUDIT_FILE=str(self.audit),
            ARGUS_KAFKA_BROKER=self._kafka or "",
        )
        wait_until_listening(self.http)

    def start_app(self, service, *arguments, **environment):
        """Python under the real `opentelemetry-instrument`, exporting to the Collector."""
        command = [SCRIPTS / "opentelemetry-instrument", sys.executable, *arguments]
        exporting = {"OTEL_SERVICE_NAME": service, "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{self.grpc}"}
        return self.start(service, *command, **exporting, **environment)

    def run_app(self, service, *arguments, **environment):
        status = self.start_app(service, *arguments, **environment).wait()
        assert status == 0, (self.folder / f"{service}.log").read_text()

    def query(self, expression):
        """The labels and value of each series."""
        result = self._ask("query", query=expression)["result"]
        return [(series["metric"], float(series["value"][1])) for series in result]

    def value(self, expression):
        return next((value for _, value in self.query(expression)), None)

    def pages_for(self, service):
        return [page for page in self.pages if page["labels"].get("job") == service]

    def _ask(self, path, **parameters):
        with urlopen(f"http://{self._prometheus}/api/v1/{path}?{urlencode(parameters)}") as response:
            return json.load(response)["data"]

    def _start_trace_store(self):
        config = {
            "receivers": {"otlp": {"protocols": {"http": {"endpoint": self._store}}}},
            "exporters": {"file": {"path": str(self.traces)}},
            "service": {"pipelines": {"traces": {"receivers": ["otlp"], "exporters": ["file"]}}},
        }
        self.start_collector("store", [self.write("store.yaml", json.dumps(config))], {})

    def _start_pager(self):
        pages = self.pages

        class Webhook(BaseHTTPRequestHandler):
            def do_POST(self):
                pages.extend(json.loads(self.rfile.read(int(self.headers["content-length"])))["alerts"])
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Webhook))
        Thread(target=server.serve_forever, daemon=True).start()
        self.callback(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    def _start_alertmanager(self, pager):
        self.start(
            "alertmanager",
            DEBIAN / "prometheus-alertmanager",
            f"--config.file={self.adapt('deploy/alertmanager.yml', {'127.0.0.1:5001': pager})}",
            f"--storage.path={self.folder / 'alertmanager'}",
            f"--web.listen-address={self._alertmanager}",
            "--cluster.listen-address=",
        )

    def _start_prometheus(self):
        replacements = {
            "_interval: 10s": f"_interval: {self._interval}",
            "/etc/prometheus/rules": str(ROOT / "grafana/rules"),
            "alertmanager:9093": self._alertmanager,
            "collector:8889": self._metrics,
        }
        self.start(
            "prometheus",
            DEBIAN / "prometheus",
            f"--config.file={self.adapt('deploy/prometheus.yml', replacements)}",
            f"--storage.tsdb.path={self.folder / 'prometheus'}",
            f"--web.listen-address={self._prometheus}",
        )
