"""Anthropic's Messages API, on its own hosts, Bedrock and Vertex."""

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall
from argus_otel.wire.format import JSON, Format, add_turn, as_json, as_list, parameters, system, text_of


def read_request(body: JSON) -> Request:
    messages = system(body.get("system"))
    for message in body.get("messages") or ():
        others, calls = [], []
        for block in as_list(message.get("content")):
            kind = "text" if isinstance(block, str) else block.get("type")
            if kind == "tool_use":
                calls.append(ToolCall(block["id"], block["name"], as_json(block.get("input"))))
            elif kind == "tool_result":
                text, failed = text_of(block.get("content")), bool(block.get("is_error"))
                messages.append(Message("tool", text, tool_call_id=block["tool_use_id"], is_error=failed))
            elif kind in ("text", "document", "search_result"):
                others.append(block)
        add_turn(messages, message.get("role") == "assistant", text_of(others), calls)
    declared = (body.get("output_config") or {}).get("format") or body.get("output_format") or {}
    return Request(
        messages=messages,
        tools={
            tool.get("name") or tool["type"]: tool.get("input_schema") for tool in body.get("tools") or ()
        },
        output_schema=declared.get("schema"),
        parameters=parameters(body),
        partial=bool(body.get("mcp_servers")),
    )


def read_reply(reply: JSON, draft: Draft) -> None:
    if error := reply.get("error"):
        draft.fail(error)
        return
    draft.identify(reply.get("id"), reply.get("model"))
    _read_usage(reply.get("usage") or {}, draft)
    for position, block in enumerate(reply["content"]):
        if block.get("type") == "tool_use":
            draft.whole_tool(block.get("id"), block.get("name"), as_json(block.get("input")))
        draft.text((0, position), block, "text")
        draft.reasoning(block.get("thinking"))
    draft.finish(reply.get("stop_reason"))


def _read_usage(usage: JSON, draft: Draft) -> None:
    draft.bill_apart(
        usage.get("input_tokens"),
        usage.get("cache_read_input_tokens"),
        usage.get("cache_creation_input_tokens"),
    )
    draft.bill(
        output=usage.get("output_tokens"),
        cache_write_1h=(usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens"),
        web_searches=(usage.get("server_tool_use") or {}).get("web_search_requests"),
    )


def read_event(event: JSON, draft: Draft) -> None:
    kind, block = event.get("type"), (0, event.get("index", 0))
    if kind == "content_block_delta":
        delta = event["delta"]
        if "text" in delta:
            draft.text(block, delta, "text")
        elif "thinking" in delta:
            draft.reasoning(delta["thinking"])
        else:  # the provider's own tools stream their input too; they are no steps of the app
            draft.arguments(block if draft.is_tool(block) else (1, block[1]), delta, "partial_json")
    elif kind == "content_block_start":
        opened = event["content_block"]
        if opened.get("type") == "tool_use":
            draft.tool(block, opened.get("id"), opened.get("name"))
        draft.text(block, opened, "text")
    elif kind == "content_block_stop":
        draft.close(0)
        draft.close(1)
    elif kind == "message_start":
        draft.identify(event["message"].get("id"), event["message"].get("model"))
        # The output count here is a placeholder, which must not stand as the bill of a stream closed early.
        _read_usage((event["message"].get("usage") or {}) | {"output_tokens": None}, draft)
    elif kind == "message_delta":
        _read_usage(event.get("usage") or {}, draft)
        if reason := event["delta"].get("stop_reason"):
            draft.end(reason)
    elif kind == "message_stop":
        draft.end()
    elif error := event.get("error"):
        draft.fail(error)


MESSAGES = Format("chat", "anthropic", read_request, read_reply, read_event, last_event=b"message_delta")
