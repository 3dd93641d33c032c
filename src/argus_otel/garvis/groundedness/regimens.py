"""What each frequency in a text is said of: a drug or the like, and its dose."""

import re
from itertools import islice

from msgspec import Struct

from argus_otel.garvis.groundedness.doses import UNITS, naming_words
from argus_otel.garvis.groundedness.frequencies import Frequency, find_frequencies
from argus_otel.garvis.groundedness.words import WORD, encode, unmarked

MAX_REGIMENS = 500
"""Of the sources together, and of the answer. Past it, frequencies are compared as words and numbers."""

_REACH = 160
_MAX_SUBJECTS = 6
_DOSE = re.compile(f"#.[{UNITS}]")
_DRUG = re.compile(r"\+(.)")
_CLAUSE_END = re.compile("[.;,&|]")
_NOUN = re.compile(r"ly ([A-Za-z]{3,30})")
_NAMING = encode("name drug")
_NAME_FIELD = re.compile(f"[{_NAMING}]:([+{WORD[1:-1]}]+)(?=;|$)")
_OTHER_FIELD = re.compile(f";{WORD}+(?<![{_NAMING}]):{WORD}+(?=;)")
_UP_TO_DOSE = re.compile(f",?[+{WORD[1:-1]}]+(?:{_DOSE.pattern}|$)")
_FOLLOW_UP = re.compile(r"[Ff]ollow\w*[ -]?up")  # its words are light, but it is no drug's frequency
_DENIAL = re.compile("[Nn][^.;,]*$")


class Regimen(Struct, frozen=True, gc=False):
    """Its strings are coded."""

    frequency: Frequency
    subjects: str
    """The likeliest first."""
    dose: str
    is_drug: bool
    is_denied: bool


def find_regimens(text: str) -> list[Regimen]:
    found: list[Regimen] = []
    position = 0
    for frequency in islice(find_frequencies(text), MAX_REGIMENS + 1):
        lead = _FOLLOW_UP.sub("visit", text[max(position, frequency.start - _REACH) : frequency.start])
        before, position = encode(lead), frequency.end
        name, dose = _said_of(before, text[position - 2 : position + _REACH], is_first=not found)
        subjects = "".join(_DRUG.findall(name)[::-1] + naming_words(name)[::-1])[:_MAX_SUBJECTS]
        is_drug = bool(dose) or "+" in name
        if not name and found:  # "20 mg daily, then 10 mg every other day"
            subjects, is_drug = found[-1].subjects, is_drug or found[-1].is_drug
        found.append(Regimen(frequency, subjects, dose, is_drug, bool(_DENIAL.search(before))))
    return found


def _said_of(before: str, rest: str, is_first: bool) -> tuple[str, str]:
    """The name and the dose. `rest` is not coded, and begins with the frequency's last two letters."""
    earlier, stop, sentence = before.rpartition(".")
    name, dose = _last_named(sentence)
    noun = _NOUN.match(rest)  # "weekly labs", "twice-daily apixaban"
    if noun and (not dose or sentence[-1] in ",&") and naming_words(following := encode(noun[1])):
        return following, ""
    if name:
        return name, dose
    after = encode(rest[2:]).partition(".")[0]
    if field := _NAME_FIELD.search(after):  # an object may name its drug last
        return field[1], dose
    if (stop or is_first) and not unmarked(sentence) and (opening := _UP_TO_DOSE.match(after)):
        return _last_named(opening[0])  # "Twice a day, take apixaban 5 mg."
    name, earlier_dose = _last_named(earlier)  # "Her apixaban is 5 mg. Take it twice a day."
    return name, dose or earlier_dose


def _last_named(coded: str) -> tuple[str, str]:
    """The last clause that names something, and the last dose from there on."""
    dose = ""
    if field := _NAME_FIELD.search(coded):  # an object's other fields name nothing
        coded = coded[: field.end()] + _OTHER_FIELD.sub("", coded[field.end() :])
    for clause in reversed(_CLAUSE_END.split(coded)):
        dose = dose or "".join(_DOSE.findall(clause)[-1:])
        # In "warfarin 5 mg metoprolol 50 mg" the second is meant. What follows a dose is the last resort.
        *leads, tail = _DOSE.split(clause)
        for part in (tail if "+" in tail else "", *leads[::-1], tail):
            if naming_words(part):
                return part, dose
    return "", dose
