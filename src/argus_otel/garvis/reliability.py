"""Reliability: does the same input, or the same step of the same case, get the same decisions?"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from argus_otel.cache import Cache
from argus_otel.garvis.decisions import Decisions, agreement, pack, unpack
from argus_otel.garvis.memory import lock, replace
from argus_otel.wire.exchange import Request

MAX_BYTES = 4_000_000
"""For the answers to inputs, and as much again for the steps of cases."""
ANSWERS_PER_INPUT = 8
STEPS_PER_CASE = 64


class Step(NamedTuple):
    run: int
    """Steps of one run are never each other's repeats. 0 when the run is not known."""
    turns: int
    input: int | None
    tools: int
    decisions: bytes


class Occasion:
    """When an answer was given: to which input, and in which case and run."""

    __slots__ = ("case", "input", "messages", "operation", "run", "turns")

    def __init__(self, operation: int, request: Request, case: Hashable, run: int) -> None:
        self.operation = operation
        self.messages = messages = request.messages
        # Without the ids of tool calls, which differ each time.
        self.turns = tuple(
            [
                (turn.text, *[(call.name, call.arguments) for call in turn.tool_calls])
                if turn.tool_calls
                else turn.text
                for turn in messages
            ]
        )
        # Two requests that look alike may hold different images, or continue different conversations.
        self.input = hash((operation, self.turns)) if messages and not request.partial else None
        self.case = None if case is None or request.continues else hash((operation, case))
        self.run = run

    def follows(self, step: Step) -> bool:
        """Whether the step came earlier in this very run or conversation."""
        if self.run and self.run == step.run:
            return True
        return step.turns < len(self.turns) and step.input == hash((self.operation, self.turns[: step.turns]))

    def is_dialogue(self) -> bool:
        return sum([turn.role == "user" for turn in self.messages]) > 1 and any(
            turn.role == "assistant" for turn in self.messages
        )


class EarlierAnswers:
    def __init__(self) -> None:
        self._answers: Cache[tuple[bytes, ...]] = Cache(MAX_BYTES)
        self._steps: Cache[tuple[Step, ...]] = Cache(MAX_BYTES)

    def score(self, occasion: Occasion, decisions: Decisions) -> float | None:
        with lock:
            answers = self._answers.get(occasion.input)
            steps = self._steps.get(occasion.case)
        if answers:
            shares = {packed: agreement(decisions, unpack(packed)) for packed in set(answers)}
            return _mean(shares[packed] for packed in answers)
        return _against_other_runs(occasion, decisions, steps) if steps else None

    def record(self, occasion: Occasion, decisions: Decisions) -> None:
        packed = pack(decisions)
        with lock:
            if occasion.input is not None:
                answers = (*(self._answers.get(occasion.input) or ()), packed)[-ANSWERS_PER_INPUT:]
                replace(self._answers, occasion.input, answers, sum(map(len, answers)) + 48 * len(answers))
            if occasion.case is not None:
                step = Step(occasion.run, len(occasion.turns), occasion.input, _tools(decisions), packed)
                steps = (*(self._steps.get(occasion.case) or ()), step)[-STEPS_PER_CASE:]
                replace(self._steps, occasion.case, steps, sum([len(step.decisions) + 256 for step in steps]))


def _against_other_runs(occasion: Occasion, decisions: Decisions, steps: Sequence[Step]) -> float | None:
    """Each earlier run counts once, by its closest step, so that the order of look-ups does not matter."""
    dialogue, tools = occasion.is_dialogue(), _tools(decisions)
    if dialogue and not decisions.tools:
        return None  # a reply depends on what the user has just said, so it is no fixed step
    runs: dict[int, list[Step]] = {}
    for position, step in enumerate(steps):
        runs.setdefault(step.run or -position, []).append(step)
    closest = []
    for run in runs.values():
        alike = [step for step in run if step.tools == tools]
        if not alike and not dialogue:
            alike = [step for step in run if step.turns == len(occasion.turns)]
        shares = [
            agreement(decisions, unpack(step.decisions)) for step in alike if not occasion.follows(step)
        ]
        closest.append(max((share for share in shares if share is not None), default=None))
    return _mean(closest)


def _tools(decisions: Decisions) -> int:
    return hash(frozenset(decisions.tools))


def _mean(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return sum(known) / len(known) if known else None
