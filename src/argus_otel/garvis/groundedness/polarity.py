"""Negation: which words a coded text affirms, and which it denies."""

import re

from argus_otel.garvis.groundedness.lexicon import word_list
from argus_otel.garvis.groundedness.words import MONTHS, WORD, encode, opposite, unmarked

_CUE = re.compile("[Nn~0?]")
_QUESTION = re.compile(r"(?<![^.])[^.?]*+\?")
_CONDITIONS = re.compile(r"~[^.~]*+(?<=:)(?:\.++;[^.]*+)++")  # the items of a list that follows "only if:"
_UP_TO_CUED_CLAUSE = re.compile("([^Nn~0]*[.;]|)([^.;]*)")
_NEGATION = re.compile("([Nn])")
_NEXT_NEGATED_ITEM = re.compile(",(?=&[^,Nn]*+[Nn])")  # "no fever, and a rash was not seen"
_LIST = re.compile(f"(?:{WORD}{{0,3}},){{0,12}}{WORD}{{0,3}}[|]{WORD}+")
_BARE_LIST = re.compile(f"(?:{WORD}{{1,2}},){{2,12}}&?{WORD}+")
_ITEM_END = re.compile("[,&|]")
_ITEM = re.compile(f"[^,&|{WORD[1:-1]}]*+({WORD}?)([^,&|]*+)(.*)")
_UNSET = re.compile(f":(?<=({WORD}):)[Nn0](?:[.;,]|$)")
_STOP = encode("stop")
_HOLD = encode("hold")
_STOPPED = re.compile(f"[{_STOP}{_HOLD}]:?\\+(.)")
_NOUGHT = encode("0")[-1]
_ZERO = re.compile(f"(?::(?<!#.:)|(?<={encode('paid')})){encode('0')}(?=[.;,]|$)")
_AMOUNTS = encode(" ".join([*word_list("roles"), "charge cost fee refill bag count"]))
_UNSURE = re.compile("<[^>]*>?|^[^<>]*>")  # an excerpt may have one bracket of the two


def with_polarity(coded: str) -> str:
    """The text with negated words turned into their opposites, and questions and null fields dropped.

    Words that may or may not be negated, or that stand in a condition, are put between `<` and `>`.
    """
    if _STOP in coded or _HOLD in coded:  # a drug that was stopped is neither taken nor never taken
        coded = _STOPPED.sub(_STOP + r"<\1>", coded)
    coded = coded.replace("+", "")
    if _NOUGHT in coded:  # "paid: 0" is "not paid", but "telehealth: $0" says nothing against telehealth
        coded = _ZERO.sub(lambda zero: ":N" if zero.string[zero.start() - 1] in _AMOUNTS else ":0", coded)
    coded = coded.replace("#", "").replace("@", "")
    if not _CUE.search(coded):
        return coded
    if "?" in coded:
        coded = _QUESTION.sub("", coded)
    if "~" in coded:
        coded = _CONDITIONS.sub(lambda items: items[0].replace(";", ";~"), coded)
    return "".join([plain + _clause(cued) for plain, cued in _UP_TO_CUED_CLAUSE.findall(coded)])


def firm(polar: str) -> str:
    """Without the words whose polarity is unsure."""
    return _UNSURE.sub("", polar) if "<" in polar or ">" in polar else polar


def unset_fields(coded: str) -> str:
    """The last word of each field that is false or null."""
    return "".join(_UNSET.findall(coded)) if ":" in coded else ""


def _clause(clause: str) -> str:
    if not clause or clause.endswith(":0"):
        return ""
    if "~" in clause:
        return f"<{clause}>"
    if clause.count("N") + clause.count("n") < 2:
        return _negated(clause)
    return ",".join(map(_negated, _NEXT_NEGATED_ITEM.split(clause)))


def _negated(clause: str) -> str:
    lead, *rest = _NEGATION.split(clause)
    if not rest:
        return clause
    earlier, comma, subject = lead.rpartition(",")
    if rest[1] < "\x80" and (rest[0] == "N" or subject.endswith(":")):
        # No word follows, as in "insurance: no" and "fever was not present".
        words = unmarked(subject)
        if "&" in subject or "|" in subject:  # "rash, fever and cough were not present"
            earlier = f"<{earlier}>"
        polar = f"{earlier}{comma}<{words[:-1]}>{words and opposite(words[-1])}"
    else:
        polar = f"{earlier}{comma}<{subject}>"
    if len(rest) == 2:
        return polar + _scope(*rest)
    return polar + "".join(map(_scope, rest[::2], rest[1::2]))


def _scope(cue: str, scope: str) -> str:
    """Negate the first word after the cue, or of each item in "no fever, chills or cough"."""
    if not scope:
        return ""
    if listed := ("|" in scope and _LIST.match(scope)) or (cue == "n" and _BARE_LIST.match(scope)):
        polar = "".join([f"{opposite(item[0])}<{item[1:]}>," for item in _ITEM_END.split(listed[0]) if item])
        rest = scope[listed.end() :]
    else:
        first, others, rest = _ITEM.match(scope).groups()  # type: ignore[union-attr]
        if first and first in MONTHS:  # "without him on May 3"
            return f"<{scope}>"
        polar = first and f"{opposite(first)}<{others}>,"
    return f"{polar}<{rest}>" if cue == "n" and polar else polar + rest
