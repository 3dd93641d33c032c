"""The supervisor plans a claim's route and hands it from specialist to specialist."""

from collections.abc import Callable

from argus_otel import agent, record_outcome, workflow
from examples.aria.claims import Claim, adjudicate, payer_policy
from examples.aria.specialists import SPECIALISTS, TRIAGE, Team

Consult = Callable[[str, dict], dict]


def process(claim: Claim, team: Team, consult: Consult) -> bool | None:
    """Whether the claim was paid, or None while the payer has not decided."""
    with workflow("aria", kind=claim.kind, case_id=f"claim-{claim.number}"):
        facts = {"number": claim.number, "procedure": claim.procedure, "note": claim.note}
        facts |= payer_policy(claim)
        with agent("supervisor"):
            plan = team.ask(TRIAGE, facts)["plan"]
        for name in plan:
            if name in SPECIALISTS and not facts.get("escalated"):
                facts |= consult(name, facts)
        paid = adjudicate(claim, facts)
        if paid is not None:
            record_outcome(paid)
        return paid
