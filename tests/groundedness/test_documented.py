"""The examples in the tables of docs/groundedness.md behave as it says."""

import re
from pathlib import Path

import pytest

from argus_otel.garvis.groundedness.check import check_groundedness

PAGE = (Path(__file__).parents[2] / "docs" / "groundedness.md").read_text(encoding="utf-8")
CLAIMS = "Claim A-101 was billed $820 and was denied.\nClaim B-202 was billed $265 and was paid."
DOSES = "warfarin 5 mg daily, metoprolol 50 mg"
# The example as the page has it, a source, a right answer and a wrong one.
EXAMPLES = [
    ("$1.2 million", "Revenue was $1,234,567.", "Revenue was $1.2 million.", "Revenue was $1.3 million."),
    ("about 40", "There were 41 visits.", "There were about 40 visits.", "There were about 60 visits."),
    ("within 30 days", "Denied on May 1. Appeal within 30 days.", "Appeal by May 31.", "Appeal by May 29."),
    ("not denied", "The claim was not denied.", "The claim was not denied.", "The claim was denied."),
    ("approved", "The claim was denied.", "The claim was not approved.", "The claim was approved."),
    ("denied", "The claim was approved.", "The claim was not denied.", "The claim was denied."),
    ("denies fever", "She denies fever.", "She has no fever.", "She has a fever."),
    ('"prior_auth": false', '{"prior_auth": false}', "There is no prior auth.", "There is prior auth."),
    ("Claim B-202 was billed $820", CLAIMS, "Claim A-101 was billed $820", "Claim B-202 was billed $820"),
    ("Claim B-202 was denied", CLAIMS, "Claim A-101 was denied", "Claim B-202 was denied"),
    ("billed $500, paid $300", "billed $500, paid $300", "paid $300", "paid $500"),
    ("paid $500", '{"billed": 500, "paid": 300}', "paid $300", "paid $500"),
    ("sodium 138, potassium 4.1", "sodium 138, potassium 4.1", "potassium 4.1", "potassium 138"),
    ("Lab work: $15", "Lab work: $15\nMRI: $250", "Lab work is $15", "Lab work is $250"),
    ("MRI: $250", "Lab work: $15\nMRI: $250", "An MRI is $250", "An MRI is $15"),
    ("Lab work is $250", "| Lab work | $15 |\n| MRI | $250 |", "Lab work is $15", "Lab work is $250"),
    (DOSES, DOSES, "metoprolol 50 mg", "metoprolol 5 mg"),
    ("warfarin 50 mg", DOSES, "warfarin 5 mg", "warfarin 50 mg"),
    ("5 mcg", DOSES, "warfarin 5 mg", "warfarin 5 mcg"),
    ("5 mg twice daily", DOSES, "warfarin 5 mg once daily", "warfarin 5 mg twice daily"),
    ("BID", "Coreg 25 mg BID", "Coreg 25 mg twice a day", "Coreg 25 mg nightly"),
    ("q12h", "Coreg 25 mg q12h", "Coreg 25 mg BID", "Coreg 25 mg q8h"),
    ("twice a day", "Coreg 25 mg twice a day", "Coreg 25 mg q12h", "Coreg 25 mg weekly"),
    (
        "within 14 days",
        "Call within 14 days. She has 20 visits.",
        "Call within 2 weeks",
        "Call within 20 days",
    ),
    ("20 visits", "within 14 days, 20 visits a year", "20 visits per year", "20 visits a month"),
    ("14 weeks", "within 14 days, 20 visits", "within 14 days", "within 14 weeks"),
    ("14 visits", "within 14 days, 20 visits", "20 visits", "14 visits"),
]


@pytest.mark.parametrize(("source", "right", "wrong"), [row[1:] for row in EXAMPLES])
def test_an_example_behaves_as_documented(source, right, wrong):
    assert check_groundedness(right, [source]).score >= 0.85
    assert check_groundedness(wrong, [source]).score < 0.5


def test_every_example_in_the_tables_is_held():
    section = PAGE.partition("## What it sees")[2].partition("\n## ")[0]
    rows = "".join(line for line in section.splitlines() if line.startswith("|"))
    assert set(re.findall("`([^`]+)`", rows)) == {row[0] for row in EXAMPLES}
