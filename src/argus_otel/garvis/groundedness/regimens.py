"""What each frequency in a text is said of: a drug or the like, and its dose."""

import re
from itertools import islice

from msgspec import Struct

from argus_otel.garvis.groundedness.doses import UNITS, naming_words
from argus_otel.garvis.groundedness.frequencies import Frequency, find_frequencies
from argus_otel.garvis.groundedness.words import WORD, encode

MAX_REGIMENS = 500
"""Of the sources together, and of the answer. Past it, frequencies are compared as words and numbers."""

_REACH = 160
_DOSE = re.compile(f"#.[{UNITS}]")
_DRUG = re.compile(r"\+(.)")
_CLAUSE_END = re.compile("[.;,&|]")
_NOUN = re.compile(r"(?<=ly) [A-Za-z]{3,30}")
_NEXT_NAME = re.compile(f"[^.]*?:([+{WORD[1:-1]}]+)(?:[.;]|$)")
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
        start, end = frequency.start, frequency.end
        before = encode(text[max(position, start - _REACH) : start])
        earlier, stop, sentence = before.rpartition(".")
        name, dose = _last_named(sentence)
        if not dose and (noun := _NOUN.match(text, end)) and naming_words(following := encode(noun[0])):
            name = following  # "weekly labs", "twice-daily apixaban"
        if not name and (field := _NEXT_NAME.match(encode(text[end : end + _REACH].partition("}")[0]))):
            name = field[1] if naming_words(field[1]) else ""  # an object may name its drug last
        if not name:  # "Her apixaban is 5 mg. Take it twice a day."
            name, earlier_dose = _last_named(earlier)
            dose = dose or earlier_dose
        subjects = "".join(_DRUG.findall(name)[::-1] + naming_words(name)[::-1])[:6]
        is_drug = bool(dose) or "+" in name
        if not name and found:  # "20 mg daily, then 10 mg every other day"
            subjects, is_drug = found[-1].subjects, is_drug or found[-1].is_drug
        found.append(Regimen(frequency, subjects, dose, is_drug, bool(_DENIAL.search(sentence))))
        position = end
    return found


def _last_named(coded: str) -> tuple[str, str]:
    """The last clause that names something, and the last dose from there on."""
    dose = ""
    for clause in reversed(_CLAUSE_END.split(coded)):
        doses = _DOSE.findall(clause)
        dose = dose or "".join(doses[-1:])
        # In "warfarin 5 mg metoprolol 50 mg", only the second is meant. What follows a dose is the last resort.
        *leads, tail = _DOSE.split(clause)
        for part in (tail if "+" in tail else "", *leads[::-1], tail):
            if naming_words(part):
                return part, dose
    return "", dose
