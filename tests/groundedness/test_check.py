import json
import tomllib
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from argus_otel.garvis.groundedness.check import MAX_CHARS, check_groundedness
from argus_otel.garvis.groundedness.sources import CACHE_BYTES
from argus_otel.wire.exchange import ToolCall

CLAIM = "Claim C-1042 for $1,250.00 was denied."
SETS = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))


def cases(label):
    return [
        pytest.param(answer, [case["source"], case.get("question", "")], id=answer[:60])
        for group in SETS.values()
        for case in group
        for answer in case.get(label, [])
    ]


def score(answer, *sources, arguments=None):
    result = check_groundedness(answer, sources, [ToolCall("1", "act", arguments)] if arguments else ())
    return result and result.score


@pytest.mark.parametrize(("answer", "sources"), cases("good"))
def test_a_supported_answer_reaches_the_line(answer, sources):
    assert score(answer, *sources) >= 0.85


@pytest.mark.parametrize(("answer", "sources"), cases("wrong"))
def test_a_wrong_hard_fact_falls_under_the_floor(answer, sources):
    result = check_groundedness(answer, sources)
    assert result.score < 0.5
    assert 0 < len(result.unsupported) <= result.checked


def test_most_answers_that_add_something_miss_the_line():
    scores = [score(case.values[0], *case.values[1]) for case in cases("bad")]
    assert sum(value < 0.85 for value in scores) >= 0.85 * len(scores)


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Revenue was $1,234,567.", "Revenue was $1.2 million.", "Revenue was $1.4 million."),
        ('{"rate": 0.25}', "The rate is 25%.", "The rate is 35%."),
        ("The rate is twenty-five percent.", "The rate is 25%.", "The rate is 26%."),
        ("The dose is .5 mg.", "The dose is 0.5 mg.", "The dose is 5 mg."),
        ("The dose is 2.5 mg.", "The dose is 2.50 mg.", "The dose is 3 mg."),
        ("Potassium is 7.", "Potassium is 7.0.", "Potassium is 4."),
        ('{"units": 2}', '{"units": 2}', '{"units": 3}'),
        ("Her phone is 5551234567.", "Her phone is (555) 123-4567.", "Her phone is 555-123-4568."),
        ("Her email is ann@example.com.", "Her email is ann@example.com.", "Her email is bob@example.com."),
        ("PID|1||123||DOE^JO||19800105|F", "Doe: January 5, 1980", "Doe: January 6, 1980"),
        ("Seen on 2025-03-03T10:00:00Z.", "Seen on 3 March 2025 at 10 am.", "Seen in April 2025."),
        ('{"seen": 1741000000}', "Seen on March 3, 2025.", "Seen on March 9, 2025."),
        ("Visit\nMay 4, 2025", "The visit is on 5/4/2025.", "The visit is on 5/5/2025."),
        ("He was hurt when he fell.", "He was hurt when he fell.", "He was not hurt when he fell."),
        ("The risk of stroke is 10%.", "There is a 10% risk of stroke.", "There is a 20% risk of stroke."),
        ("The amount is $70.", '{"transaction_amount": 70}', '{"transaction_amount": 90}'),
        ("Today is May 4 and surgery is tomorrow.", "Surgery is on May 5.", "Surgery is on May 6."),
        ("The visit was $100 and the lab $200.", "That comes to $300.", "That comes to $310."),
        ("The diagnosis is E11.9.", "The diagnosis is E119.", "The diagnosis is E11.65."),
        ("We billed 99213 for the visit.", "The visit was billed as CPT 99213.", "CPT 99215"),
        (CLAIM, "The claim was rejected.", "The claim was paid."),
        (CLAIM, "The claim wasn\u2019t approved.", "The claim wasn\u2019t denied."),
        (CLAIM, '{"denied": true}', '{"denied": false}'),
        (CLAIM, 'Here:\n```json\n{"amount": 1250}\n```', 'Here:\n```json\n{"amount": 1251}\n```'),
        ("The claim was not\r\ndenied.", "The claim was not denied.", "The claim was denied."),
        ("Consent was not obtained.", "There was no consent.", "Consent was obtained."),
        ("No fever, chills or cough.", "She has no cough.", "She has a cough."),
        ("The balance is -$120.", "The balance is $-120.", "The balance is $120."),
        ("The balance is 120.", "The balance is 120.", "The balance is -120."),
        ('{"balance": -120.0}', '{"balance": -120}', '{"balance": 120}'),
        ("The T-score is \u22122.5.", "The T-score is -2.5.", "The T-score is 2.5."),
        ('{"change": -0.03}', "The change is -3%.", "The change is 3%."),
        ("It was -5 degrees.", "It was 5 degrees below zero.", "It was 5 degrees."),
        ("item,units,fee\ngauze,20,500", "The fee for gauze is 500.", "The fee for gauze is 600."),
        ("It opened in 1974.", "It opened in the 1970s.", "It opened in the 1980s."),
        ("The claim was denied.", "The denied claim was not paid.", "The claim was paid."),
        ("No fever, and a rash was not seen.", "There was no rash.", "There was a rash."),
        ('{"copay": 0}', "There is no copay.", "There is a copay."),
        ("Telehealth: $0\nSpecialist: $55", "Telehealth is $0.", "Telehealth is $55."),
        ("The refund is $120.", "The refund is -$120.", "The refund is -$130."),
    ],
)
def test_facts_are_compared_by_value(source, right, wrong):
    assert score(right, source) >= 0.85
    assert score(wrong, source) < 0.5


@pytest.mark.parametrize(
    "source", ["Dose: 10-20 mg", "Dose: 10 -20 mg", "Dose - 20 mg", "Dose:\n-20 mg daily"]
)
def test_a_dash_is_no_sign(source):
    assert score("The dose is 20 mg.", source) >= 0.85


@pytest.mark.parametrize(
    "source",
    [
        "She takes warfarin 5 mg and metoprolol 50 mg.",
        "She takes 5 mg of warfarin and 50 mg of metoprolol daily.",
        "Medications:\nwarfarin 5 mg po daily\nmetoprolol 50 mg po daily",
        "Warfarin was raised from 2 mg to 5 mg. Lopressor (metoprolol) 50 mg goes on.",
        '[{"drug": "warfarin", "dose": "5 mg"}, {"drug": "metoprolol", "dose": "50 mg"}]',
    ],
)
def test_a_dose_belongs_to_its_own_drug(source):
    assert score("She takes warfarin 5 mg and metoprolol 50 mg.", source) >= 0.85
    assert score("She takes 50 mg of metoprolol.", source) >= 0.85
    assert score("She takes warfarin 50 mg.", source) < 0.5
    assert score("She takes 50 mg of warfarin.", source) < 0.5


def test_a_heading_in_capitals_claims_nothing():
    assert score("CURRENT MEDICATIONS\nShe has gout.", "She has gout. She takes no medications.") >= 0.85


def test_no_other_denies_nothing_that_was_reported():
    assert score("She denies any other joint pain.", "She has joint pain in the knee, and no other.") >= 0.85


def test_a_changed_dose_is_still_the_same_drugs():
    assert score("Warfarin 10 mg.", "Warfarin 5 mg daily, titrated to 10 mg.") >= 0.85


def test_a_lone_surrogate_is_text_like_any_other():
    text = "Dose \ud800 is -5 mg for a\udfffb, code E11.9\ud800."
    assert score(text, text, arguments='{"a\ud800": "\ud800 5"}') is not None
    assert score('{"dose": "5 mg \ud800"}', text) is not None


def test_a_question_without_its_mark_affirms_nothing():
    assert score("The plan does not cover it.", "The plan is basic.", "does the plan cover it") >= 0.5


def test_a_negation_after_a_list_affirms_none_of_its_items():
    assert score("Rash, fever and cough were not present.", "No rash. No fever. No cough.") >= 0.85


def test_one_invention_costs_more_than_the_same_words_spread_out():
    facts = ["The nurse checked the wound", "The surgeon signed the chart", "The clerk filed the claim"]
    source = ". ".join(facts)
    spread = [
        fact.replace("The", f"The {word}")
        for fact, word in zip(facts, ["tall", "bored", "hasty"], strict=True)
    ]
    assert score(f"{source} with bored, hasty, tall clowns.", source) < score(". ".join(spread), source) < 1


def test_a_negation_is_matched_to_its_own_record_in_a_long_list():
    source = " ".join(f"Claim {1000 + n} was {'not ' * (n % 2)}denied." for n in range(80))
    assert score("Claim 1018 was denied.", source) >= 0.85
    assert score("Claim 1017 was denied.", source) < 0.5


def test_a_value_belongs_to_its_own_record_across_tool_results():
    results = [json.dumps({"claim_id": f"C-{7000 + n}", "paid": 100 + 7 * n}) for n in range(30)]
    assert score("Claim C-7003 was paid $121.", *results) >= 0.85
    assert score("Claim C-7003 was paid $128.", *results) < 0.5
    assert score("", *results, arguments='{"claim_id": "C-7003", "refund": 121}') >= 0.85
    assert score("", *results, arguments='{"claim_id": "C-7003", "refund": 128}') < 0.5


@pytest.mark.parametrize(
    "source",
    [
        '{"user_id": "ann_lee_5901", "age": 40, "home": {"zip": 2}, "email": "ann.lee8816@example.com", "visits": 3}',
        "OBR|1|ORD7232^^2.16.840.1|R-78274^^2.16.840.2|6532-6\nOBX|2|ORD7233^^2.16.840.1|20080131155500|7",
        *[case["source"] for group in SETS.values() for case in group],
    ],
    ids=lambda source: source[:30],
)
def test_a_source_repeated_holds_no_wrong_fact(source):
    assert score(source, source) >= 0.85


def test_a_record_may_begin_before_its_id():
    claims = [{"charges": [{"fee": 40 + n}, {"fee": 90 + n}], "claim": f"C-{700 + n}"} for n in range(4)]
    assert score("Claim C-702 has a fee of $42.", json.dumps(claims)) >= 0.85


def test_a_total_of_many_parts_is_supported_whether_or_not_they_are_shown():
    fees = [round(17.35 * n + n * n / 7, 2) for n in range(3, 40)]
    lines = [f"Visit fee ${fee:.2f}, copay $15" for fee in fees]
    for sources in (["\n".join(lines)], lines):
        assert score(f"The fees total ${sum(fees):,.2f}.", *sources) >= 0.85
        assert score(f"The fees total ${sum(fees) + 10:,.2f}.", *sources) < 0.5
    shown = "".join(f"- ${fee:.2f}\n" for fee in fees[::3])
    assert score(f"{shown}Total: ${sum(fees[::3]):,.2f}", *lines) >= 0.85


def test_the_conditions_of_a_policy_are_no_facts():
    policy = "A refund is due only if:\n- The flight is cancelled by the airline\n- The cabin is business"
    assert score("The flight was not cancelled by the airline.", policy) >= 0.85


def test_a_code_more_specific_than_the_note_misses_the_line_but_not_the_floor():
    assert 0.5 <= score("E11.65", "She has type 2 diabetes.") < 0.85


def test_wrong_facts_are_quoted_first():
    result = check_groundedness(
        "The surgeon retired to Portugal. Claim C-1042 for $1,520 was denied.", [CLAIM]
    )
    assert result.unsupported == ("$1,520", "The surgeon retired to Portugal.")


def test_judgements_are_left_out():
    answer = {"claim": "C-1042", "denial_probability": 0.9, "recommended_action": "Resubmit with modifier 25"}
    assert score(json.dumps(answer), CLAIM) == 1


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        (CLAIM, '{"claim_id": "c1042", "limit": 25, "mode": "fast"}', '{"claim_id": "C-1043"}'),
        (CLAIM, '{"amount": 1250}', '{"amount": 1300}'),
        (CLAIM, '{"claim": "C-1042', '{"claim": "C-1402'),
        ("Look up claim C-1042", '{"ids": ["C-1042"]}', '{"ids": ["C-1042", "C-1024"]}'),
        ("My reservation is ZFAWXY.", '{"reservation_id": "ZFAWXY"}', '{"reservation_id": "QQBBCD"}'),
        ("Patient 7 is here.", '{"patient_id": 7}', '{"patient_id": 8}'),
        ("She flies on May 19th.", '{"date": "2024-05-19"}', '{"date": "2024-05-21"}'),
    ],
)
def test_tool_arguments_must_come_from_the_sources(source, right, wrong):
    assert score("", source, arguments=right) >= 0.85
    assert score("", source, arguments=wrong) < 0.5


@pytest.mark.parametrize(
    "prompt",
    [
        "What is the capital of France?",
        "what is the capital of france",
        "Hi! Write a poem about 3 cats.",
        "Answer in JSON. Do not guess.",
        'Respond with {"city": "name"}',
        "In one sentence, describe Paris.",
        '{"question": "Name a city"}',
        "<task>Name a city</task>",
        'Act as a guide. Your tips should suit the season. My first request is "I am in Paris and need a museum."',
        'You are a tutor. Lessons should be short. Type "next" to go on, and put notes in {braces} at the end.',
        "I want you to act as a critic. Weigh the plot and the cast. If a film is old, say so. Users may be rude.",
        'You are "Atlas", a travel bot. The goal of the chat is to plan a trip. For example, a weekend away.',
        "You are a nurse. Safety comes first. Members may be upset. Escalate disputes. Brevity is important.",
        "You are Iris, a clerk.\n\n## Rules\n- Be kind.\n- No legal advice.\n\nAnswers are limited to 100 words.",
        "side effects of metformin",
        "Act as a painter. First request: I'm making a portrait",
        "",
    ],
)
def test_instructions_and_questions_are_no_material(prompt):
    assert score("Paris has 2 million people.", "You are a helpful assistant.", prompt) is None


@pytest.mark.parametrize(
    "prompt",
    [
        "Copay: $20",
        "There is a copay of $20.",
        "Summarize: copay is $20",
        "You are a billing assistant. The copay is $20. What is the copay?",
        "Given that the copay is $20, what do I pay?",
        'Answer from this JSON: {"copay": 20}',
        "<doc>copay $20</doc>",
        "Act as a clerk. You should know that your copay is $20.",
        'You are a clerk. Summarize "The visit has a $20 copay."',
        'You are a clerk. Replies should be short. {"copay": 20}',
    ],
)
def test_any_declarative_text_is_material(prompt):
    assert score("The copay is $20.", prompt) >= 0.85
    assert score("The copay is $35.", prompt) < 0.5


def test_a_plain_statement_in_a_role_prompt_counts_for_a_call_that_speaks_of_it():
    prompt = "You are a receptionist. The clinic is closed on Sundays."
    assert score("The clinic is closed on Sundays.", prompt) >= 0.85
    assert score("The clinic is not closed on Sundays.", prompt) < 0.5
    assert score("Mondays.", prompt, "When is the clinic closed?") < 0.85
    assert score("Metformin can cause nausea.", prompt, "What can metformin cause?") is None


@pytest.mark.parametrize("lead", ["Context: ", "\n\n", "<note>"])
def test_a_role_prompt_ends_where_material_begins(lead):
    advice = "Patients should fast before surgery."
    assert score(advice, f"You are a nurse. {lead}{advice}") >= 0.85


@pytest.mark.parametrize(
    "answer",
    [
        "Hello! How can I help you today?",
        "Good morning, Mr. Smith.",
        "I'd be happy to help. Please provide:\n1. Your member id\n2. Your date of birth",
        "The context does not mention the payer.",
        '{"probability": 0.8}',
        "",
    ],
)
def test_an_answer_that_claims_nothing_has_no_score(answer):
    assert score(answer, CLAIM) is None


def test_text_in_other_scripts_is_compared_too():
    assert score("患者有糖尿病", "患者有糖尿病。") >= 0.85
    assert score("Pagó $45.", "Pago $40 \ud800.") < 0.5


def test_the_end_of_a_long_source_counts_and_past_the_limit_nothing_does():
    source = "The ward was quiet all night. " * 30_000 + CLAIM
    assert score(CLAIM, source) >= 0.85
    assert score(CLAIM, CLAIM + " " * MAX_CHARS) is None


def test_the_cache_stays_within_its_limit():
    tracemalloc.start()
    for number in range(120):
        score(CLAIM, "quiet-ward-dark-night-calm-bed-warm-tea " * 700 + "." * number)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert CACHE_BYTES / 4 < held < 1.1 * CACHE_BYTES


def test_threads_agree():
    work = [(f"We paid ${n + n % 2}.", f"We paid ${n} for claim {n}77.") for n in range(100, 500)]
    with ThreadPoolExecutor(8) as pool:
        assert [value >= 0.85 for value in pool.map(lambda pair: score(*pair), work)] == [True, False] * 200


@given(st.integers(1300, 10**9), st.integers(1, 999))
def test_an_amount_is_supported_in_any_spelling_and_no_other_amount_is(cents, error):
    source = json.dumps({"paid": cents / 100})
    assert score(f"We paid ${cents / 100:,.2f}.", source) >= 0.85
    assert score(f"We paid ${(cents + error) / 100:,.2f}.", source) < 0.5


@given(st.dates(date(1941, 1, 1), date(2039, 1, 1)), st.data())
def test_a_date_is_supported_in_any_spelling_and_no_other_date_is(day, data):
    spellings = st.sampled_from(["%Y-%m-%d", "%m/%d/%Y", "%m/%d/%y", "%B %d, %Y", "%d %b %Y"])
    source = f"Seen on {day:{data.draw(spellings)}}."
    other = date.fromordinal(day.toordinal() + data.draw(st.integers(1, 300)))
    assert score(f"Seen on {day:{data.draw(spellings)}}.", source) >= 0.85
    assert score(f"Seen on {other:{data.draw(spellings)}}.", source) < 0.5


PIECES = (
    "no not or and if , . : ; ? \n - ( ) { } [ ] \" ' $ % \0 ~ # + @ 0 7 12 1,250.5 May 3rd 2025-02-30 9:5 pm mg k "
    "million E11.9 I10 dx total was paid denied null false fever two days about _id \ud800 \u0663 \U00010000 "
    "\\u00e9 ``` C-701 C-702 claim 88120 88133 potassium hold warfarin 0001-01-01 1001-01-01 years weeks per by"
)
texts = st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]), max_size=40).flatmap(
    lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)])
)


@given(texts, texts, texts)
def test_any_text_gives_a_score_in_range_or_none(answer, source, arguments):
    result = score(answer, "It is so.", source, arguments=json.dumps({"a_id": arguments}))
    assert result is None or 0 <= result <= 1


@pytest.mark.parametrize(
    ("code", "note", "other"),
    [
        ("Z79.01", "On long-term apixaban.", "On long-term atorvastatin."),
        ("Z79.01", "No bleeding, continues warfarin 5 mg.", "Warfarin was discontinued."),
        ("Z79.01", "Stop aspirin and continue Eliquis.", "Not on heparin, warfarin or Eliquis."),
        ("Z79.4", "Meds: metformin, Lantus 20 units.", "She has insulin resistance."),
        ("Z79.82", "Takes aspirin 81 mg daily.", "Allergies: penicillin, aspirin."),
        ("Z79.84", '{"medications": ["metformin 500 mg"]}', "Hold metformin."),
        ("Z87.891", "Former smoker, 20 pack-years.", "Current smoker, 20 pack-years."),
        ("Z87.891", "He quit smoking in 2015.", "He has not quit smoking."),
        ("Z87.891", "He stopped smoking in 2015.", "He was advised to quit smoking."),
        ("Z86.73", "History of TIA in 2019.", "Her mother had a prior TIA."),
        ("Z95.1", "CAD s/p CABG.", "He declined CABG."),
        ("Z99.2", "ESRD on hemodialysis.", "CKD, not on dialysis."),
    ],
)
def test_a_status_code_follows_from_a_drug_or_a_history(code, note, other):
    answer = json.dumps({"icd10": code})
    assert score(answer, note) >= 0.85
    assert score(answer, other) < 0.5


@pytest.mark.parametrize(
    "answer", ["Chloride is normal, but potassium is 5.9.", "After the deductible you pay 20%."]
)
def test_a_line_that_another_clause_names_does_not_claim_the_value(answer):
    source = "Chloride: 101\nK: 5.9\nDeductible: $500\nCoinsurance: 20%"
    assert check_groundedness(answer, [source]).score >= 0.5
