"""The calls that the speed benchmarks make. A seed gives every contender the same ones."""

import json
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

SYSTEM = {"role": "system", "content": "Answer briefly, from the material given."}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": f"look_up_{subject}",
            "description": f"Search the {subject} records and return the passages that match the query.",
            "parameters": {
                "type": "object",
                "properties": {
                    "query": {"type": "string", "description": "What to search for."},
                    "limit": {"type": "integer", "description": "The most passages to return."},
                },
                "required": ["query"],
            },
        },
    }
    for subject in ("policy", "coverage", "code", "fee", "denial", "appeal", "drug", "plan", "rule", "form")
]


@dataclass
class Call:
    messages: list
    answer: str = ""
    tool_call: dict | None = None
    tools: list = field(default_factory=list)
    chunks: int = 0
    """How many pieces the answer is streamed in; 0 for no stream."""


class Prose:
    """Passages of real text. Each starts at a random word, so that next to none repeats."""

    def __init__(self, data):
        if data:
            files = [Path(data, "groundedness", f"ragtruth_{name}.jsonl") for name in ("summary", "qa")]
            rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
            texts = dict.fromkeys(row[part] for row in rows for part in ("context", "answer"))
        else:
            from pydoc_data.topics import topics

            texts = topics.values()
        self._text = " ".join(" ".join(texts).split())
        self.random = random.Random(0)

    def passage(self, size):
        if size > 100_000:
            return "\n\n".join(self.passage(4000) for _ in range(size // 4002))
        start = self._text.index(" ", self.random.randrange(len(self._text) - size - 200)) + 1
        return self._text[start : start + size]

    def answer(self, source, size):
        """Three quarters is the source's sentences with words left out. The rest has no support."""
        sentences = re.split(r"(?<=[.?!]) ", source[:20_000])
        self.random.shuffle(sentences)
        words = [word for word in " ".join(sentences).split() if self.random.random() > 0.1]
        return f"{' '.join(words)[: size * 3 // 4]}. {self.passage(size // 4)}"

    def patient(self):
        pick = self.random.choice
        name = (
            f"{pick(['Irene', 'Tomas', 'Leila', 'Hugh'])} {pick(['Varga', 'Okafor', 'Lindqvist', 'Reyes'])}"
        )
        born = f"{pick(range(1, 13)):02}/{pick(range(1, 29)):02}/{pick(range(1945, 2005))}"
        return f"Patient {name}, DOB {born}, MRN {pick(range(10**6, 10**7))}."


def user(text):
    return {"role": "user", "content": text}


def chat(prose):
    question = prose.passage(160)
    return [Call([SYSTEM, user(question)], prose.answer(question, 100))]


def sources(prose, size=4000, header=""):
    text = prose.passage(size)
    return [Call([SYSTEM, user(f"{header}{text}\n\nSummarize this.")], prose.answer(text, 600))]


def chart(prose):
    return sources(prose, header=f"{prose.patient()}\n")


def agent(prose):
    calls, messages = [], [SYSTEM, user(prose.passage(300))]
    for _ in range(29):
        arguments = json.dumps({"query": messages[-1]["content"][:40], "limit": 3})
        function = {"name": prose.random.choice(TOOLS)["function"]["name"], "arguments": arguments}
        tool_call = {"id": f"call_{prose.random.getrandbits(64):x}", "type": "function", "function": function}
        calls.append(Call(messages, tool_call=tool_call, tools=TOOLS))
        messages = [
            *messages,
            {"role": "assistant", "content": None, "tool_calls": [tool_call]},
            {"role": "tool", "tool_call_id": tool_call["id"], "content": prose.passage(1330)},
        ]
    return [*calls, Call(messages, prose.answer(messages[-1]["content"], 400), tools=TOOLS)]


def stream(prose):
    question = prose.passage(160)
    return [Call([SYSTEM, user(question)], prose.passage(1000), chunks=200)]


def _drawn(alphabet):
    return lambda prose, size: "".join(prose.random.choices(alphabet, k=size))


def _deep_json(prose, size):
    """Objects nested 200 deep, one after another."""
    nests = ('{"a":' * 200 + str(prose.random.getrandbits(16)) + "}" * 200 for _ in range(size // 1207))
    return f"[{','.join(nests)}]"


WORKLOADS = {"chat": chat, "sources": sources, "agent": agent, "stream": stream, "chart": chart}
TEXTS = {
    "prose": Prose.passage,
    "one word": _drawn("abcdefghijklmnopqrstuvwxyz"),
    "digits": _drawn("0123456789"),
    "capitals": lambda prose, size: prose.passage(size).upper(),
    "deep JSON": _deep_json,
    "identifiers": lambda prose, size: "\n".join(prose.patient() for _ in range(size // 52)),
}


def calls_of(workload, prose):
    """One unit of a workload: a call, or an agent's 30. `digits:4000` is one call with such a text."""
    if workload in WORKLOADS:
        return WORKLOADS[workload](prose)
    kind, size = workload.split(":")
    return [Call([SYSTEM, user(TEXTS[kind](prose, int(size)))], prose.passage(600))]
