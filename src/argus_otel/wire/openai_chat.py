"""OpenAI's chat completions, which many other servers speak too, and its older text completions."""

from dataclasses import replace

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall
from argus_otel.wire.format import JSON, Format, as_json, parameters, text_of


def read_request(body: JSON) -> Request:
    messages = [_message(message) for message in body.get("messages") or ()]
    if "prompt" in body:
        messages.append(Message("user", text_of(body["prompt"])))
    functions = [tool[tool.get("type", "function")] for tool in body.get("tools") or ()]
    declared = body.get("response_format") or {}
    return Request(
        messages=messages,
        tools={
            tool["name"]: tool.get("parameters") or {}
            for tool in (*functions, *(body.get("functions") or ()))
        },
        output_schema=output_schema(declared.get("type"), declared.get("json_schema")),
        parameters=parameters(body),
        partial="web_search_options" in body or "data_sources" in body,
    )


def output_schema(kind: str | None, declaration: JSON) -> JSON:
    return (declaration or {}).get("schema", {}) if kind in ("json_schema", "json_object") else None


def _message(message: JSON) -> Message:
    role, text = message.get("role"), text_of(message.get("content"))
    if role == "assistant":
        calls = _calls(message)
        return Message(role, text, tuple(map(_tool_call, calls)) if calls else ())
    if role in ("tool", "function"):
        return Message("tool", text, tool_call_id=message.get("tool_call_id") or "")
    return Message("system" if role in ("system", "developer") else "user", text)


def _calls(message: JSON) -> JSON:
    if legacy := message.get("function_call"):
        return [{"function": legacy}]
    return message.get("tool_calls")


def _tool_call(call: JSON) -> ToolCall:
    function = call.get("function") or call["custom"]
    arguments = function.get("arguments", function.get("input", ""))
    return ToolCall(call.get("id") or "", function["name"], as_json(arguments))


def read_reply(reply: JSON, draft: Draft) -> None:
    """Reads a whole reply and a stream's chunk alike."""
    if error := reply.get("error"):
        draft.fail(error)
    if not draft.answer.id:
        draft.identify(reply.get("id"), reply.get("model"), reply.get("service_tier"))
    if usage := reply.get("usage"):
        read_usage(usage, "prompt_tokens", "completion_tokens", draft)
    for choice in reply.get("choices") or ():
        number = choice.get("index") or 0
        if message := choice.get("delta") or choice.get("message"):
            draft.text((number, "content"), message, "content")
            if len(message) > 1 or "content" not in message:
                _read_extras(number, message, draft)
        else:
            draft.text((number, "content"), choice, "text")
        if reason := choice.get("finish_reason"):
            draft.finish(reason, number)


def read_usage(usage: JSON, input_key: str, output_key: str, draft: Draft) -> None:
    inputs, outputs = usage.get(f"{input_key}_details") or {}, usage.get(f"{output_key}_details") or {}
    draft.bill(
        input=usage.get(input_key),
        output=usage.get(output_key),
        cache_read=inputs.get("cached_tokens"),
        cache_write=inputs.get("cache_write_tokens"),
        reasoning=outputs.get("reasoning_tokens"),
        input_audio=inputs.get("audio_tokens"),
        output_audio=outputs.get("audio_tokens"),
    )


def _read_extras(number: int, message: JSON, draft: Draft) -> None:
    draft.text((number, "refusal"), message, "refusal")
    draft.text((number, "audio"), message.get("audio") or {}, "transcript")
    draft.reasoning(message.get("reasoning_content") or message.get("reasoning"))
    for position, call in enumerate(_calls(message) or ()):
        block = (number, call.get("index", position))
        function = call.get("function") or call.get("custom") or {}
        draft.tool(block, call.get("id"), function.get("name"))
        draft.arguments(block, function, "arguments")
        draft.text(block, function, "input")


CHAT = Format("chat", "openai", read_request, read_reply, read_reply)
TEXT = replace(CHAT, operation="text_completion")
