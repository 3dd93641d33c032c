"""The PHI side of one call: each attempt's request, the answer, and putting the real values back."""

from opentelemetry import context

from argus_otel.clients.observer import Observer
from argus_otel.clients.record import CallRecord
from argus_otel.errors import NOT_SENT, PHIBlockedError, SettingsError, contained
from argus_otel.phi.gate import Check, Passage
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.telemetry import audit, recent
from argus_otel.wire.fields import holds_unreadable
from argus_otel.wire.format import JSON
from argus_otel.wire.outgoing import FILE, Body, Outgoing, Rewritten
from argus_otel.wire.routes import route


class Checks:
    def __init__(self, observer: Observer, record: CallRecord) -> None:
        self._observer = observer
        self._record = record
        self._given: tuple[Body, str, JSON] | None = None
        self._rewritten: Rewritten | None = None
        self._refusal: Check | str = ""
        self.passage: Passage | None = None

    @property
    def pseudonyms(self) -> Pseudonyms | None:
        return self.passage.pseudonyms if self.passage else None

    def request(self, outgoing: Outgoing) -> Rewritten | None:
        """Returns what to send in its place, if anything. Raises if nothing may be sent."""
        settings = self._observer.settings
        with contained("request"):
            self._inspect_once(outgoing)
        if settings.problems and settings.enforcing:
            raise SettingsError(f"{NOT_SENT}: {'; '.join(settings.problems)}")
        if refusal := self._refusal:
            raise (
                refusal.refusal() if isinstance(refusal, Check) else PHIBlockedError(f"{NOT_SENT}: {refusal}")
            )
        return self._rewritten

    def _inspect_once(self, outgoing: Outgoing) -> None:
        """A retry sends the same again."""
        settings, verdict = self._observer.settings, self._refusal
        self._refusal = "checking it failed" if settings.enforcing else ""  # unless the check runs to its end
        envelope = {} if settings.phi_mode == "off" else outgoing.envelope()
        if (given := (outgoing.body, outgoing.url, envelope)) == self._given:
            self._refusal = verdict
        else:
            self._given, self._rewritten, self.passage = given, None, None
            self._inspect(outgoing, envelope.copy())

    def _inspect(self, outgoing: Outgoing, envelope: JSON) -> None:
        record, settings = self._record, self._observer.settings
        record.route = route(outgoing.url)
        body = FILE if record.route.is_upload else outgoing.decoded()
        record.read_request(body)
        if settings.phi_mode == "off":
            if settings.capture_content:
                self._new_passage()
            if settings.scoring:
                record.request.partial |= holds_unreadable(body)
            return
        if settings.problems and settings.enforcing:
            return
        passage = self._new_passage()
        run = record.scope.values
        check = passage.check_request(body, envelope, record.request.continues, run.known if run else None)
        if run and passage.known:
            run.known = passage.added_to(run.known)
        if passage.tokenized:
            self._rewritten = outgoing.rewritten(body, envelope)
            record.untokenized = record.request
            record.read_request(body)
        self._refusal = check if check.status == "blocked" else ""
        record.request.partial |= bool(check.findings.unreadable)
        with contained("audit"):
            self._audit(passage, check)

    def _new_passage(self) -> Passage:
        self.passage = Passage(self._observer.gate, self._record.route.host, self._record.scope.tenant)
        return self.passage

    def _audit(self, passage: Passage, check: Check) -> None:
        runtime, record = self._observer.runtime, self._record
        if passage.known:
            recent.values.remember(passage.known, record.request.tools)
        if record.check is None or record.check.status != "detected":  # one attempt's leak is the call's
            record.check = check
        audit.count(runtime, check, "request", record.place)
        if audit.is_audited(check):
            audit.emit_event(runtime, check, record.whereabouts, context.get_current())
        if check.status == "detected" and check.findings.high:
            runtime.export_metrics_now()

    def fetch(self, url: str) -> None:
        """A stored answer is asked for, and may hold the tokens of the request that it answered."""
        if self._observer.settings.phi_mode == "tokenize":
            with contained("request"):
                if reference := route(url).fetches:
                    self._new_passage().recall(reference)

    def answer(self) -> None:
        passage, record, runtime = self.passage, self._record, self._observer.runtime
        if not (passage and record.check and (answer := record.generated)):
            return
        record.response_check = passage.check_answer(answer)
        audit.count(runtime, record.response_check, "response", record.place)
        if record.route.format and record.route.format.holds_history:
            passage.remember(answer, record.request.continues)
        sent = self._given[0] if self._given and runtime.settings.phi_mode == "tokenize" else None
        if isinstance(sent, bytes) and (unrestored := passage.unrestored(answer, sent)):
            runtime.metrics.unrestored.add(record.place, unrestored)
