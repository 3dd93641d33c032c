"""What a call costs: the user's own rates, else the list prices that genai-prices bundles. Nothing is downloaded."""

import re
import time
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta, Struct

from argus_otel.loading import load
from argus_otel.wire.exchange import Usage

Price = Annotated[float, Meta(ge=0)]

_CATALOGUE_IDS = {
    "azure.ai.openai": "azure",
    "aws.bedrock": "aws",
    "gcp.gemini": "google",
    "gcp.vertex_ai": "google",
    "mistral_ai": "mistral",
    "x_ai": "x-ai",
}
# Open models are left out: on a server of one's own, their list price means nothing.
_MAKERS = {"anthropic": "claude", "google": "gemini", "openai": r"(chat)?gpt-(?!oss)|o\d|text-embedding-"}
_CATALOGUE_UNITS = {"web_searches": "kcount"}


class Rates(Struct, frozen=True, kw_only=True):
    """US dollars per million tokens. Any kind of token costs as much as text unless priced apart."""

    input: Price
    output: Price = 0.0
    cache_read: Price | None = None
    cache_write: Price | None = None
    cache_write_1h: Price | None = None
    input_audio: Price | None = None
    output_audio: Price | None = None
    output_image: Price | None = None
    web_searches: Price = 0.0
    """Per thousand."""

    def cost(self, usage: Usage) -> float:
        write = self.input if self.cache_write is None else self.cache_write
        cached = usage.cache_read + usage.cache_write  # some tracers leave these out of the input
        total = max(usage.input or 0, cached) * self.input + (usage.output or 0) * self.output
        for part, its_rate, rate_of_whole in (
            (usage.cache_read, self.cache_read, self.input),
            (usage.cache_write, self.cache_write, self.input),
            (usage.cache_write_1h, self.cache_write_1h, write),
            (usage.input_audio, self.input_audio, self.input),
            (usage.output_audio, self.output_audio, self.output),
            (usage.output_image, self.output_image, self.output),
        ):
            if part and its_rate is not None:
                total += part * (its_rate - rate_of_whole)
        return total / 1e6 + usage.web_searches * self.web_searches / 1e3


class Prices:
    def __init__(self, own: dict[str, Rates]) -> None:
        self._own = {model.lower(): rates for model, rates in own.items()}

    def cost(
        self,
        provider: str | None,
        model: str,
        usage: Usage,
        *,
        alias: str = "",
        url: str = "",
        tier: str = "",
    ) -> float | None:
        """None when the price is unknown. `alias` is the name that was asked for, such as a deployment."""
        names = (model.lower(), alias.lower())
        for name in names:
            if name in self._own:
                return self._own[name].cost(usage)
        hour = int(time.time() // 3600)  # some list prices change on a date, or with the time of day
        for name in filter(None, names):
            for above, rates in _list_prices(provider or "", url, name, tier, hour):
                if (usage.input or 0) > above:
                    return rates.cost(usage)
        return None


@lru_cache(maxsize=512)
def _list_prices(provider: str, url: str, model: str, tier: str, _hour: int) -> list[tuple[int, Rates]]:
    """Rates with the input size above which they apply, dearest tier first. Empty for an unknown model."""
    listed = _find_model(provider, url, model)
    if listed is None:
        return []
    price = listed.get_prices(datetime.now(UTC), {"service_tier": tier} if tier else None)
    listed_as = {key: f"{key}_{_CATALOGUE_UNITS.get(key, 'mtok')}" for key in Rates.__struct_fields__}
    given = {
        key: value for key, name in listed_as.items() if (value := getattr(price, name, None)) is not None
    }
    if "input" not in given:
        return []
    starts = {-1} | {step.start for value in given.values() for step in getattr(value, "tiers", ())}
    return [
        (start, Rates(**{key: _at(value, start) for key, value in given.items()}))
        for start in sorted(starts, reverse=True)
    ]


def _at(price: Any, start: int) -> float:
    if not hasattr(price, "tiers"):
        return float(price)
    return float([price.base, *(step.price for step in price.tiers if step.start <= start)][-1])


def sellers() -> Any:
    load("genai_prices.data")
    return load("genai_prices.data_snapshot").get_snapshot().providers


def _find_model(provider: str, url: str, model: str) -> Any:
    listed = sellers()
    model = model.rpartition("/")[2] if model.startswith(("arn:", "models/")) else model
    # The host says who sends the bill. Many servers speak OpenAI's API, so that alone says nothing.
    ids = [seller.id for seller in listed if re.match(seller.api_pattern, url)][:1] or [
        *([] if provider == "openai" else [_CATALOGUE_IDS.get(provider, provider)]),
        *(maker for maker, name in _MAKERS.items() if re.match(name, model)),
    ]
    candidates = [seller for wanted in ids for seller in listed if seller.id == wanted]
    return next(filter(None, (seller.find_model(model, all_providers=listed) for seller in candidates)), None)
