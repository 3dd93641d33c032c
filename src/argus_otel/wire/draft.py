"""An answer under construction. Formats describe each reply or stream event by calling it."""

from collections import defaultdict
from typing import Any

from argus_otel.wire.exchange import Answer, ToolCall, Usage

Block = tuple[int, int | str]
"""Where a piece belongs: the choice, and the text or tool call within it. Only choice 0 is scored."""

Holder = dict[str, Any]


class Draft:
    """Pieces come as (holder, key), not as text, so that a subclass can rewrite them where they stand."""

    def __init__(self) -> None:
        self.answer = Answer(complete=False)
        self.over = False
        """No event that matters can follow."""
        self._pieces: defaultdict[Block, list[str]] = defaultdict(list)
        self._tools: dict[Block, tuple[str, str]] = {}
        self._reasoning: list[str] = []

    def text(self, block: Block, holder: Holder, key: str) -> None:
        if piece := holder.get(key):
            self._pieces[block].append(piece)

    def tool(self, block: Block, call_id: str | None, name: str | None) -> None:
        if block not in self._tools:
            self.close(block[0])
        known_id, known_name = self._tools.get(block, ("", ""))
        self._tools[block] = (known_id or call_id or "", known_name or name or "")

    def is_tool(self, block: Block) -> bool:
        return block in self._tools

    def arguments(self, block: Block, holder: Holder, key: str) -> None:
        """A piece of a tool call's JSON text."""
        self.text(block, holder, key)

    def whole_tool(self, call_id: str | None, name: str | None, arguments: str, choice: int = 0) -> None:
        block = (choice, f"tool {len(self._tools)}")
        self.tool(block, call_id, name)
        self._pieces[block] = [arguments]

    def reasoning(self, text: str | None) -> None:
        if text:
            self._reasoning.append(text)

    def close(self, choice: int = 0) -> None:
        """The texts that this choice has begun get no further piece."""

    def restart(self) -> None:
        """Forget the pieces so far, because the whole answer follows."""
        self.close()
        self._pieces, self._tools, self._reasoning = defaultdict(list), {}, []

    def identify(self, reply_id: object, model: object, service_tier: object = None) -> None:
        if reply_id:
            self.answer.id = str(reply_id)
        if model:
            self.answer.model = str(model)
        if service_tier:
            self.answer.service_tier = str(service_tier)

    def bill(self, **counts: object) -> None:
        """Token counts by the names in `Usage`. Streams repeat them as running totals."""
        answer = self.answer
        for name, count in counts.items():
            if type(count) is int and count >= 0:
                usage = answer.usage = answer.usage or Usage()
                setattr(usage, name, count)

    def bill_apart(self, uncached: object, cache_read: object, cache_write: object) -> None:
        """For providers whose input count leaves out the cached tokens."""
        self.bill(cache_read=cache_read, cache_write=cache_write)
        if type(uncached) is int:
            cached = self.answer.usage or Usage()
            self.bill(input=uncached + cached.cache_read + cached.cache_write)

    def finish(self, reason: object, choice: int = 0) -> None:
        """The model has said all. Its bill may still follow."""
        if reason:
            self.answer.finish_reasons += (str(reason),)
        self.answer.complete = True
        self.close(choice)

    def end(self, reason: object = None) -> None:
        self.finish(reason)
        self.over = True

    def fail(self, error: object) -> None:
        """Takes the error's code alone: its message may quote the prompt."""
        fields = error if isinstance(error, dict) else {}
        self.over = True
        code = str(fields.get("code") or fields.get("type") or "")
        self.answer.error = code if code.replace("_", "").isalnum() and len(code) <= 64 else "provider_error"

    def build(self) -> Answer:
        first, others, calls = [], ["".join(self._reasoning)], []
        for block, pieces in self._pieces.items():
            if block[0]:
                others.append("".join(pieces))
            elif block not in self._tools:
                first.append("".join(pieces))
        for block, (call_id, name) in self._tools.items():
            if not block[0]:
                calls.append(ToolCall(str(call_id), str(name), "".join(self._pieces.get(block, ["{}"]))))
        self.answer.text = "".join(first)
        self.answer.tool_calls = tuple(calls)
        self.answer.other_text = "\n".join(filter(None, others))
        return self.answer
