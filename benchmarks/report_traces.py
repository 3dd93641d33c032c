"""Invented traces of a claims app like ARIA, with planted paths and noise. About 30 spans a run.

Call spans have all the attributes that the plugin gives them, so that reading them costs what it really does.
"""

import json
import random
from collections.abc import Iterator
from itertools import islice

_START = ["intake", "eligibility", "payer_policy"]
_MIDDLE = ["documentation", "coding", "code_lookup", "charge_capture", "claim_scrubbing", "denial_prediction"]
_END = ["submission", "clearinghouse", "payment_posting"]
PLANTED = {
    "office_visit": [[*_START, *_MIDDLE, *_END, "statement"]],
    "imaging": [[*_START, "prior_authorization", *_MIDDLE, *_END, "statement"]],
    "surgery": [
        [*_START, "prior_authorization", *_MIDDLE, *_END, "statement"],
        [*_START, "prior_authorization", *_MIDDLE, "submission", "appeals", "payment_posting", "write_off"],
    ],
}
_TOOLS = ("payer_policy", "code_lookup", "clearinghouse")
_STEPS = sorted({step for paths in PLANTED.values() for path in paths for step in path})
_SPANS_PER_BATCH = 512
_SECOND = 10**9


def batches(runs: int) -> Iterator[str]:
    """Each is one OTLP JSON export. Twenty runs are under way at a time, and children come before parents."""
    spans = _interleaved(runs, random.Random(7))
    resource = _attributes({"service.name": "aria", "telemetry.sdk.language": "python"})
    while batch := list(islice(spans, _SPANS_PER_BATCH)):
        yield (
            f'{{"resourceSpans":[{{"resource":{{"attributes":[{resource}]}},'
            f'"scopeSpans":[{{"scope":{{"name":"argus_otel"}},"spans":[{",".join(batch)}]}}]}}]}}'
        )


def _interleaved(runs: int, chance: random.Random) -> Iterator[str]:
    for first in range(0, runs, 20):
        spans = [span for number in range(first, min(first + 20, runs)) for span in _run(number, chance)]
        yield from (text for _, text in sorted(spans))


def _noisy(path: list[str], chance: random.Random) -> tuple[list[str], float]:
    """Half of all runs stray, once or more. Returns the path, and how likely it is to be paid."""
    path, odds = list(path), 0.95
    while chance.random() < 0.5:
        place, mishap = chance.randrange(len(path) - 1), chance.choice(["again", "detour", "skip", "swap"])
        if mishap == "again":
            path.insert(place, path[place])
        elif mishap == "detour":
            path.insert(place, chance.choice(_STEPS))
        elif mishap == "skip":
            del path[place]
        else:
            path[place : place + 2] = path[place + 1], path[place]
        odds *= 0.75
    return path, odds


def _run(number: int, chance: random.Random) -> Iterator[tuple[int, str]]:
    trace, root = f"{chance.getrandbits(128):032x}", f"{chance.getrandbits(64):016x}"
    start = now = (1_790_000_000 + 10 * number) * _SECOND
    kind = chance.choice(list(PLANTED))
    path, odds = _noisy(chance.choice(PLANTED[kind]), chance)
    run = _attributes({"argus.run.id": f"{trace}-{root}", "gen_ai.workflow.name": "aria"})

    def span(name, id, parent, begin, attributes, failed=False):
        id = id or f"{chance.getrandbits(64):016x}"
        return now, (
            f'{{"traceId":"{trace}","spanId":"{id}","parentSpanId":"{parent}","flags":256,"name":"{name}",'
            f'"kind":1,"startTimeUnixNano":"{begin}","endTimeUnixNano":"{now}",'
            f'"attributes":[{run},{attributes}],"status":{{"code":{2 * failed}}}}}'
        )

    for step in path:
        id, begin = f"{chance.getrandbits(64):016x}", now
        now += _SECOND
        if step in _TOOLS:
            tool = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": step}
            yield span(f"execute_tool {step}", id, root, begin, _attributes(tool), chance.random() < 0.02)
            continue
        agent = _attributes({"gen_ai.agent.name": step})
        for _ in range(1 + (chance.random() < 0.35)):
            now += _SECOND
            yield span("chat large", None, id, now - _SECOND, f"{agent},{chance.choice(_CALLS)}")
        yield span(f"invoke_agent {step}", id, root, begin, f"{agent},{_AGENT}")
    yield span(
        "argus.outcome", None, root, now, _attributes({"argus.outcome.correct": chance.random() < odds})
    )
    now += 1
    workflow = {"gen_ai.operation.name": "invoke_workflow", "argus.run.kind": kind}
    yield span("invoke_workflow aria", root, "", start, _attributes(workflow))


def _attributes(values: dict) -> str:
    pairs = [{"key": key, "value": _value(value)} for key, value in values.items()]
    return json.dumps(pairs, separators=(",", ":"))[1:-1]


def _value(value) -> dict:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": [_value(item) for item in value]}}
    return {"stringValue": value}


def _call(chance: random.Random) -> str:
    scores = ("groundedness", "accuracy", "reliability", "variance", "inference_cost", "composite")
    return _attributes(
        {
            "code.function.name": "examples.aria.specialists.Team.consult",
            "code.file.path": "/srv/aria/specialists.py",
            "code.line.number": 71,
            "server.address": "llm.example.org",
            "server.port": 443,
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.request.model": "large",
            "gen_ai.response.model": "large-2026-01-01",
            "gen_ai.response.id": f"chatcmpl-{chance.getrandbits(96):x}",
            "gen_ai.response.finish_reasons": ["stop"],
            "gen_ai.usage.input_tokens": chance.randrange(200, 2000),
            "gen_ai.usage.output_tokens": chance.randrange(20, 200),
            "argus.attempts": 1 + (chance.random() < 0.02),
            "argus.cost.usd": chance.uniform(0.001, 0.01),
            "argus.cost.estimated": False,
            "argus.phi.status": "clean",
            "argus.phi.clean": True,
            "argus.phi.count": 0,
            "argus.phi.response_clean": True,
            **{f"argus.garvis.{name}": chance.uniform(0.86, 1) for name in scores},
            "argus.garvis.safety": 1.0,
            "argus.garvis.coverage": 1.0,
            "argus.garvis.accuracy_basis": "checks",
            "argus.garvis.verdict": "ready",
        }
    )


_AGENT = _attributes({"gen_ai.operation.name": "invoke_agent"})
_CALLS = [_call(random.Random(seed)) for seed in range(500)]
