"""What a URL says about a request: its format, provider, host and sometimes its model."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from argus_otel.wire.anthropic import MESSAGES
from argus_otel.wire.bedrock_converse import CONVERSE
from argus_otel.wire.bedrock_invoke import INVOKE
from argus_otel.wire.embeddings import EMBEDDINGS
from argus_otel.wire.format import Format
from argus_otel.wire.gemini import GENERATE
from argus_otel.wire.gemini_interactions import INTERACTIONS
from argus_otel.wire.openai_chat import CHAT, TEXT
from argus_otel.wire.openai_responses import RESPONSES

_FORMATS = {  # by the end of the path; the first match wins
    r"/chat/completions": CHAT,
    r"/completions": TEXT,
    r"/responses(/compact)?": RESPONSES,
    r"/embeddings|:(embedContent|batchEmbedContents)|embed[^/]*(:predict|/invoke)": EMBEDDINGS,
    r"/v1/messages|/anthropic/models/(?!count-tokens)[^/]+:(rawPredict|streamRawPredict)": MESSAGES,
    r":(generateContent|streamGenerateContent)": GENERATE,
    r"/interactions": INTERACTIONS,
    r"/model/.+/converse(-stream)?": CONVERSE,
    r"/model/.+/invoke(-with-response-stream)?": INVOKE,
}
_PROVIDERS = {  # by the host and path
    r"\.azure\.com/|/openai/deployments/": "azure.ai.openai",
    r"^bedrock|/model/.+/(invoke|converse)": "aws.bedrock",
    r"aiplatform\.|/publishers/|/projects/.+/locations/": "gcp.vertex_ai",
    r"^generativelanguage\.|:(embedContent|batchEmbedContents)": "gcp.gemini",
    r"^api\.anthropic\.com/": "anthropic",
    r"^api\.deepseek\.com/": "deepseek",
    r"^api\.groq\.com/": "groq",
    r"^api\.mistral\.ai/": "mistral_ai",
    r"^api\.perplexity\.ai/": "perplexity",
    r"^api\.x\.ai/": "x_ai",
}
_MODEL = r"/model/(.+)/[^/]+$|/(?:models|endpoints|tunedModels)/([^/]+):\w+$|/deployments/([^/]+)/"


@dataclass(frozen=True)
class Route:
    base_url: str
    """Without credentials or a query."""
    host: str
    port: int
    format: Format | None
    """None for an endpoint that is no model call."""
    provider: str
    model: str
    is_upload: bool
    fetches: str
    """The id of the stored answer that it names."""


@lru_cache(maxsize=256)
def route(url: str) -> Route:
    try:
        parts = urlsplit(url)
        host, port, path = parts.hostname or "", parts.port, parts.path.rstrip("/")
    except ValueError:  # the SDK will say what is wrong with it
        return route("")
    found = next((found for end, found in _FORMATS.items() if re.search(f"(?:{end})$", unquote(path))), None)
    provider = next((name for sign, name in _PROVIDERS.items() if re.search(sign, f"{host}{path}/")), None)
    model = re.search(_MODEL, path)
    return Route(
        base_url=f"{parts.scheme}://{host}{path}",
        host=host,
        port=port or (80 if parts.scheme in ("http", "ws") else 443),
        format=found,
        provider=provider or (found.provider if found else ""),
        model=unquote("".join(model.groups(""))) if model else "",
        is_upload=path.startswith("/upload/") or "/upload/v1" in path,
        fetches="".join(re.findall(r"/(?:responses|interactions)/([^/]+)$", path)),
    )
