"""Word lists. scripts/build_phi_words.py builds those under words/; the short ones are written here."""

import re
from bisect import bisect
from pathlib import Path

_FOLDER = Path(__file__).parent / "words"


def terms(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_word(words: str) -> str:
    """A pattern for one of these whole words. It opens with letters, not `\\b`, so a search can skip ahead."""
    return "(?:" + "|".join(rf"{word}(?<!\w{word})" for word in words.split()) + r")\b"


class WordList:
    """A file of sorted words, searched by line. It loads in a millisecond and takes a tenth of a set's memory."""

    def __init__(self, name: str) -> None:
        self._path = _FOLDER / f"{name}.txt"
        self._lines: list[str] = []

    def __contains__(self, word: str) -> bool:
        if not self._lines:
            with self._path.open(encoding="ascii") as file:
                self._lines = [f" {line.rstrip()} " for line in file]
        return f" {word} " in self._lines[bisect(self._lines, f" {word}!") - 1]


def word_set(name: str) -> frozenset[str]:
    """A short list that is asked often is worth the memory of a set."""
    return terms((_FOLDER / f"{name}.txt").read_text("ascii"))


EVERYDAY = WordList("everyday")
"""Words that are far more often words than names: "brown", "hill", "mark"."""
DICTIONARY = WordList("dictionary")
"""English, medical and drug vocabulary, with no proper names."""
SURNAMES = WordList("surnames")
PROPER_NOUNS = WordList("proper_nouns")
"""Eponyms and other capitalised words that name no patient: "Crohn", "Escherichia", "Latin"."""
# Scales and devices that are called by one name. People have these names too.
SINGLE_EPONYMS = terms("""
    aldrete apgar ballard barthel beck berg bishop braden breslow bruce caprini centor charlson clark duke
    epworth fitzpatrick foley framingham glasgow gleason hamilton hickman holter hoyer karnofsky katz killip
    lansky lawton mallampati morse norton padua penrose rankin ranson tanner tinetti wells
""")

FUNCTION_WORDS = terms("""
    a about above after again against all also am an and any are as at be because been before being below
    between both but by can could did do does doing down during each few for from had has have having he her
    here hers him his how i if in into is it its just may me might more most must my no nor not now null of
    off ok okay on once only or other our out over own per please re s shall she should since so some such
    than that the their them then there these they this those through to too uh um under until up upon us
    very via vs was we were what when where which while who whom whose why will with within without would
    yeah yes yet you your true false none
""")
TITLES = terms("mr mrs ms mx miss mister dr drs doctor prof professor nurse")
PARTICLES = terms("al bin bint da das de del della den der di dos du el ibn la le st ten ter van von")
NOT_A_NAME_PART = (
    TITLES
    | (PARTICLES - {"le"})
    | (FUNCTION_WORDS - {"will", "may"})
    | terms("jr sr ii iii iv md rn np pa phd baby boy girl patient test unknown mrn dob ssn")
)
OPENS_CLAUSE = re.compile(r" (?:i|you|he|she|it|we|they|the|this|that|there|be|not|need|have|\d+)\b")


def has_other_sense(name: str) -> bool:
    """Of a name in lower case: "white", "wilson" and "foley" are more often said of something else."""
    return name.isalpha() and (name in SINGLE_EPONYMS or name in EVERYDAY or name in PROPER_NOUNS)
