"""OpenAI's Responses API."""

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall
from argus_otel.wire.format import JSON, Format, add_turn, as_json, as_list, parameters, system, text_of
from argus_otel.wire.openai_chat import output_schema, read_usage

_CALLS = {"function_call": "arguments", "custom_tool_call": "input"}
_RESULTS = ("function_call_output", "custom_tool_call_output")
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


def read_request(body: JSON) -> Request:
    messages = system(body.get("instructions"))
    partial = bool(body.get("prompt"))
    for item in as_list(body.get("input")):
        kind = "text" if isinstance(item, str) else item.get("type", "message")
        if kind == "text":
            add_turn(messages, False, item)
        elif kind in _CALLS:
            add_turn(
                messages, True, "", [ToolCall(item["call_id"], item["name"], as_json(item[_CALLS[kind]]))]
            )
        elif kind in _RESULTS:
            messages.append(Message("tool", text_of(item.get("output")), tool_call_id=item["call_id"]))
        elif item.get("role") in ("system", "developer"):
            messages += system(item["content"])
        elif kind == "message":
            add_turn(messages, item.get("role") == "assistant", text_of(item.get("content")))
        elif kind != "reasoning":
            partial = True
    conversation = body.get("conversation")
    declared = (body.get("text") or {}).get("format") or {}
    return Request(
        messages=messages,
        tools=flat_tools(body),
        output_schema=output_schema(declared.get("type"), declared),
        continues=body.get("previous_response_id")
        or (conversation["id"] if isinstance(conversation, dict) else conversation or ""),
        parameters=parameters(body),
        partial=partial,
    )


def flat_tools(body: JSON) -> dict[str, JSON]:
    return {
        tool.get("name") or tool["type"]: (tool.get("parameters") or {})
        if tool["type"] in ("function", "custom")
        else None
        for tool in body.get("tools") or ()
    }


def read_reply(reply: JSON, draft: Draft) -> None:
    for position, item in enumerate(reply.get("output") or ()):
        if item.get("type") in _CALLS:
            draft.whole_tool(item.get("call_id"), item.get("name"), as_json(item[_CALLS[item["type"]]]))
        elif item.get("type") == "reasoning":
            draft.reasoning(text_of(as_list(item.get("summary")) + as_list(item.get("content"))))
        elif item.get("type") == "message":
            for part in item["content"]:
                draft.text((0, position), part, "text")
                draft.text((0, position), part, "refusal")
    _read_ending(reply, draft)


def _read_ending(reply: JSON, draft: Draft) -> None:
    draft.identify(reply.get("id"), reply.get("model"), reply.get("service_tier"))
    if error := reply.get("error"):
        draft.fail(error)
    if usage := reply.get("usage"):
        read_usage(usage, "input_tokens", "output_tokens", draft)
        draft.bill(web_searches=sum(map(_is_search, reply.get("output") or ())))
    draft.end((reply.get("incomplete_details") or {}).get("reason") or reply.get("status"))


def _is_search(item: JSON) -> bool:
    """Opening a page, or finding in one, is free."""
    return bool(
        item.get("type") == "web_search_call" and (item.get("action") or {}).get("type", "search") == "search"
    )


def read_event(event: JSON, draft: Draft) -> None:
    kind, block = event.get("type", "error"), (0, event.get("output_index", 0))
    if kind in (
        "response.output_text.delta",
        "response.refusal.delta",
        "response.custom_tool_call_input.delta",
    ):
        draft.text(block, event, "delta")
    elif kind == "response.function_call_arguments.delta":
        draft.arguments(block, event, "delta")
    elif kind in ("response.reasoning_summary_text.delta", "response.reasoning_text.delta"):
        draft.reasoning(event.get("delta"))
    elif kind == "response.created":
        draft.identify(event["response"].get("id"), event["response"].get("model"))
    elif kind == "response.output_item.added" and event["item"].get("type") in _CALLS:
        draft.tool(block, event["item"].get("call_id"), event["item"].get("name"))
    elif kind.endswith(".done"):
        draft.close()
    elif kind in _ENDINGS and event["response"].get("output"):
        draft.restart()  # the last event repeats the whole answer, and some servers send no deltas
        read_reply(event["response"], draft)
    elif kind in _ENDINGS:
        _read_ending(event["response"], draft)
    elif kind == "error":
        draft.fail(event.get("error") or event)


RESPONSES = Format(
    "chat",
    "openai",
    read_request,
    read_reply,
    read_event,
    last_event=b"response.completed",
    holds_history=True,
)
