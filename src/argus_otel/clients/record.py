"""What is known of a call so far."""

from typing import Any

from msgspec import Struct, field

from argus_otel.phi.gate import Check
from argus_otel.telemetry import semconv
from argus_otel.telemetry.caller import Caller
from argus_otel.telemetry.labels import label
from argus_otel.telemetry.runs.scope import Scope
from argus_otel.telemetry.tally import Labels
from argus_otel.wire.exchange import Answer, Request
from argus_otel.wire.format import JSON, MALFORMED
from argus_otel.wire.routes import Route

_NO_SCOPE, _NO_CALLER = Scope(), Caller("", "", 0)


class CallRecord(Struct):
    route: Route
    started: int
    """Times are nanoseconds since the epoch."""
    scope: Scope = _NO_SCOPE
    caller: Caller = _NO_CALLER
    first_chunk: int | None = None
    ended: int = 0
    model: str = ""
    place: Labels = (None, None, None)
    """The values of the labels in `call_metrics.PLACE`."""
    request: Request = field(default_factory=Request)
    untokenized: Request | None = None
    """The app's own request, where `request` has tokens."""
    attempts: int = 0
    answer: Answer | None = None
    is_stream: bool = False
    closed_early: bool = False
    error: str = ""
    """An exception's type or a provider's code. Never a message, which may quote the prompt."""
    check: Check | None = None
    response_check: Check | None = None

    def read_request(self, body: JSON) -> None:
        named = body.get("model") if isinstance(body, dict) else None
        self.model = named if isinstance(named, str) else self.route.model
        workflow, agent = self.scope.workflow, self.scope.agent
        self.place = (
            workflow and label(semconv.WORKFLOW_NAME, workflow),
            agent and label(semconv.AGENT_NAME, agent),
            label(semconv.REQUEST_MODEL, self.model) if self.model else None,
        )
        if self.route.format:
            try:
                request = self.request = self.route.format.read_request(body)
            except MALFORMED:  # the provider will have its say; the PHI check does not depend on the shape
                self.request = Request(partial=True)
            else:
                request.partial = request.partial or bool(request.continues) or None in request.tools.values()

    @property
    def generated(self) -> Answer | None:
        """The answer, if the model wrote one."""
        answer = self.answer
        if answer is None or (self.route.format and self.route.format.operation == "embeddings"):
            return None
        has_content = answer.text or answer.tool_calls or answer.other_text or not answer.readable
        return answer if has_content or (answer.complete and not answer.error) else None

    @property
    def safety(self) -> float | None:
        if self.check is None:
            return None
        scores = [check.safety for check in (self.check, self.response_check) if check]
        return 0.0 if 0.0 in scores else None if None in scores else 1.0

    @property
    def whereabouts(self) -> dict[str, Any]:
        """What leads from a page to a line of code."""
        known = {
            semconv.CODE_FUNCTION: self.caller.function,
            semconv.CODE_FILE: self.caller.file,
            semconv.CODE_LINE: self.caller.line,
            semconv.SERVER_ADDRESS: self.route.host,
            semconv.SERVER_PORT: self.route.port,
            semconv.PROVIDER: self.route.provider,
            semconv.REQUEST_MODEL: self.model,
            semconv.WORKFLOW_NAME: self.scope.workflow,
            semconv.AGENT_NAME: self.scope.agent,
        }
        return {name: value for name, value in known.items() if value}
