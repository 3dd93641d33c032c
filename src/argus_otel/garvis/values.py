"""Values as they are compared: "$1,200.00" is 1200, and "e11.9" is "E119"."""

import re
from typing import Any

_NUMBER = re.compile(r"-?[$€£]?(?:0|[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,14})(?:\.\d+)?")
_CODE = re.compile(r"[a-z]\d\w\.\w{1,4}")
_GAP = re.compile(r"[\s_]+|(?<=[a-z])-(?=[a-z])")
_CURRENCY = str.maketrans("", "", "$€£,")
_FIGURE = re.compile(r"[0-9][\w.]*+(?:,\d{3}(?!\d)[\w.]*+)*+")
_LETTERS = "abcdefghijklmnopqrstuvwxyz_"
_LIST_NUMBER = re.compile(r"\n[ \t*#]*+\d{1,2}[.)][ *]")
_WORDS_AND_STOPS = bytes(
    ord(".") if byte in b".,;!?\n" else byte if chr(byte).isalnum() or byte == ord("'") else ord(" ")
    for byte in range(256)
)

# Each topic's words for yes, then its words for no.
_TOPICS = {
    "approval": (
        "approve approved approves accept accepted authorized authorised granted",
        "deny denied denies reject rejected rejects decline declined unauthorized",
    ),
    "eligibility": ("eligible qualifies", "ineligible"),
    "coverage": ("covered", "uncovered noncovered"),
    "necessity": ("necessary", "unnecessary"),
    "requirement": ("required requires", ""),
    "validity": ("valid", "invalid"),
    "activity": ("active", "inactive"),
    "payment": ("paid", "unpaid"),
    "result": ("positive", "negative"),
}
_STANCES = {
    word.encode(): (topic, not against)
    for topic, sides in _TOPICS.items()
    for against, words in enumerate(sides)
    for word in words.split()
}
_NEGATIONS = frozenset(b"not no never cannot unable neither nor non".split())
_CONDITIONS = frozenset(b"if whether unless once until when".split())
_YES_OR_NO = re.compile(r"\W*+(?:(yes|true)|no|false)\**(?:[,.!:\n]| [-\u2013\u2014]|$)")


def canonical(value: Any) -> Any:
    """Equal for two spellings of one value."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower().rstrip(".!")
    if _NUMBER.fullmatch(text):
        return float(text.translate(_CURRENCY))
    if text in ("true", "yes", "false", "no"):
        return text in ("true", "yes")
    if stance := _STANCES.get(text.encode(errors="replace")):
        return stance
    if text.isalnum():
        return text
    return text.replace(".", "") if _CODE.fullmatch(text) else _GAP.sub("", text)


def figures(text: str) -> tuple[set[float], set[str]]:
    """The numbers and the codes in prose, without the numbers of its lists."""
    numbers, codes = set(), set()
    text = _LIST_NUMBER.sub(" ", "\n" + text.lower())
    for match in _FIGURE.finditer(text):
        figure, start = match[0].rstrip("."), match.start()
        if text[start - 1] in _LETTERS:
            before = text[max(0, start - 16) : start]
            codes.add(before[len(before.rstrip(_LETTERS)) :] + figure.replace(".", ""))
            continue
        try:
            number = float(figure.rstrip(_LETTERS).replace(",", ""))  # "20mg", "3rd"
        except ValueError:
            codes.add(figure)
        else:
            numbers.add(-number if text.endswith((" -", " -$", "\n-"), 0, start) else number)
    return numbers, codes


def stances(text: str) -> dict[str, bool]:
    """What prose decides, by topic: "was not approved" and "denied" are both `{"approval": False}`."""
    text = text.lower()
    taken: dict[str, set[bool]] = {}
    if opening := _YES_OR_NO.match(text):
        taken["answer"] = {bool(opening[1])}
    plain = text.replace("\u2019", "'").encode(errors="replace").translate(_WORDS_AND_STOPS)
    for clause in plain.split(b"."):
        words = clause.split()
        if _STANCES.keys().isdisjoint(words) or not _CONDITIONS.isdisjoint(words):
            continue
        for at, word in enumerate(words):
            if word in _STANCES:
                topic, stance = _STANCES[word]
                negated = any(w in _NEGATIONS or w.endswith(b"n't") for w in words[max(0, at - 4) : at])
                taken.setdefault(topic, set()).add(stance != negated)
    # Prose that says both, as of two claim lines, decides nothing that can be compared.
    return {topic: sides.pop() for topic, sides in taken.items() if len(sides) == 1}
