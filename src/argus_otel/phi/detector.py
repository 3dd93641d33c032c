"""Find identifiers in text."""

from collections.abc import Callable
from functools import cache

from argus_otel.phi.config import PHIConfig
from argus_otel.phi.extensions import Extensions
from argus_otel.phi.finding import Finding, merge, outside
from argus_otel.phi.known import repeats
from argus_otel.phi.view import BLANK, View
from argus_otel.settings import active_settings

VERSION = "1"
"""Goes into audit events. Raise it when a change to rules or word lists changes what is found."""
MAX_CHARS = 16_000_000


@cache
def _builtin_rules() -> Callable[[View], list[Finding]]:
    """Patterns and word lists load on the first text, not when the app starts."""
    from argus_otel.phi.rules import find_builtin

    return find_builtin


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
        findings = _builtin_rules()(view)
        allowed = extensions.allowed_in(view) if extensions else []
        if extensions:
            findings = outside([*findings, *extensions.find(view)], allowed)
        if not findings:
            return findings
        if BLANK in view.text:
            findings = list(view.outside_tokens(findings))
        findings = merge(findings)
        if again := list(repeats(view, findings)):
            findings = merge(findings, outside(again, allowed))
        return view.in_source(findings)

    def without_allowed(self, text: str, findings: list[Finding]) -> list[Finding]:
        """Apply the allow-list to findings from elsewhere, such as a request's known values."""
        if not findings or not self._extensions:
            return findings
        view = View(text)
        return outside(findings, view.in_source(self._extensions.allowed_in(view)))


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
