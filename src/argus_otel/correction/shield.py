"""Keeps a task's identifiers from the agent, and puts them back into its output."""

import json
import re
from bisect import bisect_right
from collections.abc import Mapping
from datetime import date, time, timedelta
from enum import Enum
from numbers import Number
from typing import Any
from uuid import UUID

from argus_otel.correction.nested import field_names, rebuilt
from argus_otel.errors import PHIBlockedError
from argus_otel.garvis.output import NOT_JSON, Output
from argus_otel.phi.detector import MAX_CHARS, active_detector
from argus_otel.phi.finding import Finding, merge
from argus_otel.phi.known import KnownValues
from argus_otel.phi.pseudonyms import Pseudonyms

# What JSON would escape, replaced one for one so that offsets stay those of the value.
_UNESCAPED = str.maketrans({'"': "'", "\\": "/", **dict.fromkeys(map(chr, range(32)), " ")})
_FIELD_NAME = re.compile(r"[a-z][A-Za-z]*(?:_[A-Za-z]+)*\d?")


class Shield:
    def __init__(self, key: bytes) -> None:
        self.known = KnownValues()
        self._pseudonyms = Pseudonyms(key)
        self._originals: dict[str, Any] = {}
        """Whole values by their tokenized text, so that a date comes back as a date."""

    def tokenize(self, value: Any) -> Any:
        """A copy with a token for each identifier, found in a text or by the key that it stands under."""
        while True:  # a token may be the cue that gives away its neighbour
            before = len(self._pseudonyms)
            value = self._tokenize_once(value)
            if len(self._pseudonyms) == before:
                return value

    def leaks(self, output: Any) -> bool:
        """Whether the output holds one of the task's identifiers, which the agent was never given."""
        if not self.known:
            return False
        parsed = Output.of(output)
        if parsed.data is NOT_JSON:
            return bool(self.known.find(parsed.text))
        document = _Document(parsed.data)  # a field's name may be a patient's too
        return bool(self.known.find("\n".join([*document.texts, *document.keys])))

    def restore(self, output: Any) -> Any:
        if not self._pseudonyms:
            return output
        if isinstance(output, str):
            return self._restore_text(output)
        return rebuilt(output, self._restore_leaf, self._restore_leaf)

    def _tokenize_once(self, value: Any) -> Any:
        found = _find(value)
        for text, findings in found.items():
            self.known.learn(text, findings)

        def tokenized(leaf: Any) -> Any:
            text = _text(leaf)
            if not text or not (findings := merge(sorted(found.get(text, ())), self.known.find(text))):
                return leaf
            token = self._pseudonyms.tokenize(text, findings)
            if isinstance(leaf, str):
                self._originals[token] = self._pseudonyms.restore(leaf)
            else:
                self._originals.setdefault(token, leaf)
            return token

        return rebuilt(value, tokenized, lambda key: key if _is_field_name(key) else tokenized(key))

    def _restore_leaf(self, leaf: Any) -> Any:
        if not isinstance(leaf, str):
            return leaf
        return self._originals[leaf] if leaf in self._originals else self._restore_text(leaf)

    def _restore_text(self, text: str) -> str:
        if "_TOKEN_" not in text:
            return text
        return self._pseudonyms.restore(text, in_json=Output(text).data is not NOT_JSON)


class _Document:
    """A value written as JSON, which is how the detector learns what a key says of its value."""

    def __init__(self, value: Any) -> None:
        self.starts: list[int] = []
        self.texts: list[str] = []
        self.keys: set[str] = set()
        self.pieces: list[str] = []
        self.size = 0
        self._write(value)

    def _write(self, value: Any) -> None:
        if (names := field_names(value)) is not None:
            value = {name: getattr(value, name) for name in names}
        if isinstance(value, Mapping):
            self._add("{")
            for position, (key, item) in enumerate(value.items()):
                self._add(f"{', ' if position else ''}{json.dumps(str(key))}: ")
                if not _is_field_name(key):
                    self.keys.add(_text(key))
                self._write(item)
            self._add("}")
        elif type(value) in (list, tuple, set, frozenset):
            self._add("[")
            for position, item in enumerate(value):
                self._add(", " if position else "")
                self._write(item)
            self._add("]")
        else:
            self.starts.append(self.size + 1)
            self.texts.append(_text(value))
            self._add(f'"{self.texts[-1].translate(_UNESCAPED)}"')

    def _add(self, piece: str) -> None:
        self.pieces.append(piece)
        self.size += len(piece)


def _find(value: Any) -> dict[str, set[Finding]]:
    document, detector = _Document(value), active_detector()
    if document.size > MAX_CHARS:
        raise PHIBlockedError(
            f"the task is over {MAX_CHARS:,} characters, so it cannot be checked for identifiers"
        )
    # Lines and quotes matter to the detector, so a text that has any is also read as it is.
    alone = document.keys | {
        text for text in document.texts if not text.isprintable() or '"' in text or "\\" in text
    }
    found = {text: set(detector.find(text)) for text in alone}
    for finding in detector.find("".join(document.pieces)):
        first, last = (bisect_right(document.starts, at) for at in (finding.start, finding.end - 1))
        for index in range(max(first - 1, 0), last):
            offset, text = document.starts[index], document.texts[index]
            start, end = max(finding.start - offset, 0), min(finding.end - offset, len(text))
            if start < end:
                found.setdefault(text, set()).add(finding._replace(start=start, end=end))
    return found


def _text(leaf: Any) -> str:
    if leaf is None or isinstance(leaf, bool | Enum):
        return ""
    if isinstance(leaf, str | Number | date | time | timedelta | UUID):
        return str(leaf)
    raise TypeError(
        f"phi_safe cannot check a {type(leaf).__name__} for identifiers: "
        "put text or plain data in the task, and give the agent anything else directly"
    )


def _is_field_name(key: Any) -> bool:
    return isinstance(key, str) and bool(_FIELD_NAME.fullmatch(key))
