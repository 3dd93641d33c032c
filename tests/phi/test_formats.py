import csv
import io
import json

import pytest

from argus_otel import PHITokenizer, find_phi
from argus_otel.phi.finding import mask
from benchmarks import phi_texts

RECORD = {
    "name": "Zoë Quuxley",
    "dob": "1980-03-14",
    "mrn": 998877,
    "drug": "Eliquis",
    "note": 'She said "fine".\nMary Jones called about 998877.',
    "related": [998877, 12],
}
FHIR = {
    "resourceType": "Patient",
    "id": "a1b2-c3",
    "identifier": [{"system": "http://hl7.org/fhir/sid/us-ssn", "value": "512449087"}],
    "name": [{"use": "official", "family": "Xq7", "given": ["Vv1", "Ww2"]}],
    "telecom": [{"system": "phone", "value": "5550100123"}],
    "gender": "female",
    "address": [{"line": ["Hollow End"], "city": "Wickerby", "state": "KS", "postalCode": "66104"}],
}
HL7 = (
    "MSH|^~\\&|APP|WARD9|||20250117||ADT^A01|1|P|2.5\r"
    "PID|1||77120^^^H^MR||QUUXLEY^ZORBLAT||19800314|F|||1 HOLLOW END^^WICKERBY^KS^66104\r"
    "DG1|1||E11.9^Type 2 diabetes"
)


def masked(text):
    return mask(text, find_phi(text))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_json_still_parses_at_any_depth(depth, indent):
    text = json.dumps(RECORD, indent=indent)
    for _ in range(depth):
        text = json.dumps({"content": text})
    tokenizer = PHITokenizer("key")
    tokenized = tokenizer.tokenize(text)
    assert tokenizer.rehydrate(tokenized) == text
    hidden = masked(text)
    for _ in range(depth):
        hidden, tokenized = json.loads(hidden)["content"], json.loads(tokenized)["content"]
    assert json.loads(tokenized)["mrn"].startswith("[MRN_TOKEN_")
    assert json.loads(hidden) == {
        "name": "[NAME]",
        "dob": "[DOB]",
        "mrn": "[MRN]",
        "drug": "Eliquis",
        "note": 'She said "fine".\n[NAME] called about [MRN].',
        "related": ["[MRN]", 12],
    }


def test_fhir_in_a_prompt():
    assert json.loads(masked("Summarize: " + json.dumps(FHIR)).removeprefix("Summarize: ")) == FHIR | {
        "id": "[MRN]",
        "identifier": [{"system": "http://hl7.org/fhir/sid/us-ssn", "value": "[SSN]"}],
        "name": [{"use": "official", "family": "[NAME]", "given": ["[NAME]", "[NAME]"]}],
        "telecom": [{"system": "phone", "value": "[PHONE]"}],
        "address": [{"line": ["[ADDRESS]"], "city": "[LOCATION]", "state": "KS", "postalCode": "[ZIP]"}],
    }


def test_a_fhir_resource_gives_away_its_subject():
    text = '{"resourceType": "Condition", "subject": {"reference": "Patient/x9", "display": "Vv Xq"}}'
    assert json.loads(masked(text))["subject"] == {"reference": "Patient/[MRN]", "display": "[NAME]"}


def test_padded_values_and_names_that_are_words():
    text = '{"patient_name": " Minh Than  ", "mrn": ["a\\\\", 77120], "last_name": "the family name"}'
    assert json.loads(masked(text)) == {
        "patient_name": " [NAME]  ",
        "mrn": ["a\\", "[MRN]"],
        "last_name": "the family name",
    }


def test_json_that_was_cut_short():
    assert (
        masked('{"patient": {"name": "zorblat quuxley", "notes": "lon')
        == '{"patient": {"name": "[NAME]", "notes": "lon'
    )


@pytest.mark.parametrize("wrap", [str, json.dumps])
def test_hl7_keeps_its_delimiters(wrap):
    assert masked(wrap(HL7)) == wrap(
        "MSH|^~\\&|APP|[LOCATION]|||[DATE]||ADT^A01|1|P|2.5\r"
        "PID|1||[MRN]^^^H^MR||[NAME]^[NAME]||[DOB]|F|||[ADDRESS]^^[ADDRESS]^KS^[ADDRESS]\r"
        "DG1|1||E11.9^Type 2 diabetes"
    )


@pytest.mark.parametrize("separator", "*|")
def test_x12_loses_every_identifier_and_keeps_its_delimiters(separator):
    for row in phi_texts.planted(phi_texts.X12, 10, str.upper):
        text = row["text"].replace("*", separator)
        hidden = masked(text)
        assert not [kind for start, end, kind in row["spans"] if text[start:end] in hidden]
        assert [c for c in hidden if c in "*|~:"] == [c for c in text if c in "*|~:"]
        assert "225" in hidden


@pytest.mark.parametrize("delimiter", ",;\t")
def test_columns_are_known_by_their_headers(delimiter):
    file = io.StringIO()
    rows = [["Name", "Date of Birth (ISO)", "mrn", "dx"], ["Xq, Vv", "2001-03-14", "77120", "E11.9"]]
    csv.writer(file, delimiter=delimiter).writerows([*rows, rows[1]])
    hidden = list(csv.reader(io.StringIO(masked(file.getvalue())), delimiter=delimiter))
    assert hidden == [rows[0], *[["[NAME]", "[DOB]", "[MRN]", "E11.9"]] * 2]


def test_a_single_column_markdown_and_xml():
    assert masked("mrn\n77120\n77121\nend") == "mrn\n[MRN]\n[MRN]\nend"
    assert masked("| Patient | DOB |\n|---|---|\n| Vv Xq | 3/4/2001 |").endswith("| [NAME] | [DOB] |")
    assert (
        masked('<given>Vv</given><birthTime value="19800314"/>')
        == '<given>[NAME]</given><birthTime value="[DOB]"/>'
    )


@pytest.mark.parametrize("broken", ['{"a":', '{"a": [', '["x",', "x], 998877, y", '"'])
def test_json_parses_whatever_its_strings_hold(broken):
    text = json.dumps([{"mrn": "998877"}, broken, 998877, broken])
    tokenizer = PHITokenizer("key")
    tokenized = tokenizer.tokenize(text)
    assert "998877" not in tokenized
    assert len(json.loads(tokenized)) == len(json.loads(mask(text, find_phi(text)))) == 4
    assert tokenizer.rehydrate(tokenized) == text


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "shape",
    [
        lambda mrn: {"mrns": [mrn]},
        lambda mrn: [{"value": mrn, "key": "mrn"}, {"key": "dose", "value": "1000"}],
        lambda mrn: {"columns": ["cpt", "mrn"], "index": [0, 1], "data": [[99213, None], [99214, mrn]]},
        lambda mrn: [["mrn", "cpt"], [mrn, "99213"]],
    ],
)
def test_a_label_that_is_not_the_values_own_key(shape, indent):
    assert json.loads(masked(json.dumps(shape(998877), indent=indent))) == shape("[MRN]")


def test_a_printed_data_frame():
    text = "Rows:       name    mrn    cpt\n3   Vv Xq  77120  99213\n12  Ww Xq  77121  99214\n2 rows"
    assert (
        masked(text)
        == "Rows:       name    mrn    cpt\n3   [NAME]  [MRN]  99213\n12  [NAME]  [MRN]  99214\n2 rows"
    )


def test_an_html_table():
    table = "<table><tr><th>MRN</th><th>CPT</th></tr><tr><td><b>{}</b></td><td>99213</td></tr></table>"
    other = "<table><tr><td>2500</td></tr></table>"
    assert masked(table.format(77120) + other) == table.format("[MRN]") + other
