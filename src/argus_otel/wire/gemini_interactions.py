"""Gemini's Interactions API."""

from argus_otel.wire.draft import Draft
from argus_otel.wire.exchange import Message, Request, ToolCall
from argus_otel.wire.format import JSON, Format, add_turn, as_json, as_list, parameters, system, text_of
from argus_otel.wire.gemini import bill_media
from argus_otel.wire.openai_responses import flat_tools


def read_request(body: JSON) -> Request:
    messages = system(body.get("system_instruction"))
    for step in as_list(body.get("input")):
        kind = "text" if isinstance(step, str) else step.get("type")
        if kind == "function_call":
            add_turn(messages, True, "", [ToolCall(step["id"], step["name"], as_json(step.get("arguments")))])
        elif kind == "function_result":
            result = step.get("result")
            text = as_json(result) if isinstance(result, dict) else text_of(result)
            messages.append(
                Message("tool", text, tool_call_id=step["call_id"], is_error=bool(step.get("is_error")))
            )
        else:
            add_turn(messages, kind == "model_output", text_of(step))
    schemas = [declared.get("schema") for declared in as_list(body.get("response_format"))]
    return Request(
        messages=messages,
        tools=flat_tools(body),
        output_schema=next(filter(None, schemas), None),
        continues=body.get("previous_interaction_id") or "",
        parameters=parameters(body.get("generation_config")),
        partial="agent" in body or "cached_content" in body,
    )


def read_reply(reply: JSON, draft: Draft) -> None:
    for position, step in enumerate(reply.get("steps") or ()):
        _read_step((0, position), step, draft)
    _read_ending(reply, draft)


def _read_step(block: tuple[int, int], step: JSON, draft: Draft) -> None:
    if step.get("type") == "model_output":
        for content in step.get("content") or ():
            draft.text(block, content, "text")
    elif step.get("type") == "thought":
        draft.reasoning(text_of(step.get("summary")))
    elif step.get("type") == "function_call" and step.get("arguments"):
        draft.whole_tool(step.get("id"), step.get("name"), as_json(step["arguments"]))
    elif step.get("type") == "function_call":
        draft.tool(block, step.get("id"), step.get("name"))


def _read_ending(interaction: JSON, draft: Draft) -> None:
    draft.identify(interaction.get("id"), interaction.get("model"))
    if interaction.get("status") == "failed":
        draft.fail(next(iter(interaction.get("errors") or ()), None))
    usage = interaction.get("usage") or {}
    if "total_input_tokens" in usage:
        draft.bill(
            input=usage["total_input_tokens"] + usage.get("total_tool_use_tokens", 0),
            output=usage.get("total_output_tokens", 0) + usage.get("total_thought_tokens", 0),
            cache_read=usage.get("total_cached_tokens"),
            reasoning=usage.get("total_thought_tokens"),
        )
        bill_media(
            draft, *(usage.get(f"{side}_tokens_by_modality") for side in ("input", "cached", "output"))
        )
    draft.end(interaction.get("status"))


def read_event(event: JSON, draft: Draft) -> None:
    kind, block = event.get("event_type"), (0, event.get("index", 0))
    if kind == "step.delta":
        delta = event["delta"]
        if delta.get("type") == "text":
            draft.text(block, delta, "text")
        elif delta.get("type") == "arguments_delta":
            draft.arguments(block, delta, "arguments")
        elif delta.get("type") == "thought_summary":
            draft.reasoning(text_of(delta.get("content")))
    elif kind == "step.start":
        _read_step(block, event["step"], draft)
    elif kind == "step.stop":
        draft.close()
    elif kind == "interaction.created":
        draft.identify(event["interaction"].get("id"), event["interaction"].get("model"))
    elif kind == "interaction.completed":
        _read_ending(event["interaction"], draft)
    elif error := event.get("error"):
        draft.fail(error)


INTERACTIONS = Format(
    "chat",
    "gcp.gemini",
    read_request,
    read_reply,
    read_event,
    last_event=b"interaction.completed",
    holds_history=True,
)
