import pytest

from argus_otel.garvis.icd10 import describe, find_codes


@pytest.mark.parametrize("code", ["E11.9", "E119", " e11.9 "])
def test_a_code_is_described_however_it_is_written(code):
    assert describe(code) == "Type 2 diabetes mellitus without complications"


def test_categories_and_seventh_characters_exist():
    assert describe("E11") == "Type 2 diabetes mellitus"
    assert describe("S72.001A").endswith("initial encounter for closed fracture")


@pytest.mark.parametrize("code", ["E11.99", "E1.19", "A00-A09", "Z7GOZK", "E11\tType", ""])
def test_anything_else_has_no_description(code):
    assert describe(code) is None


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Billed with E11.9 and E11.99.", ["E11.9", "E11.99"]),
        ("ICD-10 codes: E119, I10 and Q99X", ["E119", "I10", "Q99X"]),
        ('{"primary_dx": ["I10"]}', ["I10"]),
        ("She has hypertension (I10).", ["I10"]),
        ("I10", ["I10"]),
        ("Booking Z7GOZK leaves from gate B20.", []),
        ("Diagnosis: T12 compression fracture; takes vitamin B12.", []),
        ("Diagnosis: A1C 7.2", []),
        ("Upgrade to version V10.2", []),
        ("HCPCS J1100 was billed.", []),
    ],
)
def test_only_what_is_meant_as_a_code_is_found(text, codes):
    assert find_codes(text) == codes
