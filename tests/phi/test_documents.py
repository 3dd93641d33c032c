"""The kinds of document that a billing or care team hands to a model. What stands in «» must be found, and no more."""

import json
import re

import pytest

from argus_otel import PHITokenizer, find_phi

DOCUMENTS = {
    "rows with no header": '«Okafor»,«Ada»,«03/14/2001»,«A7731902»,I10\n«Quuxley»,«Zed»,«11/02/2008»,«B2210457»,I10',
    "tuples with no header": '[("«998877»", "«Maria»", "«Gonzalez»"), ("«112233»", "«Wei»", "«Quuxley»")]',
    "rows of towns": '100482,Dayton,Ohio,2019-04-01',
    "an input named by itself": '<input value="«Green»" name="last_name"><input type="submit" value="Save">',
    "an input named by its caption": '<label>Member ID</label> <input class="x" value="«XJH123456789»">',
    "attributes": '<patient first="«Zed»" last="«Green»"/>',
    "a CDA id": '<family>«Green»</family><id root="2.16.840" extension="«55012»"/>',
    "nested YAML": 'patient:\n  last: «Green»\n  address:\n    line: «4 Old Mill»\nvisit:\n  last: Monday',
    "a YAML list": 'members:\n  - name: «Zed Park»\n    id: «55012»\n  - name: «Vv Xq»',
    "a YAML schema": 'patient:\n  properties:\n    last:\n      type: string',
    "a printed object": "no coverage for Member(id='«55012»', first='«Hope»', last='«Stone»')",
    "a log line": 'lname=«stone» fname=«hope» status=200',
    "a call with variables": 'Patient(first_name=first, last_name=row.last, name=name)',
    "first and last beside a birth date": '{"first": "«Hope»", "last": "«Stone»", "dob": "«2004-02-03»"}',
    "an INSERT": "INSERT INTO t (mrn, last_name) VALUES ('«998877»', '«Stone»'), ('«998878»', NULL)",
    "an INSERT with parameters": 'INSERT INTO t (mrn, last_name) VALUES (mrn, last)',
    "a LIKE": "SELECT 1 FROM t WHERE last_name LIKE '«Quuxley»%'",
    "a database client's table": ' mrn    | last_name\n--------+----------\n «998877» | «Stone»',
    "a frame with no index": '   mrn last_name\n«998877»     «Stone»\n«998878»      «Park»',
    "a fixed-width report": 'MRN       Patient Name    Balance\n«998877»    «Park, Zed»       18.00',
    "short titles": 'Acct,pt_last,clm_nbr\n«10048»,«Stone»,«25017E0041»',
    "a bare label": 'Name: «Zed»',
    "a bare label in a form": 'Name: «Meadowlark»\nDOB: «01/02/2003»',
    "a bare label of a thing": 'Name: Aspirin\nDose: 81 mg',
    "labels and tabs": 'First Name\t«Hope»\nLast Name\t«Stone»\nMember ID\t«W229104418»',
    "blanks filled in": 'Patient Name: ____«Hope Stone»____  DOB: __«02/03/2004»__',
    "a last initial": "Insured's Name: «Stone, Hope A»",
    "a fax in capitals": 'PATIENT NAME: «BELL, RUSTY»    DOB «9.14.62»',
    "a form's heading": 'Patient Information\n«18 Juniper Hollow»',
    "a street with no such word": '«2210 Harrow Gate\nDayton, OH 45402»',
    "a relative path": 'scans\\«nancy.jones»\\intake.pdf and ..\\«teresa lopez».tif',
    "a real example": 'Pull the charts that failed, e.g. MRN «4481920».',
    "a made-up example": 'The record number, e.g. MRN 1234567.',
    "text from a PDF": '«512-44-9087»Born «03/14/1980»Sex F',
    "a ward's list": 'Bed 12: «Quuxley», 69M, s/p TKA. Foley, 16F, placed. Acme raised 50M.',
    "a newborn": 'Baby Girl «Quuxley», 39 weeks',
    "a name with carets": 'no chart for «LINDQVIST»^«ANNA»',
    "a dictated number": 'my social is «five one two four four nine zero eight seven»',
    "a dictated id and name": 'A: Your member ID?\nB: «Y T H 8 4 9 2 0»\nA: Your last name?\nB: «W-R-E-N-N»',
    "a dictated date": 'A: Date of birth?\nB: «June second, nineteen fifty-five».',
    "a dictated address": 'it is «ada dot o at example dot com»',
    "decorators": "@pytest.mark.asyncio\n@mock.patch",
    "hexadecimal numbers": "0x00cc: 0x062c\n395,0x8cc\n396,0xa5c38aac9c",
    "names of code": '{"memberName": "TableName"} f(patient_name=param, llm_provider="watsonx"); MAX_MEMBERS = 1024',
    "a state": "a college in North Carolina",
    "a table of fields": "| Field | Value |\n|---|---|\n| Patient | «Anna Dunn» |\n| Auth # | «A25126004» |",
    "a LIKE on initials": "SELECT 1 FROM t WHERE last_name LIKE 'A%'",
    "a number run into its label": "DOB«03/14/1980» SSN«512-44-9087»",
    "a part number": "SKU123-456-7890",
    "a facility that opens with its kind": "The patient was seen at «Memorial Quuxley Cancer Center».",
    "line breaks that look like paths": "x\nell\\a.pdf",
    "a log line with commas": "last_name=«okafor», status=200",
    "counting": 'one two three four five six seven eight nine ten',
    "insurers": 'The patient is covered by John Hancock, and we bill Oscar Health and Lakeview Health Plan.',
    "a namesake of an insurer": '«John Hancock» was seen at «Kaiser Permanente» for asthma.',
    "a payer's policy": 'Policy Number: 2024T0553\nThis policy describes payment for imaging.',
    "a payer's fax": 'Send appeals to PO Box 14079, Lexington, KY 40512 or fax 859-555-0100.',
    "a hospital's phone in a case": 'A 70-year-old with asthma left the hospital, contact: «617-555-0142»',
    "a pydicom dump": "(0008, 0020) Study Date   DA: '«20261102»'\n(0008, 0060) Modality   CS: 'CT'\n"
        "(0010, 0010) Patient's Name   PN: \"«O'Hare^Moss»\"\n(0010, 1000) Other Patient IDs   LO: ['«A71»', '«B72»']",
    "a dcmdump": "(0010,0010) PN [«STONE^HOPE^A»] # 12, 1 PatientName\n(0010,0020) LO [«AX-7712»] # 8, 1 PatientID\n"
        "(0010,0030) DA (no value available)   #   0, 0 PatientBirthDate\n(0028,0010) US 512   #   2, 1 Rows",
    "a dump with bare values": "(0010,0020) PatientID LO: «7712»\n(0008,0050) AccessionNumber SH: «CT-118»",
    "DICOM JSON": '{"00100010": {"vr": "PN", "Value": [{"Alphabetic": "«Moss^Fern»"}]}, "00100030": {"vr": "DA"}, '
        '"00100040": {"vr": "CS", "Value": ["F"]}, "00100020": {"Value": ["«7712»"], "vr": "LO"}}',
    "a dump with its values removed": "(0010,0010) Patient's Name  PN: 'Anonymous'\n(0010,0020) Patient ID  LO: ''",
    "a dictionary of tags": "(0010,0010) PatientName PN 1\n(0010,0020) PatientID LO 1",
    "CMS's columns": "BENE_ID,CLM_PMT_AMT\n«00A41C77E0B2D9F3»,40",
    "a CMS column as a label": "BENE_ID: «00A41C77E0B2D9F3»",
    "a warehouse's columns": "MBR_FRST_NM|MBR_BRTH_DT|SBSCR_ID|ZIP_CD|DGNS_CD\n«Hope»|«20010314»|«W22»|«45402»|I10",
    "Clarity's columns": "PAT_ID,PAT_NAME,ADD_LINE_1,HOSP_DISCH_TIME\n«Z448»,«Moss»,«4 Old Mill»,«2026-01-08 11:00»",
    "a key in the plural": '{"OtherPatientIDs": "«771A»"}',
    "a data dictionary": "column,type,length\nBENE_ID,char,15\nPAT_NAME,varchar,200",
    "a map of columns": '{"first_name": "fname", "last_name": "surname"}',
    "a LIKE on both sides": "SELECT 1 FROM t WHERE p.last_name ILIKE '%«Quuxley»%' OR lower(fname) LIKE '%«fern»%'",
    "an IN": "SELECT 1 FROM t WHERE lname IN ('«Stone»', '«Li»') AND mrn NOT IN («7712», «7713») AND ward IN (100)",
    "eponyms in a family history": "The patient's father Parkinson's, brother Crohn, sister Hashimoto's.",
    "a cohort": "SELECT 1 FROM t WHERE admit_date BETWEEN '2024-01-01' AND '2024-03-31' AND kind <> 'open'",
    "rules for a form": "['first_name' => 'required|string', 'last_name' => 'nullable']",
    "a recipient's id": "The patient needs a referral. Recipient ID: «4821397755»",
    "a key in brackets": """df[df["last_name"] == "«Stone»"]; WHERE upper(first_name) = '«HOPE»'""",
    "conditions with no value": "WHERE mrn IN (SELECT mrn FROM u) AND lname LIKE '%' || :q AND count(patient_id) = 100",
    "eponyms": "Grade the patient by Child Turcotte Pugh, Child Pugh or Cockcroft Gault, after a Dix Hallpike.",
    "inhalers": "The patient may use Trelegy Ellipta or Spiriva Respimat.",
    "rare names with carets": "no study for «Adeyemi^Folasade» or «KOWALCZYK^TADEUSZ^J»",
    "powers and codes": "Alpha^Beta, HEAD^1, ADT^A01, Head^Routine, ABDOMEN^PELVIS",
    "a chart's file": "[source: /docs/«Lindqvist_Annika_19720408»_summary.pdf p.2]",
    "a file in lower case": "s3://intake/«okafor-maria-1980-03-14»-referral.pdf",
    "a file in camel case": "scan_«TeresaGonzalez».tif",
    "a file with labels": "«Quuxley_Zorblat»_DOB_«04-08-1972».pdf",
    "a chart's folder": "ls /charts/«Nwosu_Chidi_4471902»/",
    "files of things": "Annual_Report_20240408.pdf, max_price.csv, Stevens_Johnson.pdf, Lou_Gehrig_disease.txt",
    "a name in parts": "Last: «Oyewole»   First: «Bimpe»   DOB: «01/02/1970»",
    "a name in parts, downwards": "First: «Hope»\nMiddle: «Rain»\nLast: «De Witt»\nMRN: «771200»",
    "parts with no colons": "LAST NAME «STONE» FIRST NAME «HOPE» MRN «771200»",
    "steps": "MRN «771200». First: Metformin. Last: Insulin.\nFirst: Assess\nLast: Document",
    "a title after a number": "rm 4 «mr. adeyemi» is due, 9:15 «ms nwosu» too. It took 20 ms. zorblat is slow.",
    "relations": "The patient's sister «Dot» and his housemate «Oluwaseun» came. Her son Will drive them.",
    "a family history": "The patient's history: Mother Lupus, father Hypertension, sister Alzheimer's.",
    "a child's name": "Child's name: «Juniper Oakes»",
    "days with no year": "MRN «771200», born «11/23». LMP «2/14», due «11/21», RTC «4/9», scheduled for «3/4».",
    "scores and fractions": "MRN «771200». Pain at return 7/10, down from 9/10 to 6/10. Born 1/2 hour later; 5/5.",
    "a birth date after a dash": "DOB - «03 14 1980»",
    "a schedule": "Today:\n0730 «Nwosu, C» - hip inj\n0750 «Little, Grace» - f/u\n0810 «Park J».\n0830 «Quuxley» - new",
    "a schedule with lunch": "11:30 AM  «Brown, K»  physical\n12:00 PM  Lunch\n1:00 PM  «Oyewole, Bimpe»  cough",
    "an agenda": "9:00 Welcome - opening\n9:30 Kubernetes - site visit\n10:00 Hall B - patient safety",
    "a list of doses": "0800 Zosyn - given to pt\n0900 Vitamin D - held\n1200 Humalog, Lantus - pt refused",
    "a census": "412A «Quuxley, T» 71M CHF\n412B «Nwosu, Chidi» 58F PNA",
    "a list of beds": "Bed 4: «Oyewole» 58F\nBed 5: «Tull» 71M\nBed 6: Empty",
    "an extractor's fields": '{"mrn": {"value": "«7712»", "score": 0.98}, "last_name": {"value": "«Stone»"}}',
    "a DynamoDB item and a query": '{"mrn": {"S": "«7712»"}} {"last_name": {"$in": ["«Stone»", "«Park»"]}}',
    "a DataFrame's JSON": '{"last_name": {"0": "«Stone»", "1": "«Park»"}, "paid": {"0": 1800, "1": 2500}}',
    "an empty form in JSON": '{"dob": {"value": "", "label": "Born"}, "first_name": {"text": "First name"}}',
    "arrows": '{"last_name" => "«Stone»", :first_name => "«Hope»"}',
    "elements named by an attribute": '<field name="last_name">«Stone»</field><field name="unit">Cardiac</field>',
    "DICOM XML": '<DicomAttribute tag="00100020" vr="LO"><Value number="1">«7712»</Value></DicomAttribute>',
    "two labels in one": "Member Name/ID: «Bimpe Oyewole» / «W2291044»",
    "a last name with no colon": "Caller gave last name «Oyewole» today",
    "a surname in a chat": "pt «adeyemi» needs a CBC, pt afebrile",
    "a class of a scale": "A 60-year-old with cirrhosis, Child Turcotte Pugh B.",
    "a comparison in code": 'if info.fullname == "builtins.tuple" or provider_name != "zorblat-eu": pass',
    "the address of a manual": "https://idris-lang.org/docs/MIRLangRef.html",
}  # fmt: skip


def unmarked(document):
    """The text, and the offsets of its marked letters and digits."""
    text, marked = "", set()
    for index, piece in enumerate(re.split("[«»]", document)):
        marked.update(
            len(text) + at for at, character in enumerate(piece) if index % 2 and character.isalnum()
        )
        text += piece
    return text, marked


@pytest.mark.parametrize("name", DOCUMENTS)
def test_what_is_marked_is_found(name):
    text, marked = unmarked(DOCUMENTS[name])
    assert {at for f in find_phi(text) for at in range(f.start, f.end) if text[at].isalnum()} == marked


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_in_json_still_parses_and_comes_back(name):
    text, tokenizer = json.dumps({"content": unmarked(DOCUMENTS[name])[0]}), PHITokenizer("key")
    tokenized = tokenizer.tokenize(text)
    assert json.loads(tokenized).keys() == {"content"}
    assert tokenizer.rehydrate(tokenized) == text
