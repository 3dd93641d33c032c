"""Find identifiers in text."""

from argus_otel.phi.config import PHIConfig
from argus_otel.phi.extensions import Extensions
from argus_otel.phi.finding import Finding, merge
from argus_otel.phi.known import KnownValues
from argus_otel.phi.rules import find_builtin
from argus_otel.phi.view import View, outside_tokens
from argus_otel.settings import active_settings

VERSION = "1"
"""Goes into audit events. Raise it when a change to rules or word lists changes what is found."""
MAX_CHARS = 16_000_000


class Detector:
    def __init__(self, config: PHIConfig) -> None:
        self.config = config
        extended = config.known or config.patterns or config.recognizers or config.allow
        self._extensions = Extensions(config) if extended else None

    def find(self, text: str) -> list[Finding]:
        """Sorted findings with no overlaps. The same text always gives the same findings."""
        if len(text) > MAX_CHARS:
            raise ValueError(f"text of {len(text):,} characters is over the limit of {MAX_CHARS:,}")
        view, extensions = View(text), self._extensions
        findings = view.in_source(find_builtin(view))
        if extensions:
            findings += view.in_source(list(extensions.find(view)))
            findings = extensions.without_allowed(text, [*findings, *extensions.recognize(text)])
        if not findings:
            return findings
        findings = merge(findings)
        if "_TOKEN_" in text:
            findings = list(outside_tokens(text, findings))
        known = KnownValues()
        known.learn(text, findings)
        again = view.in_source(list(known.find_in(view)))
        return merge(findings, extensions.without_allowed(text, again) if extensions else again)


_active = Detector(PHIConfig())


def active_detector() -> Detector:
    global _active
    config = active_settings().config.phi
    if _active.config is not config:
        _active = Detector(config)
    return _active


def find_phi(text: str) -> list[Finding]:
    """The identifiers in a text, each with `.start`, `.end`, `.kind`, `.confidence` and `.rule`."""
    return active_detector().find(text)
