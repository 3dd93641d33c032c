"""Replay recorded agent conversations under `opentelemetry-instrument`, and read the figures back over OTLP.

python -m benchmarks.replay DATA
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from argus_otel.cli.otlp.protobuf import protobuf_to_json
from argus_otel.runs import names
from argus_otel.telemetry import names as call_names
from argus_otel.telemetry import semconv

SCRIPTS = Path(sys.executable).parent
LOOK_UPS = ["get_*", "search_*", "list_*", "calculate", "think"]
READ_ONLY = [*LOOK_UPS, "transfer_to_human_agents"]  # all the tools that change no record
SETUPS = {  # the app's flags, the share of traces sampled, and the steps ignored
    "workflows": (["--workflows"], 1, []),
    "outcomes": (["--workflows", "--outcomes"], 1, []),
    "sampled": (["--workflows"], 0.01, []),
    "sampled-outcomes": (["--workflows", "--outcomes"], 0.01, []),
    "plain-loop": ([], 1, []),
    "plain-loop-outcomes": (["--outcomes"], 1, []),
    "look-ups-ignored": (["--workflows", "--outcomes"], 1, LOOK_UPS),
    "read-only-ignored": (["--workflows", "--outcomes"], 1, READ_ONLY),
}


class Handler(BaseHTTPRequestHandler):
    """The model provider, and the receiver of the app's telemetry."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body, reply = self.rfile.read(int(self.headers["content-length"])), b""
        if self.path.endswith("/chat/completions"):
            reply = self.completion(*map(int, self.headers["turn"].split()))
        else:
            self.server.received.setdefault(self.path, []).append(body)
        self.send_response(200)
        self.send_header("content-type", "application/json" if reply else "application/x-protobuf")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def completion(self, number, position):
        conversation = self.server.conversations[number]
        message = dict(conversation["messages"][position])
        reply = {"id": f"chatcmpl-{number}-{position}", "model": conversation["model"]}
        if usage := message.pop("usage", None):
            reply["usage"] = usage
        finish = "tool_calls" if message.get("tool_calls") else "stop"
        reply["choices"] = [{"index": 0, "message": message, "finish_reason": finish}]
        return json.dumps(reply).encode()

    def log_message(self, *_):
        pass


def replay(file, flags, share, config):
    """The bodies of the app's OTLP requests, by path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.conversations = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
        server.received = {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")} | {
            "OPENAI_BASE_URL": url + "/v1",
            "OPENAI_API_KEY": "none",
            "no_proxy": "127.0.0.1",
            "OTEL_SERVICE_NAME": "airline",
            "OTEL_EXPORTER_OTLP_ENDPOINT": url,
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
            "OTEL_TRACES_SAMPLER": "parentbased_traceidratio",
            "OTEL_TRACES_SAMPLER_ARG": str(share),
            "OTEL_ARGUS_CONFIG": str(config),
            "ARGUS_RAISE_ERRORS": "1",
        }
        app = [sys.executable, Path(__file__).with_name("replay_app.py"), file, *flags]
        subprocess.run([SCRIPTS / "opentelemetry-instrument", *app], env=environment, check=True)
        server.shutdown()
    return server.received


def plain(attributes):
    return {item.key: getattr(item.value, item.value.WhichOneof("value")) for item in attributes}


def exported_spans(bodies):
    for body in bodies:
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            for scope in resource.scope_spans:
                yield from ((span.name, plain(span.attributes)) for span in scope.spans)


def live_figures(body):
    """From the last export of metrics."""
    points = [
        (metric.name, plain(point.attributes), getattr(point, point.WhichOneof("value")))
        for resource in ExportMetricsServiceRequest.FromString(body).resource_metrics
        for scope in resource.scope_metrics
        for metric in scope.metrics
        for point in (*metric.sum.data_points, *metric.gauge.data_points)
    ]

    def total(name, label=None, wanted=None):
        values = [value for metric, labels, value in points if metric == name and labels.get(label) == wanted]
        return sum(values) if values else None

    return {
        "runs": total(names.RUNS_METRIC),
        "correct" if total(names.RUNS_METRIC, names.SOURCE, "recorded") else "completed": total(
            names.RUNS_METRIC, names.CORRECT, "true"
        ),
        "asf": total(names.ASF_GAUGE),
        "exact": total(names.COMPARED_METRIC, names.EXACT, "true"),
        "recovered": total(names.FAULTS_METRIC, names.FAULT_RECOVERED, "true"),
        "faults": total(names.FAULTS_METRIC),
        "cost": total(names.COST_METRIC),
        "cpcs": total(names.CPCS_GAUGE, names.SOURCE, "recorded"),
        "loaded": total(names.LOADED_CPCS_GAUGE, names.SOURCE, "recorded"),
    }


def span_figures(spans):
    calls = [attributes for name, attributes in spans if name.startswith("chat")]
    runs = [attributes for name, attributes in spans if name == names.RUN_SPAN]
    scored = [call for call in calls if call_names.PHI_CLEAN in call and call_names.COMPOSITE in call]
    known = [run for run in runs if names.ASF in run and run[names.SOURCE] == "recorded"]
    right, wrong = ([run[names.ASF] for run in known if run[names.CORRECT] is it] for it in (True, False))
    wins = sum((one > other) + (one == other) / 2 for one in right for other in wrong)
    return {
        "calls": len(calls),
        "checked and scored": len(scored),
        "tokens in": sum(call.get(semconv.INPUT_TOKENS, 0) for call in calls) or None,
        "tokens out": sum(call.get(semconv.OUTPUT_TOKENS, 0) for call in calls) or None,
        "runs": len(runs),
        "auroc of asf": wins / (len(right) * len(wrong)) if right and wrong else None,
    }


def report_figures(bodies, config):
    traces = config.with_name("traces.jsonl")
    traces.write_bytes(b"".join(protobuf_to_json(body) + b"\n" for body in bodies))
    command = [SCRIPTS / "argus-otel", "report", traces, "--json", "--config", config]
    (card,) = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["workflows"]
    recorded = card["outcomes"].get("recorded", {})
    return {
        "runs": card["runs"],
        "correct": recorded.get("correct"),
        "asf": card["asf"],
        "exact": card["exact_runs"] or None,
        "recovered": card["recovered"],
        "faults": card["faults"],
        "cpcs": recorded.get("cpcs"),
        "loaded": recorded.get("loaded_cpcs"),
    }


def show(title, figures):
    known = {name: value for name, value in figures.items() if value is not None}
    print(f"  {title:7}", ", ".join(f"{name} {round(value, 7)}" for name, value in known.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds runs/")
    parser.add_argument("--setup", choices=SETUPS, action="append")
    parser.add_argument("--file", default="*", help="the name of one file, without .jsonl")
    options = parser.parse_args()
    files = sorted((options.data / "runs").glob(options.file + ".jsonl"))
    if not files:
        parser.error(f"{options.data / 'runs'} holds no such file")
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "argus.toml")
        for file in files:
            for setup in options.setup or SETUPS:
                flags, share, ignored = SETUPS[setup]
                config.write_text(f"[runs]\nignore = {json.dumps(ignored)}")
                received = replay(file, flags, share, config)
                print(file.stem, setup)
                show("live", live_figures(received["/v1/metrics"][-1]))
                if share == 1:
                    show("spans", span_figures(list(exported_spans(received["/v1/traces"]))))
                    show("report", report_figures(received["/v1/traces"], config))


if __name__ == "__main__":
    main()
