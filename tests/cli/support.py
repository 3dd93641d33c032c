"""OTLP JSON, written by hand as any exporter might."""

import json
import sys
from base64 import b64encode
from itertools import count
from pathlib import Path

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

ARGUS = str(Path(sys.executable).with_name("argus-otel"))
SECOND = 10**9
CONFIG = '[workflows.claims]\nreferences = [["check", "code", "submit"]]\n'
CLEAN_CALL = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "large",
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.usage.output_tokens": 20,
    "argus.attempts": 1,
    "argus.cost.usd": 0.5,
    "argus.phi.status": "clean",
    "argus.garvis.groundedness": 0.9,
    "argus.garvis.safety": 1.0,
    "argus.garvis.composite": 0.9,
    "argus.garvis.coverage": 0.35,
    "argus.garvis.verdict": "ready",
}

_numbers = count(1)


def attributes(values):
    return [{"key": key, "value": _value(value)} for key, value in values.items() if value is not None]


def _value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [_value(item) for item in value]}}
    field = {bool: "boolValue", int: "intValue", float: "doubleValue", str: "stringValue"}[type(value)]
    return {field: str(value) if field == "intValue" else value}


def span(name, values=(), parent=None, failed=False):
    number = next(_numbers)
    start = (1_800_000_000 + number) * SECOND
    return {
        "traceId": parent["traceId"] if parent else f"abc{number:029x}",
        "spanId": f"d{number:015x}",
        "parentSpanId": parent["spanId"] if parent else "",
        "name": name,
        "kind": 1,
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + SECOND),
        "attributes": attributes(dict(values)),
        "status": {"code": 2} if failed else {},
    }


def run(path=("check", "code", "submit"), correct=None, *, name="claims", failing=(), call=(), root=()):
    """The spans of one run, its root last. It makes one model call, which `call` changes."""
    named = {"gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": name}
    top = span(f"invoke_workflow {name}", named | dict(root))
    spans = [span("chat large", CLEAN_CALL | dict(call), top)]
    for place, step in enumerate(path):
        tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": step}
        spans.append(span(f"execute_tool {step}", tool, top, place in failing))
    if correct is not None:
        spans.append(span("argus.outcome", {"argus.outcome.correct": correct}, top))
    top["endTimeUnixNano"] = spans[-1]["endTimeUnixNano"]
    return [*spans, top]


def run_id(spans):
    return f"{spans[-1]['traceId']}-{spans[-1]['spanId']}"


def export(spans, service="billing", scope="argus_otel"):
    resource = {"attributes": attributes({"service.name": service})}
    return {
        "resourceSpans": [{"resource": resource, "scopeSpans": [{"scope": {"name": scope}, "spans": spans}]}]
    }


def lines(*batches):
    return "".join(json.dumps(export(spans)) + "\n" for spans in batches)


def protobuf(spans, service="billing"):
    def encoded(span):
        ids = ("traceId", "spanId", "parentSpanId")
        return span | {key: b64encode(bytes.fromhex(span[key])).decode() for key in ids}

    return ParseDict(
        export(list(map(encoded, spans)), service), ExportTraceServiceRequest()
    ).SerializeToString()
