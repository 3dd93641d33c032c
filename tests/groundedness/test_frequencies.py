import json

import pytest

from argus_otel.garvis.groundedness.check import check_groundedness
from argus_otel.wire.exchange import ToolCall

# Each row is one frequency.
SPELLINGS = [
    ["daily", "once daily", "once a day", "QD", "every day", "q24h", "every 24 hours", "per day", "1x/day"],
    ["twice daily", "BID", "b.i.d.", "q12h", "every 12 hours", "2 times per day", "morning and evening"],
    ["three times a day", "TID", "q8h", "every 8 hours", "every eight hours", "3x daily", "Q 8 hrs"],
    ["four times daily", "QID", "q6h", "every 6 hours"],
    ["every other day", "QOD", "q48h", "every 2 days", "on alternate days"],
    ["weekly", "once a week", "once weekly", "every 7 days", "per week", "qweek"],
    ["twice a week", "twice weekly", "2 times a week"],
    ["every 2 weeks", "every other week", "q2w", "every 14 days"],
    ["monthly", "once a month", "every month"],
]
LAYOUTS = {
    "list": "Medications: lisinopril 10 mg daily, Keppra 500 mg {}, metoprolol 50 mg twice daily.",
    "lines": "1. Lisinopril 10 mg PO daily\n2. Keppra 500 mg PO {}\n3. Metoprolol 50 mg PO BID",
    "prose": "She takes 500 mg of Keppra by mouth {} and lisinopril 10 mg daily.",
    "table": "| Lisinopril | 10 mg | daily |\n| Keppra | 500 mg | {} |",
    "json": '[{{"drug": "lisinopril", "dose": "10 mg", "frequency": "daily"}},'
    ' {{"drug": "Keppra", "dose": "500 mg", "route": "oral", "frequency": "{}"}}]',
    "sorted json": '[{{"dose": "10 mg", "frequency": "daily", "name": "lisinopril"}},'
    ' {{"dose": "500 mg", "frequency": "{}", "name": "Keppra"}}]',
}


def score(answer, source):
    return check_groundedness(answer, [source]).score


@pytest.mark.parametrize("row", SPELLINGS, ids=lambda row: row[0])
def test_a_frequency_agrees_with_its_other_spellings_and_with_no_other_frequency(row):
    for given in row:
        source = LAYOUTS["list"].format(given)
        for others in SPELLINGS:
            for said in others:
                result = score(f"Take Keppra 500 mg {said}.", source)
                assert result >= 0.85 if others is row else result < 0.5, (given, said)


@pytest.mark.parametrize("source", LAYOUTS)
@pytest.mark.parametrize("answer", LAYOUTS)
def test_a_frequency_belongs_to_its_own_drug_in_any_layout(answer, source):
    source = LAYOUTS[source].format("q12h") + "\nMetoprolol 50 mg BID, oral."
    assert score(LAYOUTS[answer].format("twice a day"), source) >= 0.85
    assert score(LAYOUTS[answer].format("once daily"), source) < 0.5


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Atorvastatin 40 mg qhs.", "Atorvastatin 40 mg once daily.", "Atorvastatin 40 mg every morning."),
        ("Atorvastatin 40 mg daily at bedtime.", "Atorvastatin 40 mg nightly.", "Atorvastatin 40 mg qam."),
        ("Apixaban 5 mg BID.", "She takes apixaban every day.", "She takes apixaban once a day."),
        (
            "Apixaban 5 mg BID.",
            "Apixaban 5 mg twice daily, not once daily.",
            "Please take apixaban 5 mg daily.",
        ),
        ("Apixaban 5 mg BID.", "She is on twice-daily apixaban.", "She is on once-daily apixaban."),
        (
            "Apixaban 5 mg BID.",
            "Apixaban\n- Dose: 5 mg\n- Frequency: q12h",
            "Apixaban\n- Dose: 5 mg\n- Frequency: q8h",
        ),
        ("Apixaban 5 mg BID.", "Apixaban 5 mg every morning and every night.", "Apixaban 5 mg every night."),
        (
            "Apixaban 5 mg BID.",
            "Her apixaban is 5 mg. Take it twice a day.",
            "Her apixaban is 5 mg. Take it once a day.",
        ),
        (
            "Albuterol 2 puffs q4-6h.",
            "Albuterol 2 puffs every 4 to 6 hours.",
            "Albuterol 2 puffs every 2 hours.",
        ),
        ("Senna once or twice daily.", "Senna 1-2 times a day.", "Senna four times a day."),
        ("Cefdinir 300 mg BID for 7 days.", "Cefdinir 300 mg for a week.", "Cefdinir 300 mg once a week."),
        ("Warfarin 5 mg daily with weekly INR.", "Warfarin needs a weekly INR.", "Warfarin 5 mg weekly."),
        (
            "Metformin 500 mg daily. Raise metformin to BID.",
            "Metformin 500 mg twice daily.",
            "Metformin 500 mg TID.",
        ),
        (
            "Prednisone 20 mg daily, then 10 mg QOD.",
            "Prednisone 10 mg every other day.",
            "Prednisone 20 mg QOD.",
        ),
        (
            "Insulin glargine 20 units qhs, insulin lispro 6 units TID.",
            "Glargine 20 units nightly.",
            "Insulin glargine 20 units TID.",
        ),
        (
            "Physical therapy twice a week.",
            "Physical therapy 2 times per week.",
            "Physical therapy twice a month.",
        ),
        ("Ozempic 0.5 mg weekly.", "Ozempic is given once a week.", "Ozempic is given daily."),
        (
            "Zoloft 50 mg qd, Coreg 25 mg BID.",
            "Twice a day, take Coreg 25 mg.",
            "Twice a day, take Zoloft 50 mg.",
        ),
        (
            "Zoloft 50 mg qd, Ozempic weekly.",
            "Zoloft 50 mg and weekly Ozempic.",
            "Ozempic and Zoloft 50 mg weekly.",
        ),
        (
            "Keppra 1 g/day in 2 divided doses.",
            "Keppra is taken twice daily.",
            "Keppra is taken three times daily.",
        ),
        (
            '{"name": "Eliquis", "status": "active", "sig": "BID"}',
            "Eliquis twice a day.",
            "Eliquis once a day.",
        ),
        (
            "Zoloft 50 mg. Follow up monthly.",
            "Zoloft 50 mg. Follow up every month.",
            "Follow up twice a month.",
        ),
        ("Metformin 500 mg BID.", "Metformin 1000 mg per day.", "Metformin 1000 mg BID."),
        (
            "Aspirin 81 mg, Coreg 25 mg BID.",
            "Coreg 25 mg BID and aspirin 81 mg.",
            "Aspirin 81 mg and Coreg 25 mg daily.",
        ),
    ],
)
def test_frequencies_are_compared_by_value(source, right, wrong):
    assert score(right, source) >= 0.85
    assert score(wrong, source) < 0.5


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("Aspirin 81 mg, carvedilol 25 mg BID.", "Aspirin 81 mg daily."),
        ("The premium is $100 per month.", "The premium is $100, due monthly, and is never billed weekly."),
        (
            "Metformin 500 mg daily.",
            "I suggest raising metformin to twice daily. She takes metformin 500 mg.",
        ),
        ("Warfarin 5 mg daily. Check INR weekly.", "On warfarin, her INR is checked once a week."),
        (
            "Ibuprofen 400 mg q6h, at most 1200 mg a day.",
            "Ibuprofen 400 mg every 6 hours, up to 1200 mg daily.",
        ),
    ],
)
def test_a_frequency_that_contradicts_nothing_is_no_wrong_fact(source, answer):
    assert score(answer, source) >= 0.5


def test_a_wrong_frequency_is_quoted_and_counts_in_a_tool_call():
    def order(frequency):
        arguments = json.dumps({"drug": "apixaban", "dose": "5 mg", "frequency": frequency})
        return check_groundedness("", ["She takes apixaban 5 mg BID."], [ToolCall("1", "refill", arguments)])

    assert order("q12h").score >= 0.85
    assert order("once_daily").unsupported == ("once_daily",)


@pytest.mark.parametrize(
    ("source", "answer", "is_right"),
    [
        ("Keppra 500 mg BID.", "Keppra 500 mg 2\u00d7 daily.", True),
        ("Keppra 500 mg TID.", "Keppra 500 mg, three tablets a day.", True),
        ("Keppra 500 mg, 2 tablets daily.", "Keppra 500 mg, 2 tablets twice daily.", False),
        ("Keppra 500 mg BID.", "Keppra 500 mg once in the morning and again at night.", True),
        ("Keppra 500 mg qAM, 500 mg qPM.", "Keppra 500 mg twice a day.", True),
        ("Keppra 500 mg qAM.", "Keppra 500 mg twice a day.", False),
        ("Xolair 150 mg every 4 weeks.", "Xolair 150 mg monthly.", True),
        ("Xolair 150 mg every 3 weeks.", "Xolair 150 mg monthly.", False),
    ],
)
def test_a_frequency_may_be_put_loosely(source, answer, is_right):
    assert (score(answer, source) >= 0.5) == is_right
