"""Find identifiers in text."""

from argus_otel.loading import load
from argus_otel.phi.config import PHIConfig
from argus_otel.phi.decoding import BLANK
from argus_otel.phi.extensions import Extensions
from argus_otel.phi.finding import Finding, merge, outside
from argus_otel.phi.known import KnownValues, recurring
from argus_otel.phi.labels import Label
from argus_otel.phi.view import View
from argus_otel.settings import active_settings

VERSION = "3"
"""Goes into audit events. Raise it when a change to rules or word lists changes what is found."""
MAX_CHARS = 16_000_000


def asked_for(turn: str) -> tuple[Label, ...]:
    asked: tuple[Label, ...] = load("argus_otel.phi.prose.answers").asked_for(turn)
    return asked


def check_size(text: str) -> None:
    if len(text) > MAX_CHARS:
        raise ValueError(f"text of {len(text):,} characters is over the limit of {MAX_CHARS:,}")


class Detector:
    def __init__(self, config: PHIConfig) -> None:
        self.config = config
        extended = config.known or config.patterns or config.recognizers or config.allow
        self._extensions = Extensions(config) if extended else None

    def find(self, text: str) -> list[Finding]:
        """Sorted findings with no overlaps. The same text always gives the same findings."""
        check_size(text)
        view = View(text)
        return self.with_repeats(view, self.by_rules(view))

    def by_rules(self, view: View, asked: tuple[Label, ...] = ()) -> list[Finding]:
        """What the rules find, before its values are looked for elsewhere. Here and below, offsets are the source's.

        `asked` is what the turn before this text asked for.
        """
        findings: list[Finding] = load("argus_otel.phi.rules").find_builtin(view, asked)
        if extensions := self._extensions:
            findings = outside([*findings, *extensions.find(view)], extensions.allowed_in(view))
        if not findings:
            return findings
        if BLANK in view.text:
            findings = list(view.outside_tokens(findings))
        return view.in_source(merge(findings))

    def with_repeats(self, view: View, findings: list[Finding]) -> list[Finding]:
        known = recurring(view, findings) if findings else None
        return self.with_known(view, findings, known) if known else findings

    def with_known(self, view: View, findings: list[Finding], known: KnownValues) -> list[Finding]:
        more = known.find_in(view, besides=view.from_source(findings))
        if more and self._extensions:
            more = outside(more, self._extensions.allowed_in(view))
        return merge(findings, view.in_source(more)) if more else findings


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
