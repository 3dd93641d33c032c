"""Names whose words are joined by marks: "Okafor^Ada", and "Okafor_Ada_19800314.pdf" with its date."""

import re
from collections.abc import Iterator
from itertools import pairwise

from argus_otel.phi.context import HIGH_IN_CASE, LIKELY, PERSONAL, SURE, Candidate
from argus_otel.phi.lexicon import terms
from argus_otel.phi.prose.names.words import are_one_name, describe
from argus_otel.phi.prose.vocabulary import CITIES, EPONYMS, NAMED_THINGS
from argus_otel.phi.view import View, Words

_EXTENSIONS = terms("pdf doc docx rtf txt tif tiff jpg jpeg png dcm xml json csv xlsx html wav zip")
PATH_WORDS = _EXTENSIONS | terms("charts patients members scans")
"""A path is known by its extension, or by one of these folders."""

_CARET = re.compile(r"\^(?<=[Aa]{2}\^)A[Aa]")  # in the shape
_WITH_CARETS = re.compile(
    r"(?<![\w^])([A-Z][A-Za-z'-]{1,30}+)\^([A-Z][A-Za-z'-]{1,30}+)(?:\^([A-Z][A-Za-z]{0,30}+))?(?!\w)"
)
_PATH_CHARACTERS = "Aa0_-./\\"  # in the shape
_REST_OF_PATH = re.compile(r"[\w./\\-]*+")
_MAX_PATH = 200
_WORD = re.compile(r"(?:Ma?c)?[A-Z][a-z]++|[A-Z]+(?![a-z])|[a-z]++")
_NUMBER = re.compile(r"(?<!\d)(?:(\d{4}[_-]\d\d[_-]\d\d|\d\d?[_-]\d\d?[_-]\d{4}|\d{8})|\d{6,12})(?!\d)")
_HOST = re.compile(r"(?:\.\w{1,63})?\.(?:com|org|net|io|edu|gov)\b")
_LABEL = re.compile(r"[_-](?:dob|mrn)[_-]?\d")


def find_with_carets(view: View, taken: bytearray) -> Iterator[Candidate]:
    """As DICOM and laboratory instruments write a name. Codes and powers are written so too."""
    for caret in _CARET.finditer(view.shape):
        if taken[caret.start() - 1]:
            continue
        floor = max(0, caret.start() - 32)
        start = floor + len(view.shape[floor : caret.start()].rstrip("Aa'-"))
        start += view.text.startswith("'", start)  # a quote
        if not (name := _WITH_CARETS.match(view.text, start)):
            continue
        family, given = describe(name[1]), describe(name[2])
        hinted = family.surname or given.given or "name" in view.before(start, 8)
        rare = hinted and family.distinct and given.distinct and family.case == given.case == "title"
        abbreviated = given.short and not given.common  # "Elm Lane^Ste 4"
        if not abbreviated and (rare or are_one_name(name[1], name[2])):
            for part in range(1, (name.lastindex or 0) + 1):
                yield Candidate(*name.span(part), "NAME", PERSONAL, "caret_name")


def find_in_paths(view: View, words: Words) -> Iterator[Candidate]:
    text, end = view.text, 0
    for at, word in words:
        if word not in PATH_WORDS or at < end:
            continue
        if not (text.endswith(".", 0, at) if word in _EXTENSIONS else text.startswith("/", at + len(word))):
            continue
        floor = max(end, at - _MAX_PATH)
        start = floor + len(view.shape[floor:at].rstrip(_PATH_CHARACTERS))
        rest = _REST_OF_PATH.match(text, at)
        assert rest, "the pattern matches no text too"
        end = rest.end()
        pairs = pairwise(_WORD.finditer(view.text, start, end))
        if names := [(one.start(), other.end()) for one, other in pairs if _is_name(view, one, other)]:
            numbers = [_number(view, number) for number in _NUMBER.finditer(view.text, start, end)]
            weight = PERSONAL if numbers else HIGH_IN_CASE  # leaflets are named after people and places too
            yield from (Candidate(*name, "NAME", weight, "path_name") for name in names)
            yield from numbers


def _is_name(view: View, one: re.Match[str], other: re.Match[str]) -> bool:
    """Files are named after many things, so the lists must know the name, or a number must follow it."""
    if view.text[one.end() : other.start()] not in ("", "_", "-") or _HOST.match(view.lower, other.end()):
        return False
    first, second = describe(one[0].title()), describe(other[0].title())
    if not (first.case and second.case and (first.distinct or second.distinct)):
        return False
    following = _WORD.match(view.lower, other.end() + 1)
    pair = f"{one[0]}_{other[0]}".lower()
    if pair in EPONYMS or pair in CITIES or (following and following[0] in NAMED_THINGS):
        return False
    if _LABEL.match(view.lower, other.end()):
        return all([word.distinct or word.common for word in (first, second)])
    numbered = view.shape.startswith(("_", "-"), other.end()) and _NUMBER.match(view.text, other.end() + 1)
    if numbered and first.distinct and second.distinct and (first.surname or second.surname):
        return True
    rare_and_short = any([word.short and not word.common for word in (first, second)])
    certain = numbered or (first.distinct and second.distinct and not rare_and_short)
    return bool(certain) and are_one_name(one[0].title(), other[0].title())


def _number(view: View, number: re.Match[str]) -> Candidate:
    label = view.before(number.start(), 4).strip("_-")[-3:]
    if label in ("dob", "mrn"):
        return Candidate(*number.span(), label.upper(), SURE, "path_number")
    return Candidate(*number.span(), "DATE" if number[1] else "ID", LIKELY, "path_number")
