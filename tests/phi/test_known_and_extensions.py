import json

import pytest

from argus_otel import SettingsError, find_phi
from argus_otel.config import read_config
from argus_otel.phi.config import PHIConfig
from argus_otel.phi.detector import Detector
from argus_otel.phi.finding import mask
from argus_otel.phi.known import KnownValues, word_index


def learnt(*texts):
    known = KnownValues()
    for text in texts:
        known.learn(text, find_phi(text))
    return known


def masked(finder, text):
    return mask(text, finder.find(text))


@pytest.mark.parametrize("others", [0, 40])
def test_parts_of_a_name_are_known_on_word_boundaries(others):
    known = learnt("Patient John Smith", *(f"MRN {770000 + number}" for number in range(others)))
    assert (
        masked(known, "SMITH, smith_x.pdf, blacksmith, Smithson")
        == "[NAME], [NAME]_x.pdf, blacksmith, Smithson"
    )


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize(
    ("name", "again", "found"),
    [
        ("Ilse Vantongeren", "IlseVantongeren.docx", True),
        ("Ilse M. Vantongeren", "vantongerenilse", True),
        ("Sean O'Halloran", "Halloran", True),
        ("Sean O'Halloran", "OHALLORAN", True),
        ("Sean O'Day", "Day 3", False),
        ("Pat Ella", "patella", False),
    ],
)
def test_a_name_is_known_run_together_and_without_its_prefix(name, again, found, others):
    text = "".join(f"MRN {770000 + number}. " for number in range(others)) + f"Patient: {name}; see {again}"
    assert (find_phi(text)[-1].start == text.rindex(again)) == found


def test_a_name_that_is_a_word_needs_its_capital():
    known = learnt("Patient: Will Brown")
    assert (
        masked(known, "Will you ask Will? He will. brown rice, will brown")
        == "Will you ask [NAME]? He will. brown rice, [NAME]"
    )


def test_a_number_is_known_in_other_spellings_but_not_inside_an_amount():
    known = learnt("SSN 512-44-9087, MRN 998877")
    assert masked(known, "512449087 512 44 9087 0.998877 19988770") == "[SSN] [SSN] 0.998877 19988770"


def test_a_name_in_another_script_is_known():
    known = learnt(json.dumps({"patient_name": "张伟", "last_name": "Петров"}))
    assert masked(known, "请问张伟的 ПЕТРОВ Иванов") == "请问[NAME]的 [NAME] Иванов"


def test_the_users_values_and_patterns_are_high():
    detector = Detector(PHIConfig(known={"NAME": ("Vv Xq",)}, patterns={"STUDY_ID": (r"kit (K\d{3})",)}))
    text = "vv xq sent kit K123 \ud800"
    assert masked(detector, text) == "[NAME] sent kit [STUDY_ID] \ud800"
    assert {finding.confidence for finding in detector.find(text)} == {"high"}


def test_the_allow_list_spares_only_its_own_phrases():
    detector = Detector(PHIConfig(allow=("smith pharmacy", "Alan Whitfield")))
    text = "Patient John Smith uses Smith Pharmacy. Ask Alan Whitfield."
    assert masked(detector, text) == "Patient [NAME] uses Smith Pharmacy. Ask Alan Whitfield."


def test_a_recognizer_is_imported_on_first_need(tmp_path, monkeypatch):
    detector = Detector(PHIConfig(recognizers=("own_recognizer:find",)))
    with pytest.raises(SettingsError, match="own_recognizer"):
        detector.find("text")
    (tmp_path / "own_recognizer.py").write_text(
        "def find(text):\n    yield text.index('é'), len(text), 'PET'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert masked(detector, "a\\ncat: \\u00e9clair") == "a\\ncat: [PET]"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("patterns = { MRN = ['(?<=a)b'] }", "not valid RE2"),
        ("patterns = { MRN = ['a*'] }", "matches empty text"),
        ("known = { name = ['x'] }", "kind 'name' must be"),
        ("known = { NAME = [' '] }", "no letter or digit"),
        ("permitted_hosts = ['https://a.example:8443/v1']", "permitted_hosts .* write 'a.example'"),
        ("recognizers = ['module']", "module:function"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, table, message):
    (tmp_path / "argus.toml").write_text(f"[phi]\n{table}")
    with pytest.raises(SettingsError, match=message):
        read_config(tmp_path / "argus.toml")


def test_what_a_copy_learns_is_beyond_the_original():
    known = learnt("MRN 998877", "John Smith wrote.")
    more = known.copy()
    more.update(learnt("Patient Ada Smith"))
    assert masked(more.beyond(known), "998877 John; Ada; Smith") == "998877 John; [NAME]; [NAME]"
    assert masked(known, "Ada") == "Ada"


def test_a_word_index_rules_out_only_texts_without_the_value():
    known = learnt("Patient José García")
    assert known.may_be_in(word_index("about GARC\\u00cdA"))
    assert not known.may_be_in(word_index("about Garcias"))
