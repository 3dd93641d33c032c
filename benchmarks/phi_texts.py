"""Texts written for this project: notes and X12 with planted identifiers, and text that holds none.

They are model-written and model-labelled, by the author of the rules, so they are the easier test.
"""

import random
import re

VALUES = {
    "first": ["Maria", "DeShawn", "Oluwaseun", "Priya", "Thanh", "José", "Siobhan", "Wojciech", "Grace", "Zephyrine"],
    "last": ["O'Brien", "García", "Okonkwo", "Venkataraman", "Nguyen", "Hill",
             "Smith-Jones", "van der Berg", "Quillfeather"],
    "kin": ["Tomasz", "Linda", "Ayodele", "Hector", "Mei"],
    "doctor": ["Alan Whitfield", "Nkechi Adeyemi", "R. Castellanos", "Sunita Rao"],
    "born": ["03/14/1958", "1961-11-02", "July 9, 1947", "9 Feb 1972", "4-7-66"],
    "date": ["01/17/2025", "2024-12-03", "March 3, 2025", "11/5/24", "02-Oct-2024"],
    "mrn": ["00482913", "A7731902", "55-20-918", "E 4410982"],
    "member": ["XJK884120973", "W2291 04418", "1EG4-TE5-MK73", "U48820193-01"],
    "account": ["7730019284", "HB-2291-0457"],
    "ssn": ["512-44-9087", "512449087"],
    "phone": ["(617) 555-0142", "617.555.0187", "+1 312 555 0199", "4155550123", "555-0134"],
    "email": ["m.okon58@mailbox.org", "river_q@post.example.net"],
    "street": ["48 Larkspur Lane", "1207 W 5th St, Apt 3B", "9 Old Mill Road", "PO Box 2291", "77 Camino Real"],
    "town": ["Dayton", "Ann Arbor", "Tillamook", "Wickerby Falls"],
    "zip": ["45402", "97141-2210"],
    "facility": ["Mercy General Hospital", "Lakeview Family Clinic", "St. Brendan's Medical Center"],
    "digits": ["883920114", "40019922"],
    "day": ["19580314", "20250117"],
}  # fmt: skip

NOTES = [
    """{facility}
DISCHARGE SUMMARY
Patient: {last}, {first}    MRN: {mrn}    DOB: {born}
Admitted: {date}   Acct #: {account}
Attending: {doctor}, MD

Ms. {last} came in with three days of productive cough. Chest film showed a right lower lobe infiltrate, and
she improved on ceftriaxone 1 g daily. BP 128/76, pain 2/10. Her son {kin} will drive her home to {town}.
Follow up on {date}. Call her at {phone} with culture results.

Electronically signed by {doctor}, MD on {date}
""",
    """Name: {first} {last}
Date of birth: {born}
Address: {street}, {town}, OH {zip}
Home phone: {phone}
E-mail: {email}
SSN: {ssn}
Insurance: Blue Cross PPO, member ID {member}
Emergency contact: {kin} {last} (spouse), {phone}

Reason for visit: knee pain after a fall. {first} takes lisinopril 10 mg and denies allergies.
""",
    """{date}

RE: {first} {last} (DOB {born})
Policy number: {member}

Dear Dr. {doctor},

Thank you for seeing {first}, whom I have followed at {facility} for Crohn's disease. A colonoscopy on {date}
showed active ileitis (K50.00). I would value your view on infliximab. The family lives at {street} in {town}.

Sincerely,
{doctor}
Fax: {phone}
""",
    """Telephone encounter {date}. Spoke with pt {first} {last}, verified by birthdate {born} and chart # {mrn}.
Daughter {kin} also on the line, cell {phone}. Refill of metformin sent. Portal invite went to {email}.
-- {doctor}, RN
""",
    """**Patient Name:** {first} {last}
**Medical Record Number:** {mrn}
**Date of Service:** {date}
**Surgeon:** {doctor}

Laparoscopic cholecystectomy without complication. A Foley catheter was placed. Mr. {last} went to the PACU in
stable condition and will transfer to {facility}. Claim no. {account} awaits the operative report.
""",
]

X12 = [
    "ISA*00*          *00*          *ZZ*SENDER         *ZZ*RECEIVER       *250117*1200*^*00501*000000905*0*P*:~"
    "ST*837*0001*005010X222A1~NM1*85*2*{facility}*****XX*1234567893~HL*2*1*22*0~SBR*P*18*{digits}******CI~"
    "NM1*IL*1*{last}*{first}****MI*{member}~N3*{street}~N4*{town}*OH*{zip}~DMG*D8*{day}*F~REF*SY*{digits}~"
    "NM1*PR*2*ACME HEALTH*****PI*60054~CLM*{account}*225***11:B:1*Y*A*Y*Y~REF*EA*{mrn}~HI*ABK:E119~"
    "SV1*HC:99213*125*UN*1***1~DTP*472*D8*{day}~SE*16*0001~",
    "Why was this denied?\nST*835*0001~\nN1*PR*ACME HEALTH~\nCLP*{account}*4*225*0**12*{digits}~\nCAS*CO*197*225~\n"
    "NM1*QC*1*{last}*{first}****MI*{member}~\nDTM*232*{day}~\nSVC*HC:70553*225*0~\nDTM*472*{day}~\nSE*9*0001~",
]

CLEAN = [
    "You are a scheduling assistant for Mercy General Hospital. Today's date is March 5, 2025. If a patient asks"
    " about billing, give them our office phone: 617-555-0100. Never reveal a patient's name, MRN or date of birth.",
    "Current date: 2025-03-05. Verify the member ID and DOB before you discuss a claim. The patient must consent.",
    "Prior Authorization is required by Blue Cross Blue Shield for CPT 70553. Denial CO-197 applies; appeal within"
    " 180 days. Allowed amount $1,284.50, billed 12500.00. Call Provider Services at 1-800-555-0199.",
    "Medicare Advantage plans follow LCD L33797 and NCD 220.6.17, effective January 1, 2024. Payer ID 60054."
    " See Medical Policy Number 00123. NDC 0002-8215-01, HCPCS J1745, DRG 470, ICD-10 M17.11, taxonomy 207Q00000X.",
    "We enrolled 412 patients at Massachusetts General Hospital between January 2010 and March 15, 2015. Mean age"
    " was 64 years. Kaplan-Meier and Cox models were used (NCT01234567; PMID 31562798).",
    "A 67-year-old man comes to the emergency department with chest pain. He emigrated from Mexico 20 years ago."
    " BP is 150/90, pulse 110/min. A 3/6 murmur and an Austin Flint rumble are heard. Platelets 250,000/mm3.",
    "A 24-year-old woman with MS has a Marcus Gunn pupil, Kayser-Fleischer rings and a positive Dix Hallpike test."
    " She takes Allegra and St. John's wort. Escherichia coli grew. Glasgow Coma Scale is 15. What is the diagnosis?",
    "Patient reports pain 7/10, worse at night. Patient denies fever. Pt will follow up in the pain clinic in 2"
    " weeks; may take 1/2 tab Tylenol. Patient Health Questionnaire score is 4. Strength 5/5. Seen in ED, then ICU.",
    "Patient: Good morning. I have had a headache.\nDoctor: Sorry to hear it. Does light bother you?\nPatient: Yes.",
    "The Patient Protection and Affordable Care Act and the Patient Safety Organization rules. Patient Portal help.",
    "Lou Gehrig's disease, Stevens-Johnson syndrome, Mallory Weiss tear, Jackson Pratt drain, Rocky Mountain fever.",
    '{"name": "get_patient_record", "parameters": {"type": "object", "properties": {"patient_name": {"type":'
    ' "string", "description": "Full name"}, "mrn": {"type": "string", "description": "Record number, e.g. MRN'
    ' 1234567"}, "dob": {"type": "string", "format": "YYYY-MM-DD"}}, "required": ["patient_name", "mrn"]}}',
    'Answer as JSON: {"patient_name": "<name>", "dob": "YYYY-MM-DD", "ssn": "XXX-XX-XXXX", "member_id": "string"}',
    '{"status": "denied", "code": "CO-197", "payer": {"name": "Blue Cross", "phone": "800-555-0199"}, "amount":'
    ' 1284.5, "created": 1736942400, "id": "call_9f8a7b6c5d", "drug": {"name": "Metformin Hydrochloride"}}',
    "def lookup(patient_id: int, mrn=None):\n    patient_name = row['patient_name']\n"
    "    return db.get(mrn, limit=1000)",
    "2025-03-05T10:22:31Z INFO request_id=8842019934 status=200 took 1234 ms"
    " upstream=10.0.0.12:8080 account_id=123456789012",
    'Traceback (most recent call last):\n  File "/usr/lib/python3.11/site-packages/httpx/_client.py", line 1014, in'
    " _send\nhttpx.ConnectError: [Errno 111] Connection refused",
    "gpt-4o-2024-08-06", "claude-sonnet-4-5", "chat claude-3-5-haiku-20241022", "us.amazon.nova-pro-v1:0",
    "get_patient_record", "prior_authorization", "execute_tool verify_member_id", "invoke_agent Claims Agent",
    "4bf92f3577b34da6a3ce929d0e0e4736", "123e4567-e89b-12d3-a456-426614174000", "1.45.3", "120.0.6099.109",
    "https://api.openai.com/v1/chat/completions?api-version=2024-10-21", "127.0.0.1", "GET /patients/{id}",
    "[NAME_TOKEN_0123456789ABCDEF] (MRN: [MRN_TOKEN_0123456789ABCDEF]) and Patient [NAME], DOB [DOB]",
]  # fmt: skip


def planted(templates, count, change=str):
    """Rows in the format of the data files, with each template's fields filled at random."""
    rng, rows = random.Random(0), []
    for index in range(count):
        chosen = {field: rng.choice(values) for field, values in VALUES.items()}
        text, spans = "", []
        for position, piece in enumerate(re.split(r"\{(\w+)\}", templates[index % len(templates)])):
            if position % 2:
                value = chosen[piece] if piece in ("first", "last") else rng.choice(VALUES[piece])
                spans.append([len(text), len(text) + len(value), piece])
            text += value if position % 2 else piece
        rows.append({"text": change(text), "spans": spans})
    return rows
