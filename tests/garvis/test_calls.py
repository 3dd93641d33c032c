"""The scores on the spans of real calls."""

import json
from contextlib import suppress

import openai
import pytest

from argus_otel import GARVISScorer, PHIBlockedError, SettingsError, agent, workflow
from tests.support.provider import Reply, chat_reply, error_reply

NOTE = "Assessment: type 2 diabetes, well controlled on metformin, without complications."
SCHEMA = {"type": "object", "properties": {"units": {"type": "integer"}}, "required": ["units"]}


def scores(capture):
    prefix = "argus.garvis."
    return [
        {key.removeprefix(prefix): value for key, value in span.attributes.items() if key.startswith(prefix)}
        for span in capture.calls
    ]


def tools(schema):
    return [{"type": "function", "function": {"name": "bill", "parameters": schema}}]


def calling(name, **arguments):
    return chat_reply(None, [(name, arguments)])


def test_a_call_is_scored_and_counted(argus, ask):
    capture = argus()
    ask(NOTE, "The ICD-10 code is E11.9.")
    ask("Say hello.", "Hello!")
    coded, greeted = scores(capture)
    assert (coded["verdict"], coded["accuracy_basis"], coded["coverage"]) == ("ready", "built_in", 0.55)
    assert (coded["groundedness_checked"] > 0, coded["groundedness_unsupported"]) == (True, 0)
    assert greeted == {"safety": 1, "composite": 1, "coverage": 0.15, "verdict": "insufficient_evidence"}
    assert [point.count for point in capture.points("argus.garvis.composite")] == [1]
    assert capture.total("argus.garvis.verdicts", {"argus.garvis.verdict": "ready"}) == 1
    assert capture.total("argus.garvis.measured", {"argus.garvis.dimension": "accuracy"}) == 1
    assert capture.total("argus.garvis.points", {"argus.garvis.dimension": "coverage"}) == pytest.approx(0.7)
    assert not capture.logs


def test_evaluation_events(argus, ask):
    capture = argus("[scoring]\nevaluation_events = true")
    ask(NOTE, "The ICD-10 code is E11.99.")
    events = {event.attributes["gen_ai.evaluation.name"]: event for event in capture.logs}
    assert {event.event_name for event in events.values()} == {"gen_ai.evaluation.result"}
    assert {event.span_id for event in events.values()} == {capture.calls[0].context.span_id}
    assert events["argus.garvis.accuracy"].attributes["gen_ai.evaluation.score.value"] == 0
    assert events["argus.garvis.composite"].attributes["gen_ai.evaluation.score.label"] == "below_target"
    assert "E11" not in str([dict(item.attributes) for item in (*capture.logs, *capture.calls)])


def test_an_identifier_is_unsafe_even_when_the_call_fails_or_is_blocked(argus, ask):
    for mode, answer in (("detect", "OK"), ("detect", error_reply(500)), ("block", "OK")):
        capture = argus(phi_mode=mode)
        with suppress(openai.APIError, PHIBlockedError):
            ask("Look up MRN: 998877.", answer)
        assert (scores(capture)[0]["safety"], scores(capture)[0]["verdict"]) == (0, "unsafe")


def test_calls_without_a_whole_answer_have_only_safety(argus, ask, provider, client):
    capture = argus("[scoring]\nbudget_usd = 1")
    with pytest.raises(openai.APIError):
        ask(NOTE, error_reply(500))
    provider.reply(Reply({"data": [{"embedding": [0.1], "index": 0}], "usage": {"prompt_tokens": 3}}))
    client.embeddings.create(model="text-embedding-3-small", input=NOTE)
    chunk = json.dumps({"choices": [{"index": 0, "delta": {"content": "The ICD-10 code is E11.99"}}]})
    provider.reply(Reply([f"data: {chunk}\n\n".encode()] * 3, content_type="text/event-stream"))
    messages = [{"role": "user", "content": NOTE}]
    with client.chat.completions.create(model="gpt-4o", messages=messages, stream=True) as stream:
        next(stream)
    bare = {"safety": 1, "composite": 1, "coverage": 0.15, "verdict": "insufficient_evidence"}
    assert scores(capture) == [bare] * 3


def test_sources_that_cannot_be_read_give_no_groundedness_or_reliability(argus, ask):
    capture = argus()
    for image, answer in (("AAAA", "The total is $40."), ("BBBB", "The total is $75.")):
        parts = [
            {"type": "text", "text": NOTE},
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}},
        ]
        ask([{"role": "user", "content": parts}], answer)
    assert not {"groundedness", "reliability"} & scores(capture)[1].keys()


@pytest.mark.parametrize(
    ("schema", "reply", "accuracy"),
    [
        (SCHEMA, calling("bill", units=2), 1),
        (SCHEMA, calling("bill", units="two"), 0),
        (SCHEMA, calling("refund", units=2), 0),
        ({"type": "OBJECT", "properties": {"type": {"type": "STRING"}}}, calling("bill", type=2), 0),
        (
            {"type": "OBJECT", "properties": {"a": {"type": "STRING", "nullable": True}}},
            calling("bill", a=None),
            1,
        ),
        ({"properties": {"a": {"type": "ARRAY", "minItems": "1"}}}, calling("bill", a=[]), 0),
        ({"properties": {"a": {"const": {"type": "X"}}}}, calling("bill", a={"type": "X"}), 1),
        ({"type": "nonsense"}, calling("bill", units=2), None),
    ],
)
def test_tool_schemas(argus, ask, schema, reply, accuracy):
    capture = argus()
    ask("Bill it.", reply, tools=tools(schema))
    assert scores(capture)[0].get("accuracy") == accuracy


def test_a_remote_schema_is_never_fetched(argus, ask, provider):
    capture = argus()
    ask("Bill it.", calling("bill", units=2), tools=tools({"$ref": f"{provider.url}/schema.json"}))
    assert ("accuracy" in scores(capture)[0], len(provider.requests)) == (False, 1)


def test_declared_json(argus, ask):
    capture = argus()
    declared = {"type": "json_schema", "json_schema": {"name": "claim", "schema": SCHEMA}}
    for answer in ('{"units": 2}', "{}", '{"units": '):
        ask("Bill it.", answer, response_format=declared)
    ask("Bill it.", "Sure.", response_format={"type": "json_object"})
    assert [score["accuracy"] for score in scores(capture)] == [1, 0, 0, 0]


def test_flipping_decisions_on_one_input(argus, ask):
    capture = argus()
    for decision in ("approve", "approve", "deny", "approve"):
        ask(NOTE, json.dumps({"decision": decision}))
    assert [score.get("reliability") for score in scores(capture)] == [None, 1, 0, 2 / 3]


def test_the_same_step_of_the_same_case(argus, ask):
    capture = argus(phi_key="key")
    for number, (case, lines) in enumerate([("a", (1, 2)), ("a", (2, 1)), ("b", (3,)), ("a", (3,))]):
        with workflow("claim", case_id=case):
            for units in lines:
                ask(f"Submission {number}, line {units}.", calling("bill", units=units))
    with workflow("claim", case_id="b"):
        ask("Another submission.", calling("write_off", units=3))
    assert [score.get("reliability") for score in scores(capture)] == [None, None, 1, 1, None, 0.25, 0]


def test_a_growing_conversation_is_neither_unreliable_nor_erratic(argus, ask):
    capture = argus(phi_key="key")
    messages = []
    for turn in range(12):
        messages.append({"role": "user", "content": f"Bill {turn + 1} units."})
        with workflow("chat", case_id="a"):
            ask(messages, calling("bill", units=turn + 1), tools=tools(SCHEMA))
        messages.append({"role": "assistant", "content": "Done."})
    assert not any("reliability" in score for score in scores(capture))
    assert scores(capture)[-1]["variance"] == 1


def test_a_dearer_model_shows_against_the_operations_baseline(argus, ask):
    capture = argus()
    for _ in range(200):
        ask("Say hello.", model="gpt-4o-mini")
    ask("Say hello.", model="gpt-4o")
    with agent("other"):
        ask("Say hello.", model="gpt-4o")
    dearer, other = scores(capture)[-2:]
    assert dearer["inference_cost"] < 0.1
    assert "inference_cost" not in other


def has_units(claim):
    return claim["units"] > 0


def test_config_for_one_operation(argus, ask):
    capture = argus(f"""
        [scoring]
        budget_tokens = 15
        [scoring.operations.biller]
        budget_tokens = 3
        key_fields = ["units"]
        validators = ["{__name__}:has_units"]
        """)
    with agent("biller"):
        for units in (2, 0) * 5:
            ask("Bill it.", json.dumps({"units": units}))
    ask("Bill it.", '{"units": 0}')
    biller, other = scores(capture)[-2:]
    assert [biller[key] for key in ("accuracy", "accuracy_basis", "variance", "inference_cost")] == [
        0,
        "validators",
        0,
        0.2,
    ]
    assert (other.get("accuracy"), other["inference_cost"]) == (None, 1)


def test_a_validator_that_does_not_load_is_named_and_costs_no_other_score(argus, ask, caplog):
    capture = argus('[scoring]\nvalidators = ["no_such_module:check"]')
    ask(NOTE, "The ICD-10 code is E11.9.")
    assert scores(capture)[0]["accuracy_basis"] == "built_in"
    assert "no_such_module:check" in caplog.text
    with pytest.raises(SettingsError, match="no_such_module:check"):
        GARVISScorer().score_sync("Done.")


def asks_a_model(answer):
    """Replaced by the test below."""


def test_a_validators_own_call_is_not_validated(argus, ask, provider, monkeypatch):
    monkeypatch.setitem(
        globals(), "asks_a_model", lambda answer: ask(f"Is this right? {answer}", "yes") == "yes"
    )
    capture = argus(f'[scoring]\nvalidators = ["{__name__}:asks_a_model"]')
    ask("Bill it.", "Done.")
    assert [score.get("accuracy") for score in scores(capture)] == [None, 1]
