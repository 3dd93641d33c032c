"""A label that stands in the question before its value."""

import pytest

from argus_otel import PHITokenizer, find_phi
from argus_otel.phi.config import PHIConfig
from argus_otel.phi.detector import Detector
from argus_otel.phi.finding import TOKEN, mask
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.phi.screening import Screen

ANSWERS = [
    ("What is your MRN?", "998877", "[MRN]"),
    ("Please give me your medical record number.", "It's 998 877, I think", "It's [MRN], I think"),
    ("What is your social security number?", "536904271", "[SSN]"),
    ("And the last four of your social?", "sure, 4271", "sure, [SSN]"),
    ("Thanks. What is your date of birth?", "March 14, 2001", "[DOB]"),
    ("Your DOB and MRN, please?", "3/14/2001 998877", "[DOB] [MRN]"),
    ("DOB?", "03142001", "[DOB]"),
    ("What is your zip code?", "45402", "[ZIP]"),
    ("And the zip code on file?", "45402", "[ZIP]"),
    ("What's your phone number?", "6175550142", "[PHONE]"),
    ("What is your name?", "Zed Okonkwo", "[NAME]"),
    ("Who am I speaking with?", "hi, it's zorblat", "hi, it's [NAME]"),
    (
        "Can I have your full name, date of birth and member ID?",
        "Zorblat, 3/14/2001, XJH123456789",
        "[NAME], [DOB], [MEMBER_ID]",
    ),
]
NO_ANSWERS = [
    ("What is your name?", "Sure"),
    ("What is your name?", "Why do you need it?"),
    ("What is the name of the drug?", "Zorvex"),
    ("What is your MRN?", "No idea. I take 1000 mg since 2019, CPT 99213"),
    ("I found your MRN. How many steps do you walk?", "10000"),
    ("Where is my member ID?", "On form 1095-B."),
]

IN_JSON = '[{{"role": "assistant", "content": "{}"}}, {{"role": "user", "content": "{}"}}]'


def chat(*turns):
    roles = ["assistant", "user"] * len(turns)
    return {"messages": [{"role": role, "content": turn} for role, turn in zip(roles, turns, strict=False)]}


def sent(body, screen=None):
    screen = screen or Screen(Detector(PHIConfig()))
    screen.request(body, None).tokenize(Pseudonyms(b"key"), screen.find)
    return body


def last_turn(body):
    return TOKEN.sub(lambda token: token[0].partition("_TOKEN")[0] + "]", body["messages"][-1]["content"])


CASES = pytest.mark.parametrize(("question", "answer", "masked"), ANSWERS + [(*t, t[1]) for t in NO_ANSWERS])


@CASES
def test_in_a_chat(question, answer, masked):
    body = sent(chat(question, answer))
    assert last_turn(body) == masked
    again = chat(question, body["messages"][-1]["content"])
    assert sent(again) == body


@CASES
@pytest.mark.parametrize(
    "layout", ["Agent: {}\nCaller: {}\nAgent: Order 5512", "[agent] {}\r\n[caller] {}", IN_JSON]
)
def test_in_a_transcript(question, answer, masked, layout):
    text = layout.format(question, answer)
    assert mask(text, find_phi(text)) == layout.format(question, masked)
    tokenizer = PHITokenizer("key")
    assert tokenizer.is_phi_clean(tokenizer.tokenize(text))


def test_a_list_of_questions():
    body = chat("Could you send these?\n1. Your MRN\n2. Your date of birth", "998877 and 14 March 2001")
    assert last_turn(sent(body)) == "[MRN] and [DOB]"


def test_a_question_holds_for_its_answer_alone_whatever_was_seen_before():
    screen = Screen(Detector(PHIConfig()))
    opening = ("Hello", "Hi", "What is your MRN?")
    assert last_turn(sent(chat("How many steps?", "998877"), screen)) == "998877"
    sent(chat(*opening), screen)
    assert last_turn(sent(chat(*opening, "998877"), screen)) == "[MRN]"
    assert last_turn(sent(chat(*opening, "998877", "How many steps?", "12000"), screen)) == "12000"
    assert last_turn(sent(chat("How many steps?", "998877"), screen)) == "998877"


@pytest.mark.parametrize(
    ("turns", "role", "parts"), [("messages", "assistant", "content"), ("contents", "model", "parts")]
)
def test_turns_made_of_parts(turns, role, parts):
    question, answer = [{"text": "What is your MRN?"}], [{"text": "998877"}]
    body = {turns: [{"role": role, parts: question}, {"role": "user", parts: answer}]}
    assert "998877" not in str(sent(body))
