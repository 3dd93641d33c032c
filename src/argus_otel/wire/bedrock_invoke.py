"""Bedrock's InvokeModel, where each model family brings its own JSON."""

from argus_otel.wire import anthropic, bedrock_converse, openai_chat
from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request
from argus_otel.wire.format import JSON, Format, parameters

_NOVA_EVENTS = {
    "messageStart",
    "contentBlockStart",
    "contentBlockDelta",
    "contentBlockStop",
    "messageStop",
    "metadata",
}
# Titan, Llama, Mistral, Cohere and early Claude take one string and give one back.
_PROMPTS = ("inputText", "prompt", "message")
_RESULT_LISTS = ("results", "outputs", "generations")
_TEXTS = ("outputText", "generation", "completion", "text")
_REASONS = ("completionReason", "stop_reason", "finish_reason")


def read_request(body: JSON) -> Request:
    if "messages" not in body:
        prompts = [Message("user", body[key]) for key in _PROMPTS if isinstance(body.get(key), str)]
        return Request(messages=prompts, parameters=parameters(body), partial="documents" in body)
    if "anthropic_version" in body:
        return anthropic.read_request(body)
    content = body["messages"][-1].get("content")
    is_nova = isinstance(content, list) and "type" not in content[0]
    return bedrock_converse.read_request(body) if is_nova else openai_chat.read_request(body)


def read_reply(reply: JSON, draft: Draft) -> None:
    if reply.get("type") == "message":
        anthropic.read_reply(reply, draft)
    elif "output" in reply:
        bedrock_converse.read_reply(reply, draft)
    else:
        read_event(reply, draft)


def read_event(event: JSON, draft: Draft) -> None:
    if "error" in event or event.get("type", "completion") != "completion":
        anthropic.read_event(event, draft)
    elif "choices" in event:
        openai_chat.read_reply(event, draft)
    elif not _NOVA_EVENTS.isdisjoint(event):
        bedrock_converse.read_event(event, draft)
    else:
        _read_plain(event, draft)
    if totals := event.get("amazon-bedrock-invocationMetrics"):
        draft.bill_apart(
            totals.get("inputTokenCount"),
            totals.get("cacheReadInputTokenCount"),
            totals.get("cacheWriteInputTokenCount"),
        )
        draft.bill(output=totals.get("outputTokenCount"))
        draft.end()


def _read_plain(reply: JSON, draft: Draft) -> None:
    results = next(filter(None, map(reply.get, _RESULT_LISTS)), [reply])
    for number, result in enumerate(results):
        for key in _TEXTS:
            draft.text((number, key), result, key)
        if reason := next(filter(None, map(result.get, _REASONS)), None):
            draft.finish(reason, number)


INVOKE = Format("chat", "aws.bedrock", read_request, read_reply, read_event, error_event=b":exception-type")
