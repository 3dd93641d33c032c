"""Gemini's generateContent, on the Gemini API and Vertex."""

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall
from argus_otel.wire.format import JSON, Format, add_turn, as_json, as_list, parameters, system, text_of


def _get(holder: JSON, camel: str, snake: str) -> JSON:
    """The API takes both spellings, and LiteLLM sends the second."""
    return holder.get(camel) or holder.get(snake)


def read_request(body: JSON) -> Request:
    messages = system((_get(body, "systemInstruction", "system_instruction") or {}).get("parts"))
    for content in as_list(body.get("contents")):
        texts, calls = [], []
        # Ids are optional here and frameworks invent them, so a call goes by its name.
        for part in as_list(content.get("parts")):
            if call := _get(part, "functionCall", "function_call"):
                calls.append(ToolCall(call["name"], call["name"], as_json(call.get("args") or {})))
            elif result := _get(part, "functionResponse", "function_response"):
                messages.append(_result(result["name"], result.get("response") or {}))
            elif not part.get("thought"):
                texts.append(part)
        add_turn(messages, content.get("role") == "model", text_of(texts), calls)
    config = _get(body, "generationConfig", "generation_config") or {}
    schema = _get(config, "responseJsonSchema", "response_json_schema") or _get(
        config, "responseSchema", "response_schema"
    )
    wants_json = _get(config, "responseMimeType", "response_mime_type") == "application/json"
    return Request(
        messages=messages,
        tools=_tools(as_list(body.get("tools"))),
        output_schema=(schema or {}) if wants_json else None,
        parameters=parameters(config),
        partial=bool(body.get("cachedContent")),
    )


def _result(name: str, response: JSON) -> Message:
    # The SDK wraps a function's plain return value, which would hide a leading "Error".
    value = next(iter(response.values())) if len(response) == 1 else None
    text = value if isinstance(value, str) else as_json(response)
    return Message("tool", text, tool_call_id=name, is_error=bool(response.get("error")))


def _tools(tools: list[JSON]) -> dict[str, JSON]:
    offered: dict[str, JSON] = {}
    for tool in tools:
        functions = _get(tool, "functionDeclarations", "function_declarations")
        if not functions:
            offered |= dict.fromkeys(tool)
        for function in functions or ():
            schema = function.get("parameters") or _get(
                function, "parametersJsonSchema", "parameters_json_schema"
            )
            offered[function["name"]] = schema or {}
    return offered


def read_reply(reply: JSON, draft: Draft) -> None:
    """Reads a whole reply and a stream's chunk alike."""
    if error := reply.get("error"):
        draft.fail(error)
    draft.identify(reply.get("responseId"), reply.get("modelVersion"))
    usage = reply.get("usageMetadata") or {}
    if "promptTokenCount" in usage:
        draft.bill(
            input=usage["promptTokenCount"] + usage.get("toolUsePromptTokenCount", 0),
            output=usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0),
            cache_read=usage.get("cachedContentTokenCount"),
            reasoning=usage.get("thoughtsTokenCount"),
        )
        details = ("promptTokensDetails", "cacheTokensDetails", "candidatesTokensDetails")
        bill_media(draft, *map(usage.get, details))
    for candidate in reply.get("candidates") or ():
        number = candidate.get("index", 0)
        for part in (candidate.get("content") or {}).get("parts") or ():
            if part.get("thought"):
                draft.reasoning(part.get("text"))
            elif call := part.get("functionCall"):
                draft.whole_tool(call.get("name"), call.get("name"), as_json(call.get("args") or {}), number)
            else:
                draft.text((number, "text"), part, "text")
        if reason := candidate.get("finishReason"):
            draft.finish(reason, number)
    if reason := (reply.get("promptFeedback") or {}).get("blockReason"):
        draft.finish(reason)


def bill_media(draft: Draft, *details: JSON) -> None:
    """Takes the tokens by modality of the input, of its cached part and of the output."""
    sent, cached, made = (
        {
            str(part.get("modality")).upper(): part.get("tokenCount") or part.get("tokens") or 0
            for part in parts or ()
        }
        for parts in details
    )
    draft.bill(
        input_audio=sent.get("AUDIO", 0) - cached.get("AUDIO", 0),
        output_audio=made.get("AUDIO"),
        output_image=made.get("IMAGE"),
    )


GENERATE = Format("generate_content", "gcp.gemini", read_request, read_reply, read_reply)
