"""`tokenize` and `block`, on the bytes that each real client sends."""

import copy
import json
import re
import threading
from urllib.parse import unquote

import anthropic
import openai
import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from argus_otel import PHIBlockedError, SettingsError, agent, workflow
from tests.clients import replies
from tests.clients.drivers import DRIVERS, drive, plain, take, user
from tests.clients.replies import Says
from tests.support.provider import Reply, chat_reply, error_reply

NAME, SSN = "Maribel Okonkwo", "536-90-4399"
PROMPT = f"Patient {NAME}, SSN {SSN}, asks about her claim."
TOKEN = re.compile(r"\[[A-Z_]+_TOKEN_[0-9A-F]{16}\]")
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}

every_client = pytest.mark.parametrize("driver", DRIVERS, ids=lambda driver: driver.name)


def leaks(provider):
    return [
        word
        for word in (*NAME.split(), SSN)
        for request in provider.requests
        if word.encode() in request.body
    ]


def about(name, ssn, piece=5):
    return Says(f'Dear {name}, "{ssn}" is on file [1]. [', {"who": name, "ssn": ssn}, piece)


def echo(make, piece=5):
    """A model that repeats the two tokens that it was sent."""
    return lambda received: make(about(*TOKEN.findall(received.body.decode())[:2], piece))


def chain(error):
    while error:
        yield error
        error = error.__cause__ or error.__context__


def strings(value, keys):
    if isinstance(value, dict):
        return "".join(
            item if key in keys and isinstance(item, str) else strings(item, keys)
            for key, item in value.items()
        )
    return "".join(strings(item, keys) for item in value) if isinstance(value, list | tuple) else ""


@pytest.fixture
def client(provider):
    with openai.OpenAI(base_url=f"{provider.url}/v1", api_key="key") as client:
        yield client


def chat(client, content=PROMPT, **options):
    return client.chat.completions.create(model="gpt-4o", messages=user(content), **options)


@every_client
@pytest.mark.parametrize("stream", [False, True])
def test_tokenize_hides_values_and_the_app_gets_them_back(argus, provider, driver, stream):
    async def scenario(driver):
        result = await driver.ask(PROMPT, stream)
        return await take(result) if stream else plain(result)

    make = driver.wire.stream if stream else driver.wire.whole
    provider.reply(make(about(NAME, SSN)))
    expected = drive(driver, provider.url, scenario)
    provider.reset()
    provider.reply(echo(make))
    capture = argus(phi_mode="tokenize", phi_key="key")
    result = drive(driver, provider.url, scenario)

    assert not leaks(provider)
    if stream:
        keys = {"text", "content", "delta", "arguments", "partial_json", "input", "who", "ssn"}
        assert strings(result, keys) == strings(expected, keys)
        assert NAME in strings(result, keys)
    else:
        assert result == expected
    capture.finish()
    (span,) = capture.calls
    assert span.attributes["argus.phi.status"] == "tokenized"
    assert span.attributes["argus.phi.clean"] and span.attributes["argus.phi.response_clean"]
    assert span.attributes["argus.garvis.safety"] == 1


@pytest.mark.parametrize("driver", [d for d in DRIVERS if d.provider == "aws.bedrock"], ids=lambda d: d.name)
def test_a_tokenized_request_has_a_valid_aws_signature(argus, provider, driver):
    argus(phi_mode="tokenize")
    provider.reply(driver.wire.whole(Says()))
    drive(driver, provider.url, lambda driver: driver.ask(PROMPT, False))

    (received,) = provider.requests
    names, signature = re.search(
        "SignedHeaders=(.+), Signature=(.+)", received.headers["authorization"]
    ).groups()
    headers = {name: received.headers[name] for name in names.split(";")}
    request = AWSRequest("POST", provider.url + received.path, headers, received.body)
    request.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials("AKIATEST", "secret"), "bedrock", "us-east-1")
    assert (
        signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
        == signature
    )


@every_client
def test_block_sends_nothing_and_names_no_value(argus, provider, driver):
    capture = argus(phi_mode="block")
    with pytest.raises(Exception, match="argus-otel did not send") as raised:
        drive(driver, provider.url, lambda driver: driver.ask(PROMPT, False))

    error = next(error for error in chain(raised.value) if isinstance(error, PHIBlockedError))
    assert error is raised.value or "LiteLLM" in driver.name
    assert error.kinds == ("NAME", "SSN")
    assert NAME not in str(error) and SSN not in str(error)
    assert not provider.requests
    attributes = capture.calls[0].attributes
    assert (attributes["argus.phi.status"], attributes["argus.garvis.verdict"]) == ("blocked", "unsafe")
    assert (attributes["argus.cost.usd"], attributes["argus.attempts"]) == (0, 0)


CALL = {
    "id": "call_1",
    "type": "function",
    "function": {"name": "find", "arguments": json.dumps({"ssn": SSN})},
}
OUTGOING = {
    "messages[0].content": {"messages": [{"role": "system", "content": PROMPT}]},
    "messages[0].content[0].text": {"messages": user([{"type": "text", "text": PROMPT}])},
    "messages[0].name": {"messages": [{"role": "user", "content": "Hello", "name": NAME}]},
    "messages[0].tool_calls[0].function.arguments": {
        "messages": [{"role": "assistant", "tool_calls": [CALL]}]
    },
    "messages[1].content": {
        "messages": [*user("Hello"), {"role": "tool", "tool_call_id": "1", "content": PROMPT}]
    },
    "user": {"user": SSN},
    "metadata": {"metadata": {"patient_name": NAME}},
    "tools": {"tools": [{"type": "function", "function": {"name": "find", "description": PROMPT}}]},
    "prediction": {"prediction": {"type": "content", "content": PROMPT}},
    "patient": {"extra_body": {"patient": {"name": NAME, "ssn": SSN}}},
}


@pytest.mark.parametrize("location", OUTGOING)
def test_every_outgoing_field_is_tokenized_and_the_callers_objects_stay(argus, provider, client, location):
    capture = argus(phi_mode="tokenize")
    options = {"messages": user("Hello")} | copy.deepcopy(OUTGOING[location])
    client.chat.completions.create(model="gpt-4o", **options)

    assert not leaks(provider)
    assert options == {"messages": user("Hello")} | OUTGOING[location]
    assert capture.calls[0].attributes["argus.phi.locations"] == (location,)


def test_other_endpoints_are_checked_too(argus, provider, client):
    argus(phi_mode="tokenize")
    provider.reply(Reply({"data": [{"embedding": [0.5]}]}), Reply({"results": []}), Reply({"data": []}))
    client.embeddings.create(model="text-embedding-3-small", input=["Hello", PROMPT])
    client.moderations.create(input=PROMPT)
    client.vector_stores.search("vs_1", query=PROMPT)
    assert len(provider.requests) == 3 and not leaks(provider)


def test_a_restored_value_is_tokenized_again_and_history_keeps_its_bytes(argus, provider, client):
    argus(phi_mode="tokenize")
    provider.reply(lambda received: chat_reply(f"Thanks, {TOKEN.findall(received.body.decode())[0]}."))
    answer = chat(client).choices[0].message
    client.chat.completions.create(
        model="gpt-4o", messages=[*user(PROMPT), answer, *user("is okonkwo covered?")]
    )

    assert answer.content == f"Thanks, {NAME}."
    assert not leaks(provider) and b"okonkwo" not in provider.requests[1].body
    assert provider.requests[1].json["messages"][0] == provider.requests[0].json["messages"][0]


@pytest.mark.parametrize("mode", ["detect", "tokenize"])
@pytest.mark.parametrize("block", [True, False])
def test_a_value_stays_known_for_the_rest_of_its_run_alone(argus, provider, client, mode, block):
    capture = argus(phi_mode=mode)

    def run():
        return workflow("letter") if block else capture.tracer.start_as_current_span("POST")

    with run():
        chat(client, "Draft a reminder for MRN 7741902.")
        chat(client, "Which tone suits a reminder?")
        with agent("review"):
            chat(client, "Translate: | 7741902 | overdue |")
    with run():
        chat(client, "Translate: | 7741902 | overdue |")

    found = {"detect": "detected", "tokenize": "tokenized"}[mode]
    assert [call.attributes["argus.phi.status"] for call in capture.calls] == [found, "clean", found, "clean"]
    assert (b"7741902" in provider.requests[2].body) == (mode == "detect")


def test_a_run_of_ever_new_patients_keeps_the_latest(argus, provider, client):
    capture = argus()
    with workflow("batch"):
        chat(client, " ".join(f"MRN {number}." for number in range(7740000, 7741000)))
        for prompt in ("Row 7740902", "MRN 8850123 or 7740001", "Row 8850123", "Row 7740001", "Row 7740902"):
            chat(client, prompt)
    assert [call.attributes["argus.phi.clean"] for call in capture.calls[1:]] == [False] * 4 + [True]


def test_only_unmistakable_values_pass_to_later_steps_of_the_same_case(argus, provider, client):
    capture = argus()
    with workflow("batch"):
        chat(client, "Patient Ann White, MRN 7741902, ZIP 99213, seen 01/05/2025, and her son Tom Wilson.")
        chat(client, "White cells in Wilson disease, billed as 99213 under the policy of 01/05/2025")
        with workflow("claim", tenant="south"):
            chat(client, "Row 7741902")
        chat(client, "Row 7741902")
    assert [call.attributes["argus.phi.clean"] for call in capture.calls] == [False, True, True, False]


def test_a_long_run_does_not_crowd_other_conversations_out_of_the_vault(argus, provider, client, monkeypatch):
    monkeypatch.setattr("argus_otel.phi.vault.MAX_BYTES", 100_000)
    argus(phi_mode="tokenize")

    def ask(reply_id, prompt, **options):
        provider.reply(Reply({"id": reply_id, "status": "completed", "output": []}))
        client.responses.create(model="gpt-4o", input=prompt, **options)

    ask("first", "MRN 7741902")
    with workflow("batch"):
        for number in range(40):
            ask(f"row{number}", f"MRN {8850100 + number}")
    ask("last", "Row 7741902", previous_response_id="first")
    assert b"7741902" not in provider.requests[-1].body


def test_signed_reasoning_goes_back_as_it_came(argus, provider):
    def think(received):
        token = TOKEN.findall(received.body.decode())[0]
        body = replies.Messages().document(Says(token))
        body["content"].insert(0, {"type": "thinking", "thinking": f"About {token}.", "signature": "c2ln"})
        thoughts.append(body["content"][0])
        return Reply(body)

    thoughts = []
    argus(phi_mode="tokenize")
    provider.reply(think, think)
    with anthropic.Anthropic(base_url=provider.url, api_key="key") as client:
        options = {"model": "claude-sonnet-4-5", "max_tokens": 50}
        content = client.messages.create(messages=user(PROMPT), **options).content
        client.messages.create(messages=[*user(PROMPT), {"role": "assistant", "content": content}], **options)

    assert content[1].text == NAME
    assert provider.requests[1].json["messages"][1]["content"][0] == thoughts[0]
    assert not leaks(provider)


def test_a_token_is_restored_only_in_its_own_conversation_and_tenant(argus, provider, client):
    capture = argus(phi_mode="tokenize")

    def ask(tenant, prompt, **options):
        provider.reply(
            lambda _: replies.Responses().whole(Says(TOKEN.findall(provider.requests[0].body.decode())[0]))
        )
        with workflow("intake", tenant=tenant):
            return client.responses.create(model="gpt-4o", input=prompt, **options).output_text

    assert ask("north", PROMPT) == NAME
    assert ask("north", "Is Okonkwo covered?", previous_response_id="resp_1") == NAME
    assert TOKEN.fullmatch(ask("south", "Who was that?", previous_response_id="resp_1"))
    assert TOKEN.fullmatch(ask("north", "Who was that?"))
    assert not leaks(provider)
    assert capture.total("argus.phi.unrestored") == 2


@pytest.mark.parametrize(
    "alter", [str.lower, lambda token: token.replace("_", "\\_"), lambda token: token[:-2]]
)
def test_a_token_that_the_model_altered_is_counted(argus, provider, client, alter):
    capture = argus(phi_mode="tokenize")
    provider.reply(lambda received: chat_reply(alter(TOKEN.findall(received.body.decode())[0])))
    chat(client)
    assert capture.total("argus.phi.unrestored") == 1


@pytest.mark.parametrize(("pattern", "accuracy"), [(r"^[\d-]+$", 1), ("^[A-Z]", 0)])
def test_accuracy_is_that_of_the_answer_that_the_app_gets(argus, provider, client, pattern, accuracy):
    capture = argus(phi_mode="tokenize")
    provider.reply(echo(replies.Chat().whole))
    schema = {"properties": {"who": {"enum": [NAME]}, "ssn": {"pattern": pattern}}}
    chat(client, tools=[{"type": "function", "function": {"name": "look_up", "parameters": schema}}])
    assert not leaks(provider)
    assert capture.calls[0].attributes["argus.garvis.accuracy"] == accuracy


@pytest.mark.parametrize("turns", [1, 3])
def test_a_tool_keeps_its_names_beside_a_patient_of_that_name(argus, provider, client, turns):
    capture = argus(phi_mode="tokenize")
    schema = {
        "properties": {"wells_total": {"$ref": "#/$defs/Wells"}},
        "$defs": {"Wells": {"type": "integer"}},
    }
    declared = {
        "tools": [{"type": "function", "function": {"name": "get-wells_score", "parameters": schema}}],
        "tool_choice": {"type": "function", "function": {"name": "get-wells_score"}},
    }
    messages = [{"role": "system", "content": "Call get-wells_score."}, *user("Hello") * turns]
    client.chat.completions.create(model="gpt-4o", messages=messages, **declared)
    provider.reply(chat_reply(None, [("get-wells_score", {"wells_total": 3})]))
    messages += user('Patient Tom Wells, MRN 7741902. See wells_notes.txt. Is "Wells" at risk?')
    client.chat.completions.create(model="gpt-4o", messages=messages, **declared)

    sent = provider.requests[1].json
    assert declared.items() <= sent.items() and sent["messages"][0] == messages[0]
    assert "wells" not in sent["messages"][-1]["content"].lower()
    attributes = capture.calls[1].attributes
    assert attributes["argus.tool_calls.names"] == ("get-wells_score",)
    assert (attributes["argus.garvis.safety"], attributes["argus.garvis.accuracy"]) == (1, 1)


@pytest.mark.parametrize("name", ["chart_of_maribel_okonkwo", "okonkwo_chart"])
def test_a_tool_that_is_named_after_a_patient_is_tokenized(argus, provider, client, name):
    argus(phi_mode="tokenize")
    chat(client, tools=[{"type": "function", "function": {"name": name}}])
    assert b"okonkwo" not in provider.requests[0].body


def test_a_stream_is_restored_as_it_arrives(argus, provider, client):
    argus(phi_mode="tokenize")
    release = threading.Event()

    def slowly(received):
        reply = replies.Chat().stream(Says(f"Hello {TOKEN.findall(received.body.decode())[0]}", piece=10))
        reply.hold = release
        return reply

    provider.reply(slowly)
    texts = (chunk.choices[0].delta.content for chunk in chat(client, stream=True) if chunk.choices)
    assert [next(texts), next(texts)] == ["", "Hello "]
    release.set()
    assert "".join(filter(None, texts)) == NAME


def test_restoring_survives_any_split_of_text_and_bytes(argus, provider, client):
    argus(phi_mode="tokenize")

    @settings(max_examples=25, suppress_health_check=[HealthCheck.too_slow])
    @given(piece=st.integers(1, 60), size=st.integers(1, 400))
    def check(piece, size):
        def recut(says):
            data = b"".join(replies.Chat().stream(says).body)
            return Reply([data[at : at + size] for at in range(0, len(data), size)], content_type=replies.SSE)

        provider.reply(echo(recut, piece))
        deltas = [chunk.choices[0].delta for chunk in chat(client, stream=True) if chunk.choices]
        assert "".join(delta.content or "" for delta in deltas) == about(NAME, SSN).text
        arguments = "".join(delta.tool_calls[0].function.arguments for delta in deltas if delta.tool_calls)
        assert json.loads(arguments) == {"who": NAME, "ssn": SSN}

    check()


UNREADABLE = {
    "image": lambda client: chat(client, [IMAGE]),
    "audio": lambda client: chat(
        client, [{"type": "input_audio", "input_audio": {"data": "AA", "format": "wav"}}]
    ),
    "file": lambda client: client.files.create(file=("batch.jsonl", PROMPT.encode()), purpose="batch"),
    "token_ids": lambda client: client.embeddings.create(
        model="text-embedding-3-small", input=[[9906, 1917]]
    ),
    "oversize": lambda client: chat(client, "a " * 17_000_000),
    "websocket": lambda client: client.realtime.connect(model="gpt-realtime").enter(),
}


@pytest.mark.parametrize("mode", ["tokenize", "block"])
@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_cannot_be_read_is_refused(argus, provider, client, mode, kind):
    argus(phi_mode=mode)
    with pytest.raises(PHIBlockedError, match=f"could not be checked .{kind}"):
        UNREADABLE[kind](client)
    assert not provider.requests


def test_an_allowed_image_is_sent_beside_tokenized_text(argus, provider, client):
    capture = argus(phi_mode="tokenize", toml='phi.allow_unscanned = ["image"]')
    chat(client, [IMAGE, {"type": "text", "text": PROMPT}])

    assert provider.requests[0].json["messages"][0]["content"][0] == IMAGE and not leaks(provider)
    attributes = capture.calls[0].attributes
    assert (attributes["argus.phi.status"], attributes["argus.phi.clean"]) == ("unscanned", False)
    assert attributes["argus.garvis.verdict"] == "insufficient_evidence"


@pytest.mark.parametrize("mode", ["detect", "tokenize", "block"])
def test_a_permitted_host_gets_its_traffic_unchanged(argus, provider, client, mode):
    capture = argus(phi_mode=mode, toml='phi.permitted_hosts = ["127.0.0.1"]')
    provider.reply(chat_reply(PROMPT))
    chat(client)

    assert provider.requests[0].json["messages"] == user(PROMPT)
    attributes = capture.calls[0].attributes
    assert (attributes["argus.phi.status"], attributes["argus.garvis.safety"]) == ("permitted", 1)
    assert not capture.logs


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"phi_mode": "tokenise"}, "tokenise"), ({"phi_mode": "block", "toml": "[phi]\nalow = []"}, "alow")],
)
def test_bad_settings_refuse_calls_and_name_the_cause(argus, provider, client, options, cause):
    argus(**options)
    with pytest.raises(SettingsError, match=cause):
        chat(client, "Hello")
    assert not provider.requests


@pytest.mark.parametrize(("mode", "sent"), [("detect", 1), ("tokenize", 0), ("block", 0)])
def test_a_check_that_fails_sends_nothing_under_enforcement(argus, provider, client, monkeypatch, mode, sent):
    monkeypatch.delenv("ARGUS_RAISE_ERRORS")
    capture = argus(phi_mode=mode, toml='phi.recognizers = ["math:sqrt"]')
    try:
        chat(client, "A prompt that the recognizer chokes on")
    except PHIBlockedError:
        assert not sent
    assert len(provider.requests) == sent
    assert capture.total("argus.errors") > 0
    capture.close()


def test_the_audit_event_leads_to_the_code_whatever_the_sampler(argus, provider, client):
    from opentelemetry.sdk.trace.sampling import ALWAYS_OFF

    capture = argus(sampler=ALWAYS_OFF)
    provider.reply(error_reply(429))
    chat(client)

    (event,) = capture.logs
    assert (event.event_name, bool(event.trace_id)) == ("argus.phi.audit", True)
    assert {
        "argus.phi.status": "detected",
        "argus.phi.confidence": "high",
        "argus.phi.kinds": ("NAME", "SSN"),
        "argus.phi.locations": ("messages[0].content",),
        "argus.phi.mode": "detect",
        "code.file.path": __file__,
        "gen_ai.request.model": "gpt-4o",
        "server.address": "127.0.0.1",
    }.items() <= dict(event.attributes).items()
    assert event.attributes["code.function.name"].endswith(".chat")
    assert (
        capture.total("argus.phi.checks", {"argus.phi.status": "detected", "argus.phi.confidence": "high"})
        == 1
    )
    assert not capture.spans


@pytest.mark.parametrize("captured", [False, True])
def test_no_identifier_reaches_our_telemetry(argus, provider, client, caplog, captured):
    capture = argus(capture_message_content=captured)
    provider.reply(chat_reply(f"Yes, {NAME}.", [("find", {"ssn": SSN})]), error_reply(400, f"Bad: {NAME}"))
    chat(client, user=SSN)
    with pytest.raises(openai.BadRequestError, match=NAME), capture.tracer.start_as_current_span("handle"):
        chat(client)
    capture.finish()

    exported = [span.to_json() for span in capture.spans] + [
        f"{log.body} {dict(log.attributes)}" for log in capture.logs
    ]
    everything = "".join([*exported, capture.metrics_data().to_json(), caplog.text])
    assert not [word for word in (*NAME.split(), SSN) if word in everything]
    assert ("asks about her claim" in everything) == captured
    assert capture.calls[0].attributes["argus.phi.response_clean"] is False


def test_a_value_found_later_is_tokenized_in_earlier_turns_too(argus, provider, client):
    argus(phi_mode="tokenize")
    messages = [{"role": "system", "content": "Be brief."}]
    for content in ("look up qorvath", "and the balance?", "Patient name: Ilse Qorvath", "thanks"):
        messages += user(content)
        client.chat.completions.create(model="gpt-4o", messages=messages)
        messages.append({"role": "assistant", "content": "OK"})

    assert [b"orvath" in request.body for request in provider.requests] == [True, True, False, False]


ENVELOPES = {
    "headers": {"extra_headers": {"X-Patient-Name": NAME, "X-Team": "claims", "X-Gateway-Key": SSN[::-1]}},
    "query": {"extra_query": {"ssn": SSN, "team": "claims", "api-version": "2024-10-21"}},
}


@pytest.mark.parametrize("location", ENVELOPES)
def test_the_apps_own_headers_and_query_are_tokenized_on_every_attempt(argus, provider, client, location):
    capture = argus(phi_mode="tokenize")
    provider.reply(error_reply(429))
    chat(client, "Hello", **ENVELOPES[location])

    for request in provider.requests:
        sent = unquote(f"{request.path} {request.headers}")
        assert len(TOKEN.findall(sent)) == 1 and NAME not in sent and SSN not in sent
        assert "claims" in sent and (SSN[::-1] in sent or "api-version=2024-10-21" in sent)
    assert capture.calls[0].attributes["argus.phi.locations"] == (location,)
    assert (
        len(provider.requests),
        capture.total("argus.phi.checks", {"argus.phi.direction": "request"}),
    ) == (2, 1)


def test_a_header_is_checked_beside_an_allowed_upload(argus, provider, client):
    argus(phi_mode="tokenize", toml='phi.allow_unscanned = ["file"]')
    with pytest.raises(PHIBlockedError, match="NAME"):
        client.files.create(file=("batch.jsonl", b"{}"), purpose="batch", **ENVELOPES["headers"])
    assert not provider.requests


def test_the_headers_of_other_clients_are_tokenized_and_the_callers_stay(argus, provider):
    import litellm
    from google import genai

    argus(phi_mode="tokenize")
    headers = {"X-Patient-Name": NAME}
    provider.reply(replies.Generate().whole(Says()), replies.Messages().whole(Says()))
    with genai.Client(api_key="key", http_options={"base_url": provider.url, "headers": headers}) as gemini:
        gemini.models.generate_content(model="gemini-2.5-flash", contents="Hello")
    litellm.completion(
        "anthropic/claude-sonnet-4-5",
        user("Hello"),
        api_base=provider.url,
        api_key="key",
        extra_headers=headers,
    )

    assert [bool(TOKEN.fullmatch(sent.headers["x-patient-name"])) for sent in provider.requests] == [
        True,
        True,
    ]
    assert headers["X-Patient-Name"] == NAME


def test_a_bare_answer_is_read_by_the_question_that_the_provider_holds(argus, provider, client):
    argus(phi_mode="tokenize")
    provider.reply(
        replies.Responses().whole(Says("What is your member ID?")), replies.Responses().whole(Says())
    )
    question = client.responses.create(model="gpt-4o", input="Is this covered?")
    client.responses.create(model="gpt-4o", input="88412207", previous_response_id=question.id)
    assert TOKEN.fullmatch(provider.requests[1].json["input"])


def test_an_answer_that_is_fetched_later_is_restored(argus, provider, client):
    argus(phi_mode="tokenize")
    provider.reply(
        Reply({"id": "resp_1", "status": "queued", "output": []}),
        lambda _: replies.Responses().whole(Says(TOKEN.findall(provider.requests[0].body.decode())[0])),
    )
    queued = client.responses.create(model="gpt-4o", input=PROMPT, background=True)
    assert client.responses.retrieve(queued.id).output_text == NAME


def test_an_id_or_code_that_echoes_a_patient_is_masked(argus, provider, client):
    capture = argus()
    reply = chat_reply(tool_calls=[("find", {})])
    reply.body["id"] = f"chatcmpl-{SSN}"
    reply.body["choices"][0]["finish_reason"] = "Okonkwo"
    reply.body["choices"][0]["message"]["tool_calls"][0]["id"] = f"call_{SSN}"
    provider.reply(reply)
    chat(client)

    attributes = capture.calls[0].attributes
    assert attributes["gen_ai.response.id"] == "chatcmpl-[SSN]"
    assert attributes["gen_ai.response.finish_reasons"] == ("[NAME]",)
    assert attributes["argus.tool_calls.ids"] == ("call_[SSN]",)


def test_an_image_leaves_groundedness_absent_with_phi_off_too(argus, provider, client):
    capture = argus(phi_mode="off")
    provider.reply(chat_reply("The total is $310."))
    chat(client, [IMAGE, {"type": "text", "text": "The bill is from the cardiology clinic."}])
    assert "argus.garvis.groundedness" not in capture.calls[0].attributes


def test_what_a_token_lays_bare_is_tokenized_too(argus, provider, client):
    argus(phi_mode="tokenize")
    chat(client, f"{SSN}Dr. Rao")
    assert not leaks(provider)
