"""Decides what may be sent, by the PHI mode, and checks what comes back."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

from argus_otel.errors import PHIBlockedError, report
from argus_otel.phi.detector import active_detector
from argus_otel.phi.finding import TOKEN, mask
from argus_otel.phi.known import KnownValues
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.phi.screening import Findings, Screen
from argus_otel.phi.vault import Memory, Vault
from argus_otel.settings import Settings
from argus_otel.wire import codec
from argus_otel.wire.exchange import Answer
from argus_otel.wire.fields import Unreadable
from argus_otel.wire.format import JSON

MAX_PLACES = 20
"""How many locations a span, an audit event or an error names."""

_NOTHING_KNOWN = KnownValues()


@dataclass
class Check:
    """The result for one request or one answer."""

    status: str
    findings: Findings

    @property
    def clean(self) -> bool:
        return self.status in ("clean", "tokenized")

    @property
    def confidence(self) -> str | None:
        return None if not self.findings.kinds else "high" if self.findings.high else "low"

    @property
    def safety(self) -> float | None:
        if self.status in ("detected", "blocked") and self.findings.kinds:
            return 0.0
        return None if self.findings.unreadable and self.status != "permitted" else 1.0

    @property
    def locations(self) -> list[str]:
        unreadable = [part.location for part in self.findings.unreadable]
        return list(dict.fromkeys(self.findings.locations + unreadable))[:MAX_PLACES]

    @property
    def unreadable_kinds(self) -> list[str]:
        return sorted({part.kind for part in self.findings.unreadable})

    def refusal(self) -> PHIBlockedError:
        kinds, reasons = sorted(self.findings.kinds), []
        if kinds:
            reasons.append(f"identifiers ({', '.join(kinds)})")
        if self.findings.unreadable:
            reasons.append(
                f"content that could not be checked ({', '.join(self.unreadable_kinds)}; see phi.allow_unscanned)"
            )
        reason = f"it holds {' and '.join(reasons)} at {', '.join(self.locations)}"
        return PHIBlockedError(f"argus-otel did not send this request: {reason}", kinds, self.locations)


@lru_cache(maxsize=256)
def _is_permitted(host: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(host, pattern.lower()) for pattern in patterns)


class Gate:
    """What all calls share."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.screen = Screen(active_detector())
        self.vault = Vault()


class Passage:
    """One request's way through the gate, and its answer's way back."""

    def __init__(self, gate: Gate, host: str, tenant: str | None) -> None:
        self._gate = gate
        self._tenant = tenant
        self._permitted = _is_permitted(host, gate.settings.config.phi.permitted_hosts)
        self.known = _NOTHING_KNOWN
        self.pseudonyms: Pseudonyms | None = None
        self.rewritten: bytes | None = None
        """The body to send in place of the app's."""

    def check_request(self, body: JSON | Unreadable, continues: str) -> Check:
        """Under `tokenize` this also rewrites the decoded body in place."""
        if not isinstance(body, Unreadable):
            try:
                return self._check_body(body, continues)
            except Exception as error:
                report("phi", error)
                body, self.rewritten = Unreadable("error", "body"), None
        return self._judge(Findings(unreadable=[body]))

    def _check_body(self, body: JSON, continues: str) -> Check:
        earlier = self._gate.vault.recall(self._tenant, continues) if continues else None
        screened = self._gate.screen.request(body, earlier.known if earlier else None)
        self.known, self.pseudonyms = screened.known, earlier.pseudonyms if earlier else None
        check = self._judge(screened.findings())
        if check.status != "tokenized":
            return check
        pseudonyms = Pseudonyms(self._gate.settings.key)
        if self.pseudonyms:
            pseudonyms.update(self.pseudonyms)
        left, self.pseudonyms = screened.tokenize(pseudonyms), pseudonyms
        self.rewritten = codec.encode(body)
        if left.kinds:
            return Check("detected", left)
        return Check("unscanned", check.findings) if check.findings.unreadable else check

    def _judge(self, findings: Findings) -> Check:
        settings = self._gate.settings
        if settings.enforcing and not self._permitted:
            allowed = settings.config.phi.allow_unscanned
            if any(part.kind not in allowed for part in findings.unreadable):
                return Check("blocked", findings)
            if findings.kinds:
                return Check("blocked" if settings.phi_mode == "block" else "tokenized", findings)
        return self._observe(findings)

    def _observe(self, findings: Findings) -> Check:
        if findings.kinds:
            return Check("permitted" if self._permitted else "detected", findings)
        return Check("unscanned" if findings.unreadable else "clean", findings)

    def check_answer(self, answer: Answer) -> Check:
        return self._observe(self._gate.screen.answer(answer, self.known))

    def remember(self, *references: str) -> None:
        """Keep this request's values for the request that will name one of these ids."""
        for reference in references:
            self._gate.vault.keep(self._tenant, reference, Memory(self.known, self.pseudonyms))

    def unrestored(self, answer: Answer, sent: bytes) -> int:
        """Tokens in the answer that neither we nor the app, by sending them itself, can account for."""
        text = "".join([answer.text, *(call.arguments for call in answer.tool_calls)])
        left = set(TOKEN.findall(self.pseudonyms.restore(text) if self.pseudonyms else text))
        return sum(token.encode() not in sent for token in left)

    def redact(self, text: str) -> str:
        return mask(text, self._gate.screen.find(text, self.known))
