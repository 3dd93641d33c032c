"""Bedrock's Converse API. A stream event is `{its type: its payload}`."""

from argus_otel.wire import codec
from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall
from argus_otel.wire.format import JSON, Format, add_turn, as_json, parameters, system, text_of


def read_request(body: JSON) -> Request:
    messages = system(body.get("system"))
    for message in body.get("messages") or ():
        others, calls = [], []
        for block in message["content"]:
            if use := block.get("toolUse"):
                calls.append(ToolCall(use["toolUseId"], use["name"], as_json(use.get("input"))))
            elif result := block.get("toolResult"):
                text, failed = text_of(result.get("content")), result.get("status") == "error"
                messages.append(Message("tool", text, tool_call_id=result["toolUseId"], is_error=failed))
            else:
                others.append((block.get("guardContent") or {}).get("text") or block)
        add_turn(messages, message.get("role") == "assistant", text_of(others), calls)
    specs = [
        tool["toolSpec"] for tool in (body.get("toolConfig") or {}).get("tools") or () if "toolSpec" in tool
    ]
    structure = ((body.get("outputConfig") or {}).get("textFormat") or {}).get("structure") or {}
    return Request(
        messages=messages,
        tools={spec["name"]: spec["inputSchema"].get("json") or {} for spec in specs},
        output_schema=codec.decode(structure["jsonSchema"]["schema"]) if structure else None,
        parameters=parameters(body.get("inferenceConfig")),
        partial="promptVariables" in body,
    )


def read_reply(reply: JSON, draft: Draft) -> None:
    _read_usage(reply.get("usage") or {}, draft)
    for position, block in enumerate(reply["output"]["message"]["content"]):
        if use := block.get("toolUse"):
            draft.whole_tool(use.get("toolUseId"), use.get("name"), as_json(use.get("input")))
        elif thought := block.get("reasoningContent"):
            draft.reasoning(text_of(thought.get("reasoningText")))
        draft.text((0, position), block, "text")
    draft.finish(reply.get("stopReason"))


def _read_usage(usage: JSON, draft: Draft) -> None:
    draft.bill_apart(
        usage.get("inputTokens"),
        usage.get("cacheReadInputTokens", usage.get("cacheReadInputTokenCount")),
        usage.get("cacheWriteInputTokens", usage.get("cacheWriteInputTokenCount")),
    )
    hour_long = [entry["inputTokens"] for entry in usage.get("cacheDetails") or () if entry["ttl"] == "1h"]
    draft.bill(output=usage.get("outputTokens"), cache_write_1h=sum(hour_long) or None)


def read_event(event: JSON, draft: Draft) -> None:
    if piece := event.get("contentBlockDelta"):
        block, delta = (0, piece.get("contentBlockIndex", 0)), piece["delta"]
        draft.text(block, delta, "text")
        draft.arguments(block, delta.get("toolUse") or {}, "input")
        draft.reasoning((delta.get("reasoningContent") or {}).get("text"))
    elif opened := event.get("contentBlockStart"):
        if use := opened["start"].get("toolUse"):
            draft.tool((0, opened.get("contentBlockIndex", 0)), use.get("toolUseId"), use.get("name"))
    elif "contentBlockStop" in event:
        draft.close()
    elif stop := event.get("messageStop"):
        draft.finish(stop.get("stopReason"))
    elif metadata := event.get("metadata"):
        _read_usage(metadata.get("usage") or {}, draft)
        draft.end()
    elif error := event.get("error"):
        draft.fail(error)


CONVERSE = Format(
    "chat",
    "aws.bedrock",
    read_request,
    read_reply,
    read_event,
    last_event=b"metadata",
    error_event=b":exception-type",
)
