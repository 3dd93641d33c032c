"""What a finished call cost, and how well that is known."""

from msgspec import Struct
from msgspec.structs import replace

from argus_otel.clients.record import CallRecord
from argus_otel.prices import Prices
from argus_otel.wire.exchange import Answer, Usage
from argus_otel.wire.format import as_json

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_MESSAGE = 4


class Bill(Struct, frozen=True, gc=False):
    cost: float | None
    basis: str
    """`reported`, `estimated`, `unpriced`, or `free` for a request that was rejected or never sent."""


def bill(record: CallRecord, prices: Prices) -> Bill:
    answer = record.answer or Answer()
    if answer.usage is None and not _was_worked_on(record):
        return Bill(0.0, "free")
    usage, basis = answer.usage or Usage(), "reported"
    if usage.input is None:
        usage, basis = replace(usage, input=_estimate_input(record)), "estimated"
    if usage.output is None and record.route.format and record.route.format.operation != "embeddings":
        texts = [answer.text, answer.other_text, *(call.name + call.arguments for call in answer.tool_calls)]
        usage, basis = replace(usage, output=_tokens(texts)), "estimated"
    route, model, alias = record.route, answer.model, record.model
    if route.provider == "aws.bedrock":  # its id also carries the region, which sets the price
        model, alias = alias, model
    cost = prices.cost(
        route.provider, model, usage, alias=alias, url=route.base_url, tier=answer.service_tier
    )
    return Bill(cost, "unpriced" if cost is None else basis)


def _was_worked_on(record: CallRecord) -> bool:
    """A provider also bills a request whose answer the app did not wait for."""
    gave_up = "Timeout" in record.error and "Connect" not in record.error
    accepted = record.answer is not None and not record.answer.error
    return bool(record.attempts and (not record.error or accepted or record.generated or gave_up))


def _estimate_input(record: CallRecord) -> int:
    messages, tools = record.request.messages, record.request.tools
    texts = [message.text for message in messages]
    texts += [call.arguments for message in messages for call in message.tool_calls]
    return _tokens([*texts, as_json(tools) if tools else ""]) + _TOKENS_PER_MESSAGE * len(messages)


def _tokens(texts: list[str]) -> int:
    return -(-sum(map(len, texts)) // _CHARACTERS_PER_TOKEN)
