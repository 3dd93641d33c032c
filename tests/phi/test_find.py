import pytest

from argus_otel import PHITokenizer, find_phi
from argus_otel.phi.checksums import is_npi
from argus_otel.phi.detector import MAX_CHARS
from argus_otel.phi.finding import Finding, mask, merge
from argus_otel.phi.labels import kind_of_key
from benchmarks import phi_texts

MASKED = {
    "MRN: 998877": "MRN: [MRN]",
    "SSN 512\u201144\u20119087, MRN:\u00a0998877": "SSN [SSN], MRN:\u00a0[MRN]",
    "export_512-44-9087.pdf": "export_[SSN].pdf",
    "GET /patients/998877/labs": "GET /patients/[MRN]/labs",
    "Patient John Smith has a cough.": "Patient [NAME] has a cough.",
    "patient john smith, dob 3/14/80": "patient [NAME], dob [DOB]",
    "PATIENT JOHN SMITH MRN 998877": "PATIENT [NAME] MRN [MRN]",
    "SMITH, JOHN": "[NAME]",
    "Doe, Jane A. DOB: 1980-03-14": "[NAME]. DOB: [DOB]",
    "Mary O'Brien and José García": "[NAME] and [NAME]",
    "Jose\u0301 Garci\u0301a called": "[NAME] called",
    "Patient: Will Brown. Will he recover? He will.": "Patient: [NAME]. Will he recover? He will.",
    "Zorblat Quuxley is a 45-year-old male": "[NAME] is a 45-year-old male",
    "a 45-year-old male, zorblat quuxley, with gout": "a 45-year-old male, [NAME], with gout",
    "Mrs. Okonkwo has asthma. We saw okonkwo twice.": "[NAME] has asthma. We saw [NAME] twice.",
    "user john.smith": "user [NAME]",
    "The patient was seen at Mercy Hospital, Dayton on May 3, 2024.": "The patient was seen at [LOCATION] on [DATE].",
    "Lives at 12 Elm St, Apt 3, Dayton, OH 45402.": "Lives at [ADDRESS].",
    "A 92-year-old and an 89-year-old": "A [AGE]-year-old and an 89-year-old",
    "Call me at (617) 555-0142 or j.q@example.com, fax 617-555-0143": "Call me at [PHONE] or [EMAIL], fax [FAX]",
    "Member ID ABC123456789, claim 20240012345": "Member ID [MEMBER_ID], claim [CLAIM]",
    "Medicare 1EG4-TE5-MK73, account no. 12345678": "Medicare [MEMBER_ID], account no. [ACCOUNT]",
    "driver's license D1234567, VIN 1HGCM82633A004352": "driver's license [LICENSE], VIN [VEHICLE_ID]",
    "pacemaker serial number PJN123456H": "pacemaker serial number [DEVICE_ID]",
    "from 73.22.101.5, see https://facebook.com/jq77.": "from [IP_ADDRESS], see [URL].",
    "NPI 1234567893": "NPI [NPI]",
    "card 4111 1111 1111 1111": "card [ACCOUNT]",
    "?patient_name=Zorblat%20Quuxley&x=1": "?patient_name=[NAME]&x=1",
    r"C:\Users\nancy.jones\notes.txt": r"C:\Users\[NAME]\notes.txt",
    r"D:\records\robert miller\tom.reed.pdf": r"D:\records\[NAME]\[NAME].pdf",
    r"open \\fileserver\scans\teresa lopez.tif": r"open \\fileserver\scans\[NAME].tif",
    r'["C:\\Users\\nancy.jones\nMary Lopez"]': r'["C:\\Users\\[NAME]\n[NAME]"]',
    r'["S:\nnancy jones has a cough\nA:\nMary Lopez"]': r'["S:\n[NAME] has a cough\nA:\n[NAME]"]',
    "Give the result in Kelvin.": "Give the result in Kelvin.",
    'a song called "Zorblat Quuxley" is out': 'a song called "Zorblat Quuxley" is out',
    'a patient named "Zorblat Quuxley"': 'a patient named "[NAME]"',
    "ZIP 12345 or ZIP 45402": "ZIP 12345 or ZIP [ZIP]",
    "Date of birth (MM/DD/YYYY): 03/14/2001": "Date of birth (MM/DD/YYYY): [DOB]",
    "Member ID (from card): XJH123456789": "Member ID (from card): [MEMBER_ID]",
    "| MRN | 998877 |": "| MRN | [MRN] |",
    "|Last name|Quuxley|": "|Last name|[NAME]|",
    "| Patient | Payor |\n|---|---|": "| Patient | Payor |\n|---|---|",
    '<td>MRN</td>\n <td class="v">998877</td>': '<td>MRN</td>\n <td class="v">[MRN]</td>',
    "<td>MRN</td></tr><tr><td>2500</td>": "<td>MRN</td></tr><tr><td>2500</td>",
    "<b>DOB:</b> 03/14/2001 <b>Patient:</b> Zorblat Quuxley": "<b>DOB:</b> [DOB] <b>Patient:</b> [NAME]",
    "MRN:&nbsp;998877, Mary&nbsp;O&#39;Brien": "MRN:&nbsp;[MRN], [NAME]",
    "Patient is insured by Kaiser Permanente.": "Patient is insured by Kaiser Permanente.",
    "Patient: Zed Okonkwo": "Patient: [NAME]",
    "Patient: Feeling Better": "Patient: Feeling Better",
    '{"name":"Zelda_Okonkwo"}': '{"name":"[NAME]"}',
    "Patient e.g. SSN 536-90-4271": "Patient e.g. SSN [SSN]",
    "the SSN, e.g. 123-45-6789": "the SSN, e.g. 123-45-6789",
    "MRNs: 998877, 11223 and 445566": "MRNs: [MRN], [MRN] and [MRN]",
    "MRN 998877, 99213": "MRN [MRN], 99213",
    "Row(last_name='Green', dob=datetime.date(2001, 3, 14))": "Row(last_name='[NAME]', dob=datetime.date([DOB]))",
}


def masked(text):
    return mask(text, find_phi(text))


@pytest.mark.parametrize("text", MASKED)
def test_identifiers_are_masked_and_nothing_else(text):
    assert masked(text) == MASKED[text]


@pytest.mark.parametrize("text", MASKED)
def test_tokenizing_twice_changes_nothing(text):
    tokenizer = PHITokenizer("key")
    tokenized = tokenizer.tokenize(text)
    assert tokenizer.tokenize(tokenized) == tokenized


@pytest.mark.parametrize("text", phi_texts.CLEAN)
def test_clean_text_has_no_finding(text):
    assert find_phi(text) == []


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        ("MRN 998877", "high"),
        ("512-44-9087", "high"),
        ("Patient John Smith", "high"),
        ("A 54-year-old with asthma, Anna Lindqvist, needs a refill.", "high"),
        ('{"dob": "1980-03-14"}', "high"),
        ("Mr. Okafor is a 19-year-old man.", "high"),
        ("John Smith wrote a book.", "low"),
        ("The patient saw Dr. Alan Whitfield. Whitfield agreed.", "low"),
        ("The patient was seen on 3/14/2024.", "low"),
        ("NPI 1234567893", "low"),
        ("e.g. SSN 123-45-6789", "low"),
        ("Patient is insured by Alan Whitfield.", "low"),
        ("Look one up, e.g. member ID XJH482910375.", "low"),
        ("Phone: 617-555-0142", "high"),
        ("Best regards,\n\nAlan Whitfield\nSales\nPhone: 617-555-0142", "low"),
        ("Police made an arrest after a 19-year-old was treated for cuts. Anna Lindqvist saw it.", "low"),
        ("The patient has Mallory Weiss, so check Harris Benedict.", "low"),
        ("A 61-year-old male Gleason 7; pt Foley out.", "low"),
        ("Patient: Mallory Weiss", "high"),
        ("Patient: Gleason", "high"),
        ("Plan\n10:00 Braden - recheck\n12:00 Morse - recheck patient", "low"),
        ("Patient handout: Ronald_McDonald_House.pdf", "low"),
        ("Patient Clark has asthma.", "high"),
        ("Mallory Weiss is a 54-year-old with asthma.", "high"),
        ("I liked how patient Derek was.", "low"),
        ("Poor management, but a waiter named Derek helped us.", "low"),
        ("The winner is 25 years old. Mr. Okafor came second.", "low"),
        ("The 31-year-old admitted that he sold it to Anna Lindqvist.", "low"),
    ],
)
def test_only_a_sure_identifier_is_high(text, confidence):
    assert {finding.confidence for finding in find_phi(text)} == {confidence}


@pytest.mark.parametrize("change", [str, str.lower, str.upper])
def test_full_notes_lose_most_identifiers(change):
    caught = []
    for row in phi_texts.planted(phi_texts.NOTES, 30, change):
        findings = find_phi(row["text"])
        caught += [any(f.start <= start and end <= f.end for f in findings) for start, end, _ in row["spans"]]
    assert sum(caught) / len(caught) > 0.85


def test_a_date_counts_only_beside_a_patient():
    assert masked("The office reopens on March 3, 2025.") == "The office reopens on March 3, 2025."
    assert masked("MRN 998877. Back on March 3, 2025.") == "MRN [MRN]. Back on [DATE]."
    assert masked("Today's date is March 3, 2025. MRN 998877") == "Today's date is March 3, 2025. MRN [MRN]"


def test_text_over_the_limit_is_refused():
    with pytest.raises(ValueError, match="over the limit"):
        find_phi(" " * (MAX_CHARS + 1))


def test_merging_keeps_all_that_was_found_under_the_surer_kind():
    merged = merge(
        [Finding(0, 8, "NAME", "low"), Finding(20, 22, "AGE", "low")], [Finding(6, 10, "MRN", "high")]
    )
    assert merged == [Finding(0, 10, "MRN", "high"), Finding(20, 22, "AGE", "low")]


def test_field_names():
    keys = ["patient.name", "memberId", "patient_dob", "server.address", "gen_ai.tool.name", "request_id"]
    assert [kind_of_key(key) for key in keys] == ["NAME", "MEMBER_ID", "DOB", None, None, None]


def test_npi_check_digit():
    assert is_npi("1234567893")
    assert not is_npi("1234567890")
