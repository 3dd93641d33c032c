"""A request as it is about to leave, and the parts of it that the app has written."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qs, urlencode

from msgspec import Struct

from argus_otel.wire import codec
from argus_otel.wire.fields import Unreadable
from argus_otel.wire.format import JSON, MALFORMED

MAX_BODY_BYTES = 32 * 2**20
FILE = Unreadable("file", "body")
_MALFORMED = Unreadable("malformed", "body")

Body = bytes | Unreadable

# Credentials, and what HTTP, an SDK or a tracer writes. A token in their place would break the request.
_NOT_THE_APPS = re.compile(
    r"""host | connection | user-agent | cookie | accept.* | content-.* | transfer-encoding
      | (x-)?(stainless|openai|anthropic|goog|amzn?|ms|b3|datadog)-(?!.*(metadata|user-id)).*
      | trace(parent|state) | sentry-trace
      | alt | beta | sig | .*version
      | (.*[-_])?(auth|authorization|(api)?key|token|secret|signature|credentials?)([-_].*)?""",
    re.VERBOSE | re.IGNORECASE,
)


class Rewritten(Struct, frozen=True, gc=False):
    url: str
    body: bytes
    headers: Mapping[str, str]
    """Only those that have changed."""


class Outgoing(Struct, frozen=True, gc=False):
    url: str
    body: Body
    headers: Mapping[str, str] = {}

    def decoded(self) -> JSON | Unreadable:
        body = self.body
        if isinstance(body, Unreadable):
            return body
        if len(body) > MAX_BODY_BYTES:
            return Unreadable("oversize", "body")
        try:
            decoded = codec.decode(body or b"{}")
        except MALFORMED:
            return _MALFORMED
        return decoded if isinstance(decoded, dict) else _MALFORMED

    def envelope(self) -> dict[str, JSON]:
        """The headers and query parameters that the app has added, as for a gateway. Mostly there are none."""
        found: dict[str, JSON] = {}
        if self.headers and (names := list(filter(is_the_apps, self.headers))):
            found["headers"] = {name: self.headers[name] for name in names}
        if "?" in self.url and (query := dict(filter(lambda pair: is_the_apps(pair[0]), self._query()))):
            found["query"] = query
        return found

    def rewritten(self, body: JSON, envelope: dict[str, JSON]) -> Rewritten:
        url, before = self.url, self.envelope()
        if envelope.get("query") != before.get("query"):
            kept = [pair for pair in self._query() if not is_the_apps(pair[0])]
            url = f"{url.partition('?')[0]}?{urlencode([*kept, *envelope['query'].items()], doseq=True)}"
        headers = envelope.get("headers", {}).items()
        changed = {name: value for name, value in headers if value != before["headers"].get(name)}
        return Rewritten(url, codec.encode(body), changed)

    def _query(self) -> list[tuple[str, list[str]]]:
        return list(parse_qs(self.url.partition("?")[2], keep_blank_values=True).items())


@lru_cache(maxsize=256)
def is_the_apps(name: str | bytes) -> bool:
    """Of a header or a query parameter."""
    return not _NOT_THE_APPS.fullmatch(name if isinstance(name, str) else name.decode("latin-1"))


def as_body(value: Any) -> Body:
    """The bytes of a body that the SDK has not serialized yet."""
    if isinstance(value, bytes):
        return value
    try:
        return value.encode() if isinstance(value, str) else codec.encode(value)
    except MALFORMED:
        return _MALFORMED
