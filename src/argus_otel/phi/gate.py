"""Decides what may be sent, by the PHI mode, and checks what comes back."""

import re
from collections.abc import Container
from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec import Struct

from argus_otel.errors import NOT_SENT, PHIBlockedError, report
from argus_otel.phi.detector import active_detector, asked_for
from argus_otel.phi.finding import mask
from argus_otel.phi.known import KnownValues
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.phi.screening import Findings, Screen
from argus_otel.phi.vault import Memory, Vault
from argus_otel.settings import Settings
from argus_otel.wire.exchange import Answer
from argus_otel.wire.fields import Unreadable
from argus_otel.wire.format import JSON

MAX_PLACES = 20
"""How many locations a span, an audit event or an error names."""
MAX_RUN_VALUES = 500

_NOTHING_KNOWN = KnownValues()
# It is found even where a model has altered the token.
_DIGEST = re.compile(r"(?:TOKEN[ \\_]+|_token\\*_)([0-9A-Fa-f]{6,16})")


class Check(Struct, frozen=True):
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
        return PHIBlockedError(f"{NOT_SENT}: {reason}", kinds, self.locations)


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
        self._declared: Container[str] = ()
        self.pseudonyms: Pseudonyms | None = None
        self.tokenized = False
        """The body and the envelope have been rewritten in place."""

    def recall(self, reference: str) -> Memory | None:
        earlier = self._gate.vault.recall(self._tenant, reference)
        self.pseudonyms = earlier and earlier.pseudonyms
        return earlier

    def check_request(
        self, body: JSON | Unreadable, envelope: JSON, continues: str, in_run: KnownValues | None
    ) -> Check:
        """`in_run` are the values that earlier requests of the run held."""
        try:
            return self._check(body, envelope, self.recall(continues) if continues else None, in_run)
        except Exception as error:
            report("phi", error)
            self.tokenized = False
            return self._judge(Findings(unreadable=[Unreadable("error", "body")]), can_rewrite=False)

    def _check(
        self, body: JSON | Unreadable, envelope: JSON, earlier: Memory | None, in_run: KnownValues | None
    ) -> Check:
        readable = not isinstance(body, Unreadable)
        screened = self._gate.screen.request(body if readable else {}, earlier, envelope)
        if in_run:
            self._gate.screen.look_for(screened, in_run)
        self.known, self._declared, findings = screened.known, screened.declared, screened.findings()
        if not readable:
            findings.unreadable = [body]
        check = self._judge(findings, can_rewrite=readable)
        if check.status != "tokenized":
            return check
        pseudonyms = Pseudonyms(self._gate.settings.key)
        if self.pseudonyms:
            pseudonyms.update(self.pseudonyms)
        left = screened.tokenize(pseudonyms, self._gate.screen.find)
        self.pseudonyms, self.tokenized = pseudonyms, True
        if left.kinds:
            return Check("detected", left)
        return Check("unscanned", findings) if findings.unreadable else check

    def _judge(self, findings: Findings, can_rewrite: bool) -> Check:
        settings = self._gate.settings
        if settings.enforcing and not self._permitted:
            allowed = settings.config.phi.allow_unscanned
            if any(part.kind not in allowed for part in findings.unreadable):
                return Check("blocked", findings)
            if findings.kinds:
                return Check(
                    "tokenized" if can_rewrite and settings.phi_mode == "tokenize" else "blocked", findings
                )
        return self._observe(findings)

    def _observe(self, findings: Findings) -> Check:
        if findings.kinds:
            return Check("permitted" if self._permitted else "detected", findings)
        return Check("unscanned" if findings.unreadable else "clean", findings)

    def added_to(self, in_run: KnownValues | None) -> KnownValues:
        """The run's values with this request's. A run of ever new patients starts over, or it would slow down."""
        if in_run is None:
            return self.known.unmistakable()
        if news := self.known.beyond(in_run).unmistakable():
            if len(in_run) >= MAX_RUN_VALUES:
                return self.known.unmistakable()
            in_run.update(news)
        return in_run

    def check_answer(self, answer: Answer) -> Check:
        return self._observe(self._gate.screen.answer(answer, self.known, self._declared))

    def remember(self, answer: Answer, conversation: str) -> None:
        """For the request that will go on from this answer, by its id or its conversation's."""
        memory = Memory(self.known, self.pseudonyms, asked_for(answer.text))
        for reference in (answer.id, conversation):
            self._gate.vault.keep(self._tenant, reference, memory)

    def unrestored(self, answer: Answer, sent: bytes) -> int:
        """Tokens in the answer that neither we nor the app, by sending them itself, can account for."""
        text = "".join([answer.text, *(call.arguments for call in answer.tool_calls)])
        left = _DIGEST.findall(self.pseudonyms.restore(text) if self.pseudonyms else text)
        return sum(digest.encode() not in sent for digest in set(map(str.upper, left)))

    def redact(self, text: str) -> str:
        return mask(text, self._gate.screen.find(text, self.known))

    def redact_echo(self, code: str) -> str:
        """Only the request's sure values, since to the rules any id may look like a patient's."""
        found = [finding for finding in self.known.find(code) if finding.confidence == "high"]
        return mask(code, found) if found else code
