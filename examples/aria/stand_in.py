"""A scripted stand-in for a model. It is not one: it copies its answers from the prompt, and errs on purpose.

It speaks OpenAI's chat API. The same request with the same seed always gets the same reply.
"""

import json
import re
from collections.abc import Mapping
from random import Random

from examples.aria.claims import ENCOUNTERS

MODELS = {"large": "stand-in-large", "small": "stand-in-small"}
INVENTED_CODE = "E11.97"
UNRELATED_CODE = "J45.909"


def respond(request: dict, headers: Mapping[str, str]) -> tuple[int, dict]:
    instructions, task = (message["content"] for message in request["messages"])
    key = re.search(r'key "(\w+)"', instructions)[1]
    facts = json.loads(task)
    occasion = f"{request['seed']} {key} {facts.get('attempt')}"
    if headers.get("x-stainless-retry-count") == "0" and Random(f"busy {occasion}").random() < 0.02:
        return 429, {"error": {"type": "rate_limit_error", "message": "The stand-in is playing busy."}}

    content = json.dumps({key: _answer(key, facts, Random(occasion))})
    sent, received = len(instructions + task) // 4, len(content) // 4
    message = {"role": "assistant", "content": content}
    return 200, {
        "id": "stand-in",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        "usage": {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received},
    }


def _answer(key: str, facts: dict, dice: Random) -> object:
    match key:
        case "plan":
            return _plan(facts["route"], dice)
        case "diagnosis":
            return re.search(r"Assessment: ([^.]+)", facts["note"])[1]
        case "diagnosis_code":
            right = next(claim.true_code for claim in ENCOUNTERS if facts["diagnosis"] in claim.note)
            return dice.choices([right, INVENTED_CODE, UNRELATED_CODE], [75, 17, 8])[0]
        case "charge_usd":
            return facts["allowed_usd"] + (35 if dice.random() < 0.05 else 0)
        case "line":
            return facts
        case "denial_probability":
            return round(dice.uniform(0.02, 0.3), 2)
        case "grounds":
            return f"The procedure {facts['procedure']} is for {facts['diagnosis']}."
    return list(facts.values())[-1]


def _plan(route: list[str], dice: Random) -> list[str]:
    roll = dice.random()
    if roll < 0.15:
        return [name for name in route if name not in ("eligibility", "prior_authorization")]
    if roll < 0.25:
        return [*route, "appeals"]
    return route
