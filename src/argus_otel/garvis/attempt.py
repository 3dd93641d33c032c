"""One attempt of the guard, as the scorer sees it. A context variable carries it to the calls inside."""

import re
from collections.abc import Callable, Sequence
from contextvars import ContextVar

from argus_otel.garvis.memory import lock
from argus_otel.wire.exchange import Message, Request

# Marks that no JSON, YAML, HTML or repr() escaping changes, and no line wrapping splits.
CORRECTION_START = "[BEGIN_CORRECTION]"
CORRECTION_END = "[END_CORRECTION]"
_CORRECTION = re.compile(f"{re.escape(CORRECTION_START)}.*?(?:{re.escape(CORRECTION_END)}|$)", re.DOTALL)

current_attempt: ContextVar["Attempt | None"] = ContextVar("argus_attempt", default=None)


class Attempt:
    def __init__(self, operation: str, task: Sequence[str], refuted: Sequence[str] = ()) -> None:
        self.operation = operation
        self.task = [_uncorrected(text) for text in task]  # under another guard, it may hold that one's
        self.refuted = refuted
        """What earlier attempts said without support. It is no evidence, however it gets into a prompt."""
        self._prompt: list[Message] | None = None
        """The first call's system and user text, which no model of this attempt can have written."""
        self.partial = False
        """Whether that call had sources that we cannot read."""
        self._tool_results: dict[str, Message] = {}
        self.cost: float | None = 0.0
        self.calls = 0
        self.unsafe = False
        self._outer = current_attempt.get()
        self._accepted: bool | None = None
        self._held: list[Callable[[], None]] = []

    def note_call(self, request: Request, cost: float | None, safety: float | None) -> None:
        messages = request.messages
        with lock:
            if self._prompt is None and any(turn.role == "user" for turn in messages):
                self.partial = request.partial
                self._prompt = [turn for turn in messages if turn.role in ("system", "user")]
            self._tool_results.update({turn.text: turn for turn in messages if turn.role == "tool"})
            self.cost = None if cost is None or self.cost is None else self.cost + cost
            self.calls += 1
            self.unsafe |= safety == 0
        if self._outer:
            self._outer.note_call(request, cost, safety)

    def gathered(self) -> list[str]:
        """What the attempt's calls were given, beside the task, that no model wrote."""
        with lock:
            messages = [*(self._prompt or ()), *self._tool_results.values()]
        return _texts(messages, self.refuted)

    def if_accepted(self, update: Callable[[], None]) -> None:
        """Hold back a change to the baselines until this attempt, and any around it, is accepted."""
        with lock:
            if self._accepted is None:
                self._held.append(update)
            elif self._accepted and self._outer:
                self._outer.if_accepted(update)
            elif self._accepted:
                update()

    def settle(self, accepted: bool) -> None:
        with lock:
            self._accepted, held, self._held = accepted, self._held, []
            for update in held:
                self.if_accepted(update)


def evidence(messages: Sequence[Message], attempt: Attempt | None) -> list[str]:
    """The system, user and tool texts without the guard's corrections, and the attempt's original task."""
    if attempt is None:  # an agent's worker thread has no context, but its prompt may hold a correction
        return [_uncorrected(turn.text) for turn in messages if turn.role != "assistant"]
    return [*attempt.task, *_texts(messages, attempt.refuted)]


def _texts(messages: Sequence[Message], refuted: Sequence[str]) -> list[str]:
    texts = []
    for turn in messages:
        if turn.role != "assistant":
            text = _uncorrected(turn.text)
            for quote in refuted if turn.role != "tool" else ():
                text = re.sub(rf"(?<!\w){re.escape(quote)}(?!\w)", " ", text) if quote in text else text
            texts.append(text)
    return texts


def _uncorrected(text: str) -> str:
    return _CORRECTION.sub(" ", text) if CORRECTION_START in text else text
