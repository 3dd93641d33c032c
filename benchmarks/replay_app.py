"""The app that `replay.py` runs: it sends recorded conversations through the `openai` client."""

import argparse
import json
from collections import deque
from pathlib import Path

import openai

from argus_otel import record_outcome, workflow


def turns(client, number, conversation, outcomes):
    """Makes one call at each step."""
    history = []
    last = max(n for n, message in enumerate(conversation["messages"]) if message["role"] == "assistant")
    for position, message in enumerate(conversation["messages"][: last + 1]):
        if message["role"] == "assistant":
            reply = client.chat.completions.create(
                model=conversation["model"], messages=history, extra_headers={"turn": f"{number} {position}"}
            )
            message = reply.choices[0].message.to_dict()
            if position == last and outcomes:
                record_outcome(conversation["correct"])
            yield
        history.append(message)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--workflows", action="store_true")
    parser.add_argument("--outcomes", action="store_true")
    options = parser.parse_args()
    client = openai.OpenAI()
    waiting = deque()
    for number, line in enumerate(options.file.read_text(encoding="utf-8").splitlines()):
        conversation = json.loads(line)
        calls = turns(client, number, conversation, options.outcomes)
        if options.workflows:
            with workflow("airline", reference=conversation["reference"]):
                list(calls)
        else:
            waiting.append(calls)
    while waiting:  # all conversations at once, a call of each in turn
        calls = waiting.popleft()
        if next(calls, "ended") != "ended":
            waiting.append(calls)


if __name__ == "__main__":
    main()
