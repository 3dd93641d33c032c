"""The detector, and what only telemetry adds to it: dotted keys, URLs and peers' addresses."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from ipaddress import ip_address

from argus_otel.phi import lexicon
from argus_otel.phi.config import PHIConfig
from argus_otel.phi.detector import MAX_CHARS, Detector
from argus_otel.phi.finding import KIND, Finding, merge

_COLLECTIONS = {
    "patient": "MRN",
    "mrn": "MRN",
    "ssn": "SSN",
    "member": "MEMBER_ID",
    "subscriber": "MEMBER_ID",
    "beneficiary": "MEMBER_ID",
    "beneficiarie": "MEMBER_ID",
    "claim": "CLAIM_ID",
}
# `/patients/12345`, but not a route's `/patients/{id}`, FHIR's `/Patient/$match`, or a stack trace's file.
_IN_PATH = re.compile(
    rf"(?i)/({'|'.join(_COLLECTIONS)})s?/(?![^\s\"]{{0,200}}\.py\b)([^\W_][^/?#&\s\"'<>]*(?<![.,:;)]))"
)
_IN_QUERY = re.compile(r'[?&]([\w.:\[\]-]{1,60})=([^&"\n]{1,200}(?=&)|[^&\s"#]+)')
_SEARCH_PARAMETERS = {"name": "NAME", "family": "NAME", "given": "NAME", "identifier": "ID"}  # FHIR's
_ALREADY_MASKED = re.compile(rf"\[{KIND}(_TOKEN_[0-9A-F]{{16}})?\]")


class Finder:
    def __init__(self, config: PHIConfig) -> None:
        self._detector = Detector(config)
        self._allowed = {value.casefold() for value in config.allow}
        self.kind_of = lru_cache(maxsize=1024)(self._kind_of)

    def _kind_of(self, key: str) -> str | None:
        for sample in ("Qzrvx Wplmt", "84729163", "1987-03-14"):
            if found := self._detector.find(json.dumps({key.replace(".", "_"): sample})):
                return found[0].kind
        return None

    def find(self, text: str) -> list[Finding]:
        if len(text) > MAX_CHARS:
            return [Finding(0, len(text), "UNSCANNED", "high")]
        found = self._detector.find(text)
        if "/" in text or "=" in text:
            in_urls = [f for f in self._in_urls(text) if self._counts(text[f.start : f.end])]
            if in_urls:
                return merge(found, in_urls)
        return found

    def whole(self, value: str, kind: str) -> str:
        """Mask a value whose key says what it is."""
        return f"[{kind}]" if self._counts(value) else value

    def peer(self, address: str) -> str | None:
        """A public address may be a patient's home; a private one is the user's own network. None for no address."""
        try:
            return self.whole(address, "IP") if _is_public(address) else address
        except ValueError:
            return None

    def _counts(self, value: str) -> bool:
        return bool(value) and value.casefold() not in self._allowed and not _ALREADY_MASKED.fullmatch(value)

    def _in_urls(self, text: str) -> Iterator[Finding]:
        for match in _IN_PATH.finditer(text):
            if not all(word in lexicon.EVERYDAY for word in re.split("[-_]", match[2])):  # `/claims/search`
                yield Finding(*match.span(2), _COLLECTIONS[match[1].lower()], "high")
        for match in _IN_QUERY.finditer(text):
            if kind := _SEARCH_PARAMETERS.get(match[1].partition(":")[0]) or self.kind_of(match[1]):
                yield Finding(*match.span(2), kind, "high")


def _is_public(address: str) -> bool:
    if re.fullmatch(
        r"(?:10\.\d+|127\.0|192\.168)\.\d+\.\d+", address
    ):  # the usual case, at a tenth of the cost
        return False
    return ip_address(address).is_global
