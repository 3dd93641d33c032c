"""Find identifiers in text."""

import re

from argus_otel.phi.config import PHIConfig
from argus_otel.phi.finding import Finding, merge
from argus_otel.phi.view import View

VERSION = "1"
MAX_CHARS = 16_000_000

_RULES = {
    "SSN": re.compile(r"\b(\d{3}-\d\d-\d{4})\b"),
    "MRN": re.compile(r"(?i)\bmrn\W{1,4}([a-z-]{0,5}\d[\w-]{3,20})"),
    "DOB": re.compile(r"(?i)\b(?:dob|date of birth)\W{1,4}(\d{1,4}[/-]\d\d?[/-]\d{1,4})"),
    "PHONE": re.compile(r"\b(\d{3}-\d{3}-\d{4})\b"),
    "EMAIL": re.compile(r"\b([\w.]{1,64}@\w+\.[\w.]*\w)"),
    "NAME": re.compile(r"\b(?:[Pp]atient:?|Mrs?\.|Ms\.) ([A-Z][a-z]+(?: [A-Z][a-z]+)?)"),
}


class Detector:
    def __init__(self, config: PHIConfig) -> None:
        self.config = config

    def find(self, text: str) -> list[Finding]:
        view = View(text)
        found = [
            Finding(*match.span(1), kind, "high", kind)
            for kind, rule in _RULES.items()
            for match in rule.finditer(view.text)
        ]
        return view.in_source(merge(found))


def active_detector() -> Detector:
    from argus_otel.settings import active_settings

    return Detector(active_settings().config.phi)


def find_phi(text: str) -> list[Finding]:
    return active_detector().find(text)
