"""The detector, and what only telemetry adds to it: dotted keys, URLs and peers' addresses."""

import re
from collections.abc import Iterator
from ipaddress import ip_address

from argus_otel.phi import lexicon
from argus_otel.phi.config import PHIConfig
from argus_otel.phi.detector import MAX_CHARS, Detector
from argus_otel.phi.finding import KIND, Finding, merge
from argus_otel.phi.labels import fits, key_words, kind_of_key

_COLLECTIONS = {
    "patient": "MRN",
    "mrn": "MRN",
    "ssn": "SSN",
    "member": "MEMBER_ID",
    "subscriber": "MEMBER_ID",
    "beneficiary": "MEMBER_ID",
    "beneficiarie": "MEMBER_ID",
    "claim": "CLAIM",
}
# `/patients/12345`, but not a route's `/patients/{id}`, FHIR's `/Patient/$match`, or a stack trace's file.
_IN_PATH = re.compile(
    rf"(?i)/({'|'.join(_COLLECTIONS)})s?/(?![^\s\"]{{0,200}}\.py\b)([^\W_][^/?#&\s\"'<>]*(?<![.,:;)]))"
)
_IN_QUERY = re.compile(r'[?&]([\w.:\[\]-]{1,60})=([^&"\n]{1,200}(?=&)|[^&\s"#]+)')
_SEARCH_PARAMETERS = {"name": "NAME", "family": "NAME", "given": "NAME", "identifier": "ID"}  # FHIR's
_USUAL_PRIVATE = re.compile(r"(?:10\.\d+|127\.0|192\.168)\.\d+\.\d+")  # a tenth of the cost of parsing
_ALREADY_MASKED = re.compile(rf"\[{KIND}(_TOKEN_[0-9A-F]{{16}})?\]")


class Finder:
    def __init__(self, config: PHIConfig) -> None:
        self._detector = Detector(config)
        self._allowed = {value.casefold() for value in config.allow}

    @staticmethod
    def kind_of(key: str) -> str | None:
        words = key_words(key)
        if words[-2:] in (["user", "name"], ["enduser", "name"]):
            return "NAME"
        return "ID" if words[-1:] == ["patient"] else kind_of_key(key)

    def find(self, text: str) -> list[Finding]:
        if len(text) > MAX_CHARS:
            return [Finding(0, len(text), "UNSCANNED", "high")]
        found = self._detector.find(text)
        in_urls: list[Finding] = []
        if "/" in text and _IN_PATH.search(text):
            in_urls += _in_paths(text)
        if "=" in text:
            in_urls += self._in_queries(text)
        if in_urls:
            return merge(found, (one for one in in_urls if self._counts(text[one.start : one.end])))
        return found

    def whole(self, value: str, kind: str) -> str:
        """Mask a value whose key says what it is."""
        return f"[{kind}]" if self._counts(value) and (kind != "AGE" or fits(kind, value)) else value

    def peer(self, address: str) -> str | None:
        """A public address may be a patient's home; a private one is the user's own network. None for no address."""
        try:
            return self.whole(address, "IP_ADDRESS") if _is_public(address) else address
        except ValueError:
            return None

    def _counts(self, value: str) -> bool:
        return bool(value) and value.casefold() not in self._allowed and not _ALREADY_MASKED.fullmatch(value)

    def _in_queries(self, text: str) -> Iterator[Finding]:
        for match in _IN_QUERY.finditer(text):
            name = match[1].partition(":")[0]  # FHIR has modifiers, as in `name:exact`
            if kind := _SEARCH_PARAMETERS.get(name) or self.kind_of(name):
                yield Finding(*match.span(2), kind, "high")


def _in_paths(text: str) -> Iterator[Finding]:
    for match in _IN_PATH.finditer(text):
        if not all(map(_is_route_word, re.split("[-_]", match[2]))):
            yield Finding(*match.span(2), _COLLECTIONS[match[1].lower()], "high")


def _is_route_word(word: str) -> bool:
    """As in `/claims/v2/batch` and `/members/eligibility`."""
    return word in lexicon.EVERYDAY or word in lexicon.DICTIONARY or bool(re.fullmatch(r"v\d", word))


def _is_public(address: str) -> bool:
    return not _USUAL_PRIVATE.fullmatch(address) and ip_address(address).is_global
