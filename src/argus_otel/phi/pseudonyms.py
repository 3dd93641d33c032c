"""One table of tokens and the values that they stand for."""

import hmac
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

from argus_otel.phi.finding import ANY_TOKEN, TOKEN, Finding, cut

_ENTRY_BYTES = 200  # two str headers and a dict slot

# A bare JSON number becomes a quoted token and a tab. Parsers skip the tab; restoring knows the number by it.
_TOKEN_OR_NUMBER = re.compile(rf'\\{{0,15}}"{TOKEN.pattern}\\{{0,15}}"(?:\t|\\{{1,8}}t)|{ANY_TOKEN.pattern}')
_UNFINISHED = r"\[(?:[A-Z][A-Z0-9_]{0,54})?"
_UNFINISHED_TOKEN = re.compile(rf"{_UNFINISHED}\Z")
_UNFINISHED_NUMBER = re.compile(
    rf'(?:\\*"(?:{_UNFINISHED}|{TOKEN.pattern}\\*(?:"\\*)?)?|\\+|{_UNFINISHED})\Z'
)
_LAST_WORDS = re.compile(r"(?<![A-Z0-9])(?=([A-Z][A-Z0-9_]{0,54})\Z)")
_LONGEST = 100


class Pseudonyms:
    def __init__(self, key: bytes) -> None:
        self._key = key
        self._values: dict[str, str] = {}
        self._unescaped: dict[str, str] = {}
        """Values that were found with JSON escapes in them, as prose writes them."""
        self._has_numbers = False
        self._openings: set[str] = set()
        """Such as `MRN_TOKEN_`."""
        self.nbytes = 0

    def __len__(self) -> int:
        return len(self._values)

    def tokenize(self, text: str, findings: Iterable[Finding]) -> str:
        pieces = []
        written = _Written()
        for kept, value, kind, quote in cut(text, findings):
            pieces.append(written.add(kept))
            if not kind:
                break
            digest = hmac.digest(self._key, f"{kind}:{value}".encode(errors="surrogatepass"), "sha256")
            token = f"[{kind}_TOKEN_{digest[:8].hex().upper()}]"
            self._keep(token, value)
            if "\\" in value:
                self._keep_unescaped(token, _unescape(value) if written.is_json else value)
            if quote:
                tab = "\\" * (len(quote) // 2) + "t" if len(quote) > 1 else "\t"
                token = f"{quote}{token}{quote}{tab}"
                self._keep(token, value)
            pieces.append(written.add(token))
        return "".join(pieces)

    def tokenize_all(self, text: str, findings: list[Finding], find: Callable[[str], list[Finding]]) -> str:
        """A token changes what stands beside the words that are left, so they are read until nothing is found."""
        while findings:
            text = self.tokenize(text, findings)
            findings = find(text)
        return text

    def restore(self, text: str, in_json: bool = False) -> str:
        """`in_json` says that the text is JSON written by the model, so values are escaped for it."""
        return self._restore(text, in_json, _Written()) if "_TOKEN_" in text else text

    def stream(self, in_json: bool = False) -> "RestoringStream":
        return RestoringStream(self, in_json)

    def update(self, other: "Pseudonyms") -> None:
        for token, value in other._values.copy().items():
            self._keep(token, value)
        for token, value in other._unescaped.copy().items():
            self._keep_unescaped(token, value)

    def _keep(self, token: str, value: str) -> None:
        if token not in self._values:
            self._values[token] = value
            if token[0] == "[":
                self._openings.add(token[1:].rpartition("_")[0] + "_")
            else:
                self._has_numbers = True
            self.nbytes += _ENTRY_BYTES + len(value) * (1 if value.isascii() else 4)

    def _keep_unescaped(self, token: str, value: str) -> None:
        # Once a value was seen outside JSON, its backslashes are its own.
        if token not in self._unescaped or value == self._values[token]:
            self._unescaped[token] = value

    def _unfinished(self, text: str) -> int:
        """Where an end of the text begins that could become a token, else the text's length."""
        start = max(0, len(text) - _LONGEST)
        if found := (_UNFINISHED_NUMBER if self._has_numbers else _UNFINISHED_TOKEN).search(text, start):
            return found.start()
        for words in _LAST_WORDS.finditer(text, start):
            if any(words[1].startswith(opening[: len(words[1])]) for opening in self._openings):
                return words.start()
        return len(text)

    def _restore(self, text: str, in_json: bool, written: "_Written") -> str:
        pieces, done, position = [], 0, 0
        pattern = _TOKEN_OR_NUMBER if self._has_numbers else ANY_TOKEN
        while match := pattern.search(text, position):
            token = f"[{match[0]}]" if match[0][0].isalpha() else match[0]
            if (value := self._values.get(token)) is None:
                position = match.start() + 1  # ours may lie within it, as in PATIENT_NAME_TOKEN_...
                continue
            pieces.append(written.add(text[done : match.start()]))
            done = position = match.end()
            if in_json:
                value = json.dumps(self._unescaped.get(token, value), ensure_ascii=False)[1:-1]
            elif not written.is_json:
                value = self._unescaped.get(token, value)
            written.add(token)
            pieces.append(value)
        pieces.append(written.add(text[done:]))
        return "".join(pieces)


class RestoringStream:
    """Restores text that arrives in chunks, holding back only an end that could begin a token."""

    def __init__(self, pseudonyms: Pseudonyms, in_json: bool) -> None:
        self._pseudonyms = pseudonyms
        self._in_json = in_json
        self._written = _Written()
        self._held = ""

    def feed(self, chunk: str) -> str:
        text = self._held + chunk
        ready = self._pseudonyms._unfinished(text)
        self._held = text[ready:]
        return self._pseudonyms._restore(text[:ready], self._in_json, self._written)

    def flush(self) -> str:
        text, self._held = self._held, ""
        return self._pseudonyms._restore(text, self._in_json, self._written)


class _Written:
    """Whether the tokenized text so far has opened JSON, where an escaped value is put back escaped."""

    __slots__ = ("_last", "is_json")

    def __init__(self) -> None:
        self._last = ""
        self.is_json = False

    def add(self, piece: str) -> str:
        if not self.is_json:
            text = self._last + piece
            self.is_json = '":' in text or '["' in text
            self._last = text[-1:]
        return piece


def _unescape(value: str) -> str:
    with suppress(ValueError):
        for _ in range(3):  # JSON in a JSON string has its escapes escaped
            value = json.loads(f'"{value}"')
    return value
