"""Properties of the parsers, on replies cut anywhere and JSON of any shape."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from argus_otel.wire.fields import Field, fields, items
from argus_otel.wire.reply import ReplyReader
from argus_otel.wire.routes import route
from tests.clients import replies
from tests.clients.replies import Says

WIRES = {
    "/chat/completions": replies.Chat(),
    "/responses": replies.Responses(),
    "/v1/messages": replies.Messages(),
    "/model/claude/invoke": replies.MessagesOnBedrock(),
    "/model/claude/converse": replies.Converse(),
    "/models/gemini:generateContent": replies.Generate(),
    "/interactions": replies.Interactions(),
}
KEYS = st.sampled_from(
    "choices delta message content text usage output candidates parts steps index error toolUse extra".split()
)


def json_of(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4)
    )


def read(path, chunks):
    reader = ReplyReader(route(path).format, {})
    for chunk in chunks:
        reader.feed(chunk)
    return reader.answer(whole=True)


@pytest.mark.parametrize("path", WIRES)
@settings(max_examples=25)
@given(text=st.text(min_size=1, max_size=40), piece=st.integers(1, 9), size=st.integers(1, 300))
def test_a_stream_cut_anywhere_reads_as_the_whole_reply(path, text, piece, size):
    wire, says = WIRES[path], Says(text, {"note": text}, piece)
    data = b"".join(wire.stream(says).body)
    streamed = read(path, [data[start : start + size] for start in range(0, len(data), size)])
    whole = read(path, [json.dumps(wire.document(says)).encode()])

    assert streamed.text == whole.text == text
    assert (streamed.usage, streamed.complete, streamed.error) == (whole.usage, True, "")
    assert [json.loads(answer.tool_calls[0].arguments) for answer in (streamed, whole)] == [
        says.arguments
    ] * 2


@pytest.mark.parametrize("path", WIRES)
@settings(max_examples=60)
@given(value=json_of(st.none() | st.booleans() | st.integers() | st.text(max_size=3)))
def test_a_reply_of_any_shape_gives_an_answer(path, value):
    for chunk in (json.dumps(value).encode(), replies.sse(value)):
        answer = read(path, [chunk])
        assert isinstance(answer.text + answer.other_text + answer.error, str)


@given(body=st.dictionaries(KEYS.filter(lambda key: key != "index"), json_of(st.just("SECRET"))))
def test_every_string_of_a_body_is_in_some_field(body):
    body = json.loads(json.dumps(body).replace('"index"', '"other"'))
    history, rest = items(body)
    found = [field for item in history + rest for field in fields(*item) if isinstance(field, Field)]
    assert sum(field.text.count("SECRET") for field in found) == json.dumps(body).count("SECRET")
