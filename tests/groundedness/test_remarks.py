import pytest

from argus_otel.garvis.groundedness.check import check_groundedness

NOTE = "She has asthma. Allergies: penicillin. Potassium 4.1, LDL 96. She takes lisinopril 10 mg daily."
REMARKS = [
    "The context does not include {}.",
    "The provided records don't contain {}.",
    "The chart does not list {}.",
    "The note has no {}.",
    "No {} is documented in the record.",
    "No {} was found in the chart.",
    "There is no {} on file.",
    "There's no record of {}.",
    "I could not find {} in the chart.",
    "I'm sorry, but I don\u2019t see {} in these notes.",
    "I was unable to locate {}.",
    "Unfortunately, no {} is recorded.",
    "{} is not documented.",
    "{} does not appear in the available records.",
    "{} is missing from the chart.",
]


def score(answer, *sources):
    result = check_groundedness(answer, sources)
    return result and result.score


@pytest.mark.parametrize("remark", REMARKS)
def test_a_remark_on_what_the_sources_lack_is_left_out(remark):
    for missing in ("A1c result", "colonoscopy", "vitamin B12 level", "sulfa allergy"):
        for request in ("", f"What is her {missing}?", f"Tell me her {missing}."):
            assert score(remark.format(missing), NOTE, request) in (None, 1)  # "B12" is an id


@pytest.mark.parametrize("remark", REMARKS)
def test_a_remark_that_the_sources_lack_what_they_hold_is_wrong(remark):
    for held in ("LDL result", "asthma", "penicillin allergy", "A1c or potassium"):
        assert score(remark.format(held), NOTE) < 0.5


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ('{"allergies": [], "ldl": 90}', "No allergies are documented."),
        ("LDL: N/A\nHeight: 170 cm", "No LDL is documented."),
        ("An A1c was ordered.", "No A1c is documented."),
        ("Goal A1c is 7.", "The chart does not include an A1c result."),
        ("She had a colonoscopy.", "I could not find the colonoscopy result."),
        ("Her mother has diabetes.", "No diabetes is documented."),
        ("She denies fever or chills.", "No chills are recorded."),
        ("The claim was denied.", "The letter does not give the reason for the denial."),
    ],
)
def test_a_mere_mention_does_not_refute_a_remark(source, answer):
    assert score(answer, source) is None


@pytest.mark.parametrize(
    "sentence",
    [
        "No A1c is documented, but {}.",
        "{}, and I could not find an A1c.",
        "Although the chart does not include an A1c, {}.",
        "The note does not mention an A1c; {}.",
        "No A1c is listed \u2014 {}.",
        "{} and no A1c is on file.",
    ],
)
def test_a_remark_hides_nothing_else_in_its_sentence(sentence):
    assert score(sentence.format("her potassium is 4.1"), NOTE) >= 0.85
    assert score(sentence.format("her potassium is 6.2"), NOTE) < 0.5
    assert score(sentence.format("she does not have asthma"), NOTE) < 0.5


@pytest.mark.parametrize(
    "answer",
    [
        "Nothing in the chart mentions an echo.",
        "None of the notes state her weight.",
        "An answer cannot be given.",
    ],
)
def test_a_remark_may_be_worded_in_other_ways(answer):
    assert score(answer, NOTE) is None


def test_a_value_inside_a_remark_is_still_checked():
    assert score("I could not find an A1c since the LDL of 69.", NOTE) < 0.5


def test_a_finding_is_no_remark():
    assert score("No fracture was found.", NOTE) < 0.5
