"""The ten specialists. Each reads a few facts of the claim, asks a model, and adds to them."""

import json
from dataclasses import dataclass

import openai

from argus_otel import ARGUSGuard, GARVISScorer, agent, escalate
from examples.aria.claims import send_to_clearinghouse

LARGE, SMALL = "large", "small"
SEND_ATTEMPTS = 2


@dataclass(frozen=True)
class Role:
    size: str
    job: str
    reads: tuple[str, ...]
    writes: str


TRIAGE = Role(LARGE, "List the specialists that this claim needs, in order.", ("route",), "plan")
SPECIALISTS = {
    "eligibility": Role(SMALL, "State the coverage.", ("procedure", "coverage"), "eligibility"),
    "prior_authorization": Role(
        SMALL, "State if authorization is required.", ("procedure", "authorization_rule"), "authorization"
    ),
    "documentation": Role(LARGE, "Extract the diagnosis from the note.", ("note",), "diagnosis"),
    "coding": Role(LARGE, "Give the ICD-10-CM code.", ("diagnosis",), "diagnosis_code"),
    "charge_capture": Role(SMALL, "Set the charge.", ("procedure", "allowed_usd"), "charge_usd"),
    "claim_scrubbing": Role(
        SMALL, "Write the claim line.", ("procedure", "diagnosis_code", "charge_usd"), "line"
    ),
    "denial_prediction": Role(LARGE, "Estimate the risk of denial.", ("line",), "denial_probability"),
    "submission": Role(SMALL, "State the days left to file.", ("filing_limit_days",), "file_within_days"),
    "appeals": Role(LARGE, "Draft the grounds for an appeal.", ("procedure", "diagnosis"), "grounds"),
    "payment_posting": Role(SMALL, "Post the expected payment.", ("allowed_usd",), "posted_usd"),
}


class Team:
    """Specialists that work in this process."""

    def __init__(self, base_url: str, api_key: str, models: dict[str, str]) -> None:
        self._client = openai.OpenAI(base_url=base_url, api_key=api_key)
        self._models = models
        self._guard = ARGUSGuard()
        self._scorer = GARVISScorer()

    def consult(self, name: str, facts: dict) -> dict:
        """The facts that the specialist adds. `escalated` among them ends the work on the claim."""
        role = SPECIALISTS[name]
        with agent(name):
            if name == "coding":
                return self._ask_until_sound(role, facts)
            added = self.ask(role, facts)
            return added | _send(facts["number"]) if name == "submission" else added

    def ask(self, role: Role, facts: dict) -> dict:
        return self._complete(role, _task(role, facts), facts["number"])

    def _ask_until_sound(self, role: Role, facts: dict) -> dict:
        result = self._guard.execute_with_correction_sync(
            agent_fn=lambda task: self._complete(role, task, facts["number"]),
            task=_task(role, facts),
            scorer=self._scorer,
        )
        return {"escalated": True} if result.escalated else result.output

    def _complete(self, role: Role, task: dict, seed: int) -> dict:
        reply = self._client.chat.completions.create(
            model=self._models[role.size],
            messages=[
                {"role": "system", "content": f'{role.job} Answer in JSON with the one key "{role.writes}".'},
                {"role": "user", "content": json.dumps(task)},
            ],
            response_format={"type": "json_object"},
            seed=seed,
        )
        return {role.writes: json.loads(reply.choices[0].message.content)[role.writes]}


def _task(role: Role, facts: dict) -> dict:
    return {name: facts.get(name) for name in role.reads}


def _send(number: int) -> dict:
    for attempt in range(SEND_ATTEMPTS):
        try:
            send_to_clearinghouse(number, attempt)
        except TimeoutError:
            continue
        return {"sent": True}
    escalate()
    return {"escalated": True}
