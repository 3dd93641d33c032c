"""An ordinary agent loop that knows nothing of the plugin.

Set OPENAI_API_KEY, and OPENAI_BASE_URL and MODEL for another server, then:

    argus-otel run -- python examples/tool_loop.py
"""

import json
import os

import openai

MODEL = os.environ.get("MODEL", "gpt-4o-mini")
MAX_TURNS = 6
INSTRUCTIONS = "You answer billing questions for a clinic. Look up the payer's policy, then answer briefly."
QUESTIONS = [
    "Does procedure 27447 need prior authorization?",
    "What is the allowed amount for procedure 99213?",
]
POLICIES = {
    "27447": "Procedure 27447, total knee replacement, needs prior authorization. The plan allows $1,480.",
    "99213": "Procedure 99213, an office visit, needs no prior authorization. The plan allows $92.",
}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "look_up_policy",
            "description": "The payer's policy for a procedure code.",
            "parameters": {
                "type": "object",
                "properties": {"procedure": {"type": "string"}},
                "required": ["procedure"],
            },
        },
    }
]


def look_up_policy(arguments):
    try:
        return POLICIES[json.loads(arguments)["procedure"]]
    except (ValueError, KeyError, TypeError):
        return f"Error: give one of these procedures: {', '.join(POLICIES)}"


def answer(client, question):
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
    for _ in range(MAX_TURNS):
        reply = client.chat.completions.create(model=MODEL, messages=messages, tools=TOOLS, max_tokens=120)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = look_up_policy(call.function.arguments)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return f"No answer after {MAX_TURNS} turns."


if __name__ == "__main__":
    with openai.OpenAI() as client:
        for question in QUESTIONS:
            print(f"{question}\n  {answer(client, question)}")
