"""Negation: which words a text affirms and which it denies."""

import re

from argus_otel.garvis.groundedness.words import WORD, opposite, unmarked

_CUE = re.compile("[Nn~0?]")
_NEGATION = re.compile("([Nn])")
_WORD = re.compile(WORD)
_LIST = re.compile(f"(?:{WORD}{{1,3}},){{0,12}}{WORD}{{0,3}}[|]{WORD}+")
_BARE_LIST = re.compile(f"(?:{WORD}{{1,2}},){{2,12}}&?{WORD}+")
_UNSET = re.compile(f":(?<=({WORD}):)[Nn0](?:[.;,]|$)")
_ITEM_END = re.compile("[,&|]")


def with_polarity(coded: str) -> str:
    """The text with negated words turned into their opposites.

    A word that may or may not be negated is written both ways, so it agrees with anything. Questions are dropped.
    """
    coded = coded.replace("#", "")
    if not _CUE.search(coded):
        return coded
    sentences = coded.split(".")
    conditions = False  # the items of a list that follows "only if:" are no facts
    for index, sentence in enumerate(sentences):
        if conditions and sentence.startswith(";"):
            sentences[index] = _either(sentence)
        elif _CUE.search(sentence):
            sentences[index] = _sentence(sentence)
            conditions = sentence.endswith(":") and "~" in sentence
        elif sentence:
            conditions = False
    return ".".join(sentences)


def unset_fields(coded: str) -> str:
    """The last word of each field that is false or null."""
    return "".join(_UNSET.findall(coded)) if ":" in coded else ""


def _sentence(sentence: str) -> str:
    if sentence.endswith("?"):
        return ""
    clauses = []
    for clause in sentence.split(";"):
        if clause.endswith(":0"):
            continue
        if "~" in clause:
            clauses.append(_either(clause))
        else:
            clauses.append(_negate(clause) if "N" in clause or "n" in clause else clause)
    return ";".join(clauses)


def _negate(clause: str) -> str:
    lead, *rest = _NEGATION.split(clause)
    earlier, comma, subject = lead.rpartition(",")
    if not _WORD.match(rest[1]) and (subject.endswith(":") or rest[0] == "N"):
        # "insurance: no", "fever was not present"
        words = unmarked(subject)
        parts = [earlier, comma, _either(words[:-1]), *map(opposite, words[-1:])]
    else:
        parts = [earlier, comma, _either(subject)]
    for cue, scope in zip(rest[::2], rest[1::2], strict=True):
        if listed := _LIST.match(scope) or (cue == "n" and _BARE_LIST.match(scope)):
            items, after = _ITEM_END.split(listed[0]), scope[listed.end() :]
        else:
            items = _ITEM_END.split(scope, maxsplit=1)[:1]
            after = scope[len(items[0]) :]
        for words in filter(None, map(unmarked, items)):
            parts += opposite(words[0]), _either(words[1:]), ","
        parts.append(_either(after) if cue == "n" and any(items) else after)
    return "".join(parts)


def _either(coded: str) -> str:
    return "".join([word + chr(ord(word) ^ 1) for word in coded if word > "\x7f"])
