"""Negation: which words a coded text affirms, and which it denies."""

import re

from argus_otel.garvis.groundedness.words import WORD, opposite, unmarked

_CUE = re.compile("[Nn~0?]")
_NEGATION = re.compile("([Nn])")
_LIST = re.compile(f"(?:{WORD}{{1,3}},){{0,12}}{WORD}{{0,3}}[|]{WORD}+")
_BARE_LIST = re.compile(f"(?:{WORD}{{1,2}},){{2,12}}&?{WORD}+")
_FIRST_ITEM = re.compile("[^,&|]*")
_ITEM_END = re.compile("[,&|]")
_UNSET = re.compile(f":(?<=({WORD}):)[Nn0](?:[.;,]|$)")
_UNSURE = re.compile("~.(?:~.)*")


def with_polarity(coded: str) -> str:
    """The text with negated words turned into their opposites, and questions and null fields dropped.

    A word that may or may not be negated, or that stands in a condition, gets a `~` before it.
    """
    coded = coded.replace("#", "").replace("+", "")
    if not _CUE.search(coded):
        return coded
    sentences = coded.split(".")
    conditions = False  # the items of a list that follows "only if:" are no facts
    for index, sentence in enumerate(sentences):
        if conditions and sentence.startswith(";"):
            sentences[index] = _unsure(sentence)
        elif _CUE.search(sentence):
            sentences[index] = "" if sentence[-1] == "?" else ";".join(map(_clause, sentence.split(";")))
            conditions = sentence[-1] == ":" and "~" in sentence
        elif sentence:
            conditions = False
    return ".".join(sentences)


def firm(polar: str) -> str:
    """Without the words whose polarity is unsure."""
    return _UNSURE.sub("", polar) if "~" in polar else polar


def unset_fields(coded: str) -> str:
    """The last word of each field that is false or null."""
    return "".join(_UNSET.findall(coded)) if ":" in coded else ""


def _clause(clause: str) -> str:
    if clause.endswith(":0"):
        return ""
    if "~" in clause:
        return _unsure(clause)
    if "N" not in clause and "n" not in clause:
        return clause
    if clause.endswith(":N") and (label := clause[:-2]) and min(label) > "\x7f":  # a false field, quickly
        return "".join(["~" + word for word in label[:-1]]) + opposite(label[-1])
    lead, *rest = _NEGATION.split(clause)
    earlier, comma, subject = lead.rpartition(",")
    if rest[1] < "\x80" and (subject.endswith(":") or rest[0] == "N"):
        # No word follows, as in "insurance: no" and "fever was not present".
        words = unmarked(subject)
        if "&" in subject or "|" in subject:  # "rash, fever and cough were not present"
            earlier = _unsure(earlier)
        parts = [earlier, comma, _unsure(words[:-1]), words and opposite(words[-1])]
    else:
        parts = [earlier, comma, _unsure(subject)]
    for index in range(0, len(rest), 2):
        parts += _scope(rest[index], rest[index + 1])
    return "".join(parts)


def _scope(cue: str, scope: str) -> list[str]:
    """Negate the first word after the cue, or of each item in "no fever, chills or cough"."""
    listed = ("|" in scope and _LIST.match(scope)) or (cue == "n" and _BARE_LIST.match(scope))
    reach = (listed or _FIRST_ITEM.match(scope)).end()  # type: ignore[union-attr]
    parts: list[str] = []
    for item in _ITEM_END.split(scope[:reach]) if listed else (scope[:reach],):
        if words := unmarked(item):
            parts += opposite(words[0]), _unsure(words[1:]), ","
    parts.append(_unsure(scope[reach:]) if cue == "n" and parts else scope[reach:])
    return parts


def _unsure(coded: str) -> str:
    words = unmarked(coded)
    return words and "~" + "~".join(words)
