"""Invented claims, and the invented payer that they go to."""

import random
from dataclasses import dataclass, replace

from argus_otel import tool


@dataclass(frozen=True)
class Claim:
    kind: str
    procedure: str
    note: str
    true_code: str
    """What a coder should find. No agent sees it."""
    number: int = 0


ENCOUNTERS = [
    Claim("office_visit", "99213", "Assessment: essential hypertension. Continue current dose.", "I10"),
    Claim("office_visit", "99214", "Assessment: type 2 diabetes mellitus without complications.", "E11.9"),
    Claim("imaging", "72148", "Assessment: lumbar radiculopathy. No relief from therapy.", "M54.16"),
    Claim("imaging", "70551", "Assessment: benign intracranial hypertension. Vision is normal.", "G93.2"),
    Claim("surgery", "27447", "Assessment: unilateral primary osteoarthritis, right knee.", "M17.11"),
]
LEAKY_CLAIM = 7
_HEADER = "Patient: Odalys Brennecke, MRN 48210937. "

_OPENING = ["eligibility"]
_BILLING = ["documentation", "coding", "charge_capture", "claim_scrubbing", "denial_prediction", "submission"]
_ROUTES = {
    "office_visit": [*_OPENING, *_BILLING, "payment_posting"],
    "imaging": [*_OPENING, "prior_authorization", *_BILLING, "payment_posting"],
    "surgery": [*_OPENING, "prior_authorization", *_BILLING, "appeals", "payment_posting"],
}
_ALLOWED_USD = {"99213": 92, "99214": 131, "72148": 415, "70551": 460, "27447": 1480}


def make_claim(number: int, *, leak: bool) -> Claim:
    """The same claim for the same number. With `leak`, one note still has its chart header."""
    claim = replace(random.Random(number).choice(ENCOUNTERS), number=number)
    return replace(claim, note=_HEADER + claim.note) if leak and number == LEAKY_CLAIM else claim


@tool("payer_policy")
def payer_policy(claim: Claim) -> dict:
    return {
        "route": _ROUTES[claim.kind],
        "coverage": "active",
        "authorization_rule": "not required" if claim.kind == "office_visit" else "required",
        "allowed_usd": _ALLOWED_USD[claim.procedure],
        "filing_limit_days": 90,
    }


@tool("clearinghouse")
def send_to_clearinghouse(number: int, attempt: int) -> None:
    if random.Random(f"clearinghouse {number} {attempt}").random() < 0.25:
        raise TimeoutError("the clearinghouse did not answer")


def adjudicate(claim: Claim, facts: dict) -> bool | None:
    """Whether the payer pays the claim, or None while it has not decided."""
    if claim.number % 10 == 0:
        return None
    authorized = claim.kind == "office_visit" or "authorization" in facts
    return authorized and facts.get("diagnosis_code") == claim.true_code and facts.get("sent", False)
