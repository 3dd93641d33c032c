"""One answer in each provider's format: 100 tokens in, 40 of them read from the cache, and 20 out."""

import json
import struct
from base64 import b64encode
from dataclasses import dataclass
from zlib import crc32

from tests.support.provider import Reply

SSE = "text/event-stream"
AWS = "application/vnd.amazon.eventstream"


@dataclass
class Says:
    text: str = "The claim was paid in full."
    arguments: dict | None = None
    """Of a call to the tool `look_up`."""
    piece: int = 5

    def pieces(self, text=None):
        text = self.text if text is None else text
        return [text[start : start + self.piece] for start in range(0, len(text), self.piece)]

    @property
    def json(self):
        return json.dumps(self.arguments)


def sse(event, name=None):
    return (f"event: {name}\n" if name else "").encode() + f"data: {json.dumps(event)}\n\n".encode()


def aws_frame(kind, payload, message_type="event"):
    names = {
        f":{message_type}-type": kind,
        ":message-type": message_type,
        ":content-type": "application/json",
    }
    headers = b"".join(
        bytes([len(name)]) + name.encode() + b"\x07" + len(value).to_bytes(2) + value.encode()
        for name, value in names.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack("!II", 16 + len(headers) + len(body), len(headers))
    message = prelude + crc32(prelude).to_bytes(4) + headers + body
    return message + crc32(message).to_bytes(4)


class Wire:
    content_type = SSE

    def whole(self, says):
        return Reply(self.document(says))

    def stream(self, says):
        return Reply([self.frame(event) for event in self.events(says)], content_type=self.content_type)

    def frame(self, event):
        return sse(event, event.get("type"))


class Chat(Wire):
    def usage(self):
        cached = {"cached_tokens": 40}
        return {
            "prompt_tokens": 100,
            "completion_tokens": 20,
            "total_tokens": 120,
            "prompt_tokens_details": cached,
        }

    def _body(self, kind, key, message, reason=None):
        choice = {"index": 0, key: message, "finish_reason": reason}
        return {
            "id": "chatcmpl-1",
            "object": kind,
            "created": 1,
            "model": "gpt-4o-2024-08-06",
            "choices": [choice],
        }

    def _call(self, arguments):
        function = {"name": "look_up", "arguments": arguments}
        return [{"index": 0, "id": "call_1", "type": "function", "function": function}]

    def document(self, says):
        message = {"role": "assistant", "content": says.text}
        if says.arguments:
            message["tool_calls"] = self._call(says.json)
        return self._body("chat.completion", "message", message, "stop") | {"usage": self.usage()}

    def events(self, says):
        deltas = [{"role": "assistant", "content": ""}, *({"content": piece} for piece in says.pieces())]
        if says.arguments:
            deltas.append({"tool_calls": self._call("")})
            deltas += [
                {"tool_calls": [{"index": 0, "function": {"arguments": p}}]} for p in says.pieces(says.json)
            ]
        yield from (self._body("chat.completion.chunk", "delta", delta) for delta in deltas)
        yield self._body("chat.completion.chunk", "delta", {}, "stop")
        yield self._body("chat.completion.chunk", "delta", {}) | {"choices": [], "usage": self.usage()}

    def stream(self, says):
        reply = super().stream(says)
        reply.body.append(b"data: [DONE]\n\n")
        return reply

    def error(self, message):
        return sse({"error": {"type": "server_error", "message": message}})


class Responses(Wire):
    def document(self, says):
        part = {"type": "output_text", "text": says.text, "annotations": []}
        output = [
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
        ]
        if says.arguments:
            call = {"call_id": "call_1", "name": "look_up", "arguments": says.json}
            output.append({"type": "function_call", "id": "fc_1", **call})
        usage = {
            "input_tokens": 100,
            "output_tokens": 20,
            "total_tokens": 120,
            "input_tokens_details": {"cached_tokens": 40},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
        heading = {"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-4o-2024-08-06"}
        return heading | {"status": "completed", "output": output, "usage": usage}

    def events(self, says):
        whole = self.document(says)
        message, part = whole["output"][0], whole["output"][0]["content"][0]
        at = {"output_index": 0, "content_index": 0, "item_id": "msg_1"}
        yield {
            "type": "response.created",
            "response": whole | {"output": [], "usage": None, "status": "in_progress"},
        }
        yield {"type": "response.output_item.added", "output_index": 0, "item": message | {"content": []}}
        yield {"type": "response.content_part.added", **at, "part": part | {"text": ""}}
        for piece in says.pieces():
            yield {"type": "response.output_text.delta", **at, "delta": piece, "logprobs": []}
        yield {"type": "response.output_text.done", **at, "text": says.text, "logprobs": []}
        if says.arguments:
            at = {"output_index": 1, "item_id": "fc_1"}
            yield {"type": "response.output_item.added", **at, "item": whole["output"][1] | {"arguments": ""}}
            for piece in says.pieces(says.json):
                yield {"type": "response.function_call_arguments.delta", **at, "delta": piece}
            yield {"type": "response.function_call_arguments.done", **at, "arguments": says.json}
        yield {"type": "response.completed", "response": whole}

    def error(self, message):
        return sse({"type": "error", "code": "server_error", "message": message}, "error")


class Messages(Wire):
    def document(self, says):
        content = [{"type": "text", "text": says.text}]
        if says.arguments:
            content.append({"type": "tool_use", "id": "toolu_1", "name": "look_up", "input": says.arguments})
        usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 20}
        heading = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": "claude-sonnet-4-5-20250929",
        }
        return heading | {"content": content, "stop_reason": "end_turn", "usage": usage}

    def events(self, says):
        whole = self.document(says)
        opening = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
        yield {"type": "message_start", "message": whole | opening}
        blocks = [({"type": "text", "text": ""}, [{"type": "text_delta", "text": p} for p in says.pieces()])]
        if says.arguments:
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in says.pieces(says.json)]
            blocks.append((whole["content"][1] | {"input": {}}, deltas))
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 20}}
        yield {"type": "message_stop"}

    def error(self, message):
        return sse({"type": "error", "error": {"type": "overloaded_error", "message": message}}, "error")


class MessagesOnBedrock(Messages):
    content_type = AWS

    def frame(self, event):
        return aws_frame("chunk", {"bytes": b64encode(json.dumps(event).encode()).decode()})

    def error(self, message):
        return aws_frame("modelStreamErrorException", {"message": message}, "exception")


class Converse(MessagesOnBedrock):
    def document(self, says):
        content = [{"text": says.text}]
        if says.arguments:
            content.append({"toolUse": {"toolUseId": "tool_1", "name": "look_up", "input": says.arguments}})
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": 60, "cacheReadInputTokens": 40, "outputTokens": 20, "totalTokens": 120},
            "metrics": {"latencyMs": 1},
        }

    def events(self, says):
        yield {"messageStart": {"role": "assistant"}}
        for piece in says.pieces():
            yield {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": piece}}}
        yield {"contentBlockStop": {"contentBlockIndex": 0}}
        if says.arguments:
            start = {"toolUse": {"toolUseId": "tool_1", "name": "look_up"}}
            yield {"contentBlockStart": {"contentBlockIndex": 1, "start": start}}
            for piece in says.pieces(says.json):
                yield {"contentBlockDelta": {"contentBlockIndex": 1, "delta": {"toolUse": {"input": piece}}}}
            yield {"contentBlockStop": {"contentBlockIndex": 1}}
        yield {"messageStop": {"stopReason": "end_turn"}}
        yield {"metadata": {"usage": self.document(says)["usage"], "metrics": {"latencyMs": 1}}}

    def frame(self, event):
        return aws_frame(*next(iter(event.items())))


class Generate(Wire):
    def _chunk(self, parts, **ending):
        candidate = {"content": {"role": "model", "parts": parts}, **ending}
        return {"candidates": [candidate], "modelVersion": "gemini-2.5-flash", "responseId": "r1"}

    def _last(self, says, text):
        calls = [{"functionCall": {"name": "look_up", "args": says.arguments}}] if says.arguments else []
        usage = {
            "promptTokenCount": 90,
            "toolUsePromptTokenCount": 10,
            "cachedContentTokenCount": 40,
            "candidatesTokenCount": 15,
            "thoughtsTokenCount": 5,
            "totalTokenCount": 120,
        }
        return self._chunk([{"text": text}, *calls], finishReason="STOP") | {"usageMetadata": usage}

    def document(self, says):
        return self._last(says, says.text)

    def events(self, says):
        *first, last = says.pieces()
        yield from (self._chunk([{"text": piece}]) for piece in first)
        yield self._last(says, last)

    def frame(self, event):
        return sse(event).replace(b"\n", b"\r\n")

    def error(self, message):
        return self.frame({"error": {"code": 500, "status": "INTERNAL", "message": message}})


class Interactions(Wire):
    def document(self, says):
        steps = [{"type": "model_output", "content": [{"type": "text", "text": says.text}]}]
        if says.arguments:
            steps.append(
                {"type": "function_call", "id": "c1", "name": "look_up", "arguments": says.arguments}
            )
        usage = {
            "total_input_tokens": 100,
            "total_cached_tokens": 40,
            "total_output_tokens": 15,
            "total_thought_tokens": 5,
        }
        return {
            "id": "i1",
            "model": "gemini-2.5-flash",
            "status": "completed",
            "steps": steps,
            "usage": usage,
        }

    def events(self, says):
        whole = self.document(says)
        steps = whole.pop("steps")
        yield {"event_type": "interaction.created", "interaction": {"id": "i1", "status": "in_progress"}}
        blocks = [({"type": "model_output"}, [{"type": "text", "text": piece} for piece in says.pieces()])]
        if says.arguments:
            deltas = [{"type": "arguments_delta", "arguments": piece} for piece in says.pieces(says.json)]
            blocks.append((steps[1] | {"arguments": {}}, deltas))
        for index, (step, deltas) in enumerate(blocks):
            yield {"event_type": "step.start", "index": index, "step": step}
            yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)
            yield {"event_type": "step.stop", "index": index}
        yield {"event_type": "interaction.completed", "interaction": whole}

    def frame(self, event):
        return sse(event, event["event_type"])

    def error(self, message):
        return self.frame({"event_type": "error", "error": {"code": "internal", "message": message}})
