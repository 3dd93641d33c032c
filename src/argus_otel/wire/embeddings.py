"""Embeddings of every provider. There is no answer to read, only a bill."""

from typing import TypedDict

import msgspec

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request
from argus_otel.wire.format import JSON, Format, as_list, text_of


class _Reply(TypedDict, total=False):
    """Naming the fields lets the decoder skip the vectors, which are nearly all of the bytes."""

    model: JSON
    error: JSON
    usage: JSON
    usageMetadata: JSON
    inputTextTokenCount: JSON


def read_request(body: JSON) -> Request:
    inputs = [body.get("input"), body.get("inputText"), body.get("texts"), body.get("instances")]
    inputs += [(request.get("content") or {}).get("parts") for request in body.get("requests") or [body]]
    texts = [text_of(item) for items in inputs for item in as_list(items) if isinstance(item, str | dict)]
    return Request(messages=[Message("user", text) for text in texts])


def read_reply(reply: JSON, draft: Draft) -> None:
    if error := reply.get("error"):
        draft.fail(error)
    draft.identify(None, reply.get("model"))
    draft.bill(input=(reply.get("usage") or {}).get("prompt_tokens"))
    draft.bill(input=(reply.get("usageMetadata") or {}).get("promptTokenCount"))
    draft.bill(input=reply.get("inputTextTokenCount"))


EMBEDDINGS = Format(
    "embeddings",
    "openai",
    read_request,
    read_reply,
    read_reply,
    decode_reply=msgspec.json.Decoder(_Reply).decode,
)
