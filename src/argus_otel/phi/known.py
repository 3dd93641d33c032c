"""Values that were found once, and so are found wherever else they appear."""

import re
import sys
from collections.abc import Iterable, Sequence
from itertools import filterfalse, pairwise
from string import ascii_lowercase

from argus_otel.phi import lexicon
from argus_otel.phi.decoding import plain
from argus_otel.phi.finding import Confidence, Finding, merge
from argus_otel.phi.view import LETTERS, LETTERS_AND_DIGITS, View, offsets, words_of

MAX_WORDS = 16
"""A longer value is known by its first words."""

# What may stand between the words of one value. Not the end of a sentence, nor a delimiter of
# JSON, CSV, HL7 or X12.
_NEXT_WORD = re.compile(r"(?!(?<=[a-z]{4})\. )(?:[ .'/()@_+#:=?-]|, ){1,4}([a-z0-9]+)")
_NAME_PART = re.compile(r"(?:\b[od]')?[a-z][a-z0-9]+")
_IN_DECIMAL = re.compile(r"(?<=\d\.)\d|(?<=\$)\d|\d+\.\d")
_OTHER_SCRIPT = r"(?=[^\W\d])[\u0370-\u1dff\u2c00-\ufeff]"  # slow to compile, and seldom needed
_CHARACTERS = sys.maxunicode + 1
_SHORT = 16_384
_FEW = 10  # up to here, a search for each finding's words is cheaper than splitting the text
_SHARED = ("DATE", "ZIP", "LOCATION")  # by many people
_NO_NAME_ALONE = lexicon.TITLES.union(ascii_lowercase)

_Entry = tuple[Confidence, str]


class KnownValues:
    """Matches on word boundaries, whatever the case, accents or punctuation.

    A learnt value keeps the confidence of its finding, so repeating a doctor's name pages nobody.
    """

    __slots__ = ("_first_numbers", "_first_words", "_openings", "_probes", "_values", "_verbatim")

    def __init__(self) -> None:
        self._values: dict[str, _Entry] = {}
        """By their words, with a space between."""
        self._first_words: set[str] = set()
        self._first_numbers: set[str] = set()
        """The first words that have a digit."""
        self._openings: set[str] = set()
        """The words that a longer value starts with. These three sets may hold more than is needed."""
        self._verbatim: set[str] = set()
        """The words in other scripts. They are searched as written, as many of those have no spaces."""
        self._probes: list[str] | None = None

    def __len__(self) -> int:
        return len(self._values)

    def learn(self, text: str, findings: Iterable[Finding]) -> None:
        for value, kind, confidence in {(text[f.start : f.end], f.kind, f.confidence) for f in findings}:
            self._learn(value, (confidence, kind))
        self._probes = None

    def add(self, value: str, kind: str) -> None:
        """A value that the user declared. It counts however short it is."""
        self._learn(value, ("high", kind))
        if not _other_script(value) and (words := words_of(plain(value).lower(), LETTERS_AND_DIGITS)):
            self._keep(words, ("high", kind))
        self._probes = None

    def update(self, other: "KnownValues") -> None:
        self._values.update(other._surer_than(self))  # first, as another thread may be searching
        self._openings |= other._openings
        self._first_words |= other._first_words
        self._first_numbers |= other._first_numbers
        self._verbatim |= other._verbatim
        self._probes = None

    def copy(self) -> "KnownValues":
        return self._part(self._values.copy())

    def beyond(self, other: "KnownValues") -> "KnownValues":
        """The values that `other` lacks, or is less sure of."""
        return self._part(self._surer_than(other))

    def unmistakable(self) -> "KnownValues":
        """The values that mean the same patient in a text about something else."""
        return self._part(
            {
                value: (confidence, kind)
                for value, (confidence, kind) in self._values.items()
                if confidence == "high" and kind not in _SHARED and not lexicon.has_other_sense(value)
            }
        )

    def may_be_in(self, index: str) -> bool:
        """False only when `find` would find nothing in the text that gave this `word_index`."""
        if self._probes is None:
            values = [value.split() for value in tuple(self._values)]
            self._probes = [
                _hashed(words) for words in values if len(words) == 1 or words[0] not in self._values
            ]
        for probe in self._probes:
            if probe[-1] in index and all(map(index.__contains__, probe)):
                return True
        return bool(self._verbatim)

    def find(self, text: str) -> list[Finding]:
        if not self._values:
            return []
        view = View(text)
        found = self.find_in(view)
        return view.in_source(merge(found)) if found else found

    def find_in(self, view: View, besides: Sequence[Finding] = ()) -> list[Finding]:
        """Findings at the view's offsets, which may overlap. None lies within one of `besides` that is as sure."""
        found, lower, values = [], view.lower, self._values
        covers = iter(besides)
        cover = next(covers, None)
        for start, value in self._starts(view):
            while cover and cover.end <= start:
                cover = next(covers, None)
            end = start + len(value)
            while True:
                if entry := values.get(value):
                    covered = (
                        cover and cover.start <= start and end <= cover.end and cover.confidence <= entry[0]
                    )
                    if not covered and _stands_alone(view, value, start, end):
                        found.append(Finding(start, end, entry[1], entry[0], "known_value"))
                if value not in self._openings or not (following := _NEXT_WORD.match(lower, end)):
                    break
                value, end = f"{value} {following[1]}", following.end()
        if self._verbatim and not (written := view.unfolded()).isascii():
            for word in tuple(self._verbatim):
                confidence, kind = values[word]
                found += [
                    Finding(at, at + len(word), kind, confidence, "known_value")
                    for at in offsets(word, written)
                ]
        return found

    def _starts(self, view: View) -> list[tuple[int, str]]:
        """The offset of each word that a value starts with, in order."""
        starts = view.located(self._first_words, LETTERS) if self._first_words else []
        if self._first_numbers and "0" in view.shape:
            return sorted(starts + view.located(self._first_numbers, LETTERS_AND_DIGITS))
        return starts

    def _surer_than(self, other: "KnownValues") -> dict[str, _Entry]:
        theirs = other._values  # "high" sorts first
        unlike = filterfalse(theirs.items().__contains__, self._values.copy().items())
        return {value: entry for value, entry in unlike if value not in theirs or entry < theirs[value]}

    def _part(self, values: dict[str, _Entry]) -> "KnownValues":
        part = KnownValues()
        if values:
            part._values, part._verbatim = values, {word for word in tuple(self._verbatim) if word in values}
            part._first_words, part._openings = self._first_words.copy(), self._openings.copy()
            part._first_numbers = self._first_numbers.copy()
        return part

    def _learn(self, value: str, entry: _Entry) -> None:
        if not _other_script(value):
            for words in _spellings(plain(value).lower(), entry[1]):
                self._keep(words, entry)
            return
        written = View(value).unfolded()
        for part in re.findall(r"\w{2,}", written) if entry[1] == "NAME" else [written]:
            if _other_script(part):
                for cased in {part, part.lower(), part.upper(), part.title()}:
                    self._values[cased] = min(entry, self._values.get(cased, entry))
                    self._verbatim.add(cased)
            else:
                self._learn(part, entry)

    def _keep(self, words: list[str], entry: _Entry) -> None:
        value = words[0]
        (self._first_words if value.isalpha() else self._first_numbers).add(value)
        for word in words[1:MAX_WORDS]:
            self._openings.add(value)
            value = f"{value} {word}"
        if entry < self._values.setdefault(value, entry):
            self._values[value] = entry


def word_index(text: str) -> str:
    """A hash of each word of a text, which a cache can keep instead of the text. Valid in this process only."""
    return _hashed(set(words_of(plain(text).lower(), LETTERS_AND_DIGITS)))


def _hashed(words: Iterable[str]) -> str:
    """One character for each word, as nothing is quicker to search for."""
    return "".join([chr(hash(word) % _CHARACTERS) for word in words])


def recurring(view: View, findings: list[Finding]) -> KnownValues | None:
    """The values of these findings, which are merged and at the source's offsets, that may stand again in the text."""
    if len(view.text) < _SHORT:  # few values recur, and that is quicker to see than to learn all
        spaced, rest, values, done = view.spaced(LETTERS_AND_DIGITS)[1:], [], [], 0
        for start, end, _, _, _ in view.from_source(findings):
            rest.append(spaced[done:start])
            values.append(spaced[start:end].split())
            done = end
        others = " ".join([*rest, spaced[done:]])
        if len(findings) < _FEW:
            wanted = {word for word in set().union(*values) if word in others}
        else:
            joined = [
                _run_together(words) for f, words in zip(findings, values, strict=True) if f.kind == "NAME"
            ]
            wanted = set().union(*values, *joined, map("".join, values)).intersection(others.split())
        findings = [f for f, words in zip(findings, values, strict=True) if _may_recur(words, f.kind, wanted)]
    if not findings:
        return None
    known = KnownValues()
    known.learn(view.source, findings)
    return known


def _may_recur(words: list[str], kind: str, in_rest: set[str]) -> bool:
    if kind != "NAME" or not words:
        return in_rest.issuperset(words[:MAX_WORDS]) or "".join(words) in in_rest
    return not _NO_NAME_ALONE.issuperset(in_rest.intersection(words + _run_together(words)))


def _run_together(words: list[str]) -> list[str]:
    """A name as files and logins have it: "AdaOkafor", "okaforada", "ORourke"."""
    if words[0] in lexicon.TITLES:
        words = words[1:]
    if not 1 < len(words) <= MAX_WORDS:
        return []
    prefixed = [prefix + stem for prefix, stem in pairwise(words) if prefix in ("o", "d")]
    return ["".join(words), words[0] + words[-1], words[-1] + words[0], *prefixed]


def _other_script(value: str) -> bool:
    return (not value.isascii() or "\\u" in value) and bool(re.search(_OTHER_SCRIPT, View(value).unfolded()))


def _spellings(value: str, kind: str) -> list[list[str]]:
    words = words_of(value, LETTERS_AND_DIGITS)
    if kind == "NAME":
        spellings = [
            part.split("'") for part in _NAME_PART.findall(value) if part not in lexicon.NOT_A_NAME_PART
        ]
        if spellings and len(words) > 1:
            stems = [part[1] for part in spellings if len(part) > 1]  # the "Rourke" of "O'Rourke"
            spellings += [[word] for word in {*stems, *_run_together(words)} if _is_no_word(word)]
            spellings.append([word for word in words if word not in lexicon.TITLES] or words)
        return spellings
    joined = "".join(words)
    if kind == "AGE" or len(joined) < (5 if joined.isdigit() else 4):  # less recurs by chance
        return []
    return [words, [joined]] if joined.isdigit() else [words]


def _is_no_word(spelling: str) -> bool:
    """Pat Ella is not in each "patella", nor O'Day in each day."""
    return len(spelling) > 3 and spelling not in lexicon.DICTIONARY and spelling not in lexicon.EVERYDAY


def _stands_alone(view: View, word: str, start: int, end: int) -> bool:
    """False where a single word is more likely the ordinary word, or part of an amount."""
    if view.shape.endswith("0", 0, start) or view.shape.startswith("0", end):  # letters inside a hash
        return False
    if " " in word:
        return True
    written = view.text[start:end]
    if word.isdigit():
        return not _IN_DECIMAL.match(view.text, start)
    if word in lexicon.FUNCTION_WORDS:  # "Will" and "May", but not as they open a question
        return written.istitle() and not lexicon.OPENS_CLAUSE.match(view.lower, end)
    if len(word) == 2:  # "Li" and "Ed", but not "LI" or "ED"
        return written.istitle()
    return not (written.islower() and word in lexicon.EVERYDAY)
