"""Masks identifiers in the values that telemetry holds, with the key as context."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote_plus

from argus_otel.phi.finding import Finding, mask
from argus_otel.settings import Settings
from argus_otel.telemetry import recent
from argus_otel.telemetry.scrub_keys import Rule, rule_of

if TYPE_CHECKING:
    from argus_otel.telemetry.scrub_finder import Finder

UNSCANNED = "[UNSCANNED]"
MAX_DEPTH = 32
_MAX_TEXTS = 20_000  # about 2 MB of hashes; no text is kept
_MAX_FIELDS = 2048  # about 1 MB, of keys that hold no identifier
_MAX_KEY_LENGTH = 200
_MAX_CACHED_FINDINGS = 1
_SHORTEST_NUMBER = 10_000

_URL = re.compile(r"(?s)(?:([a-z][a-z0-9+.-]{0,30}://)(?:[^/?#]*@)?([^/?#]*))?([^?]*)(\??)(.*)")


class Field(NamedTuple):
    key: str
    """The key to export: it may have held an identifier itself."""
    rule: Rule
    is_content: bool
    kind: str | None
    """The kind of identifier that any value is, as for `patient.name`."""


class Masker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._fields: dict[str, Field] = {}
        self._found: dict[int, Sequence[Finding]] = {}

    @cached_property
    def _finder(self) -> Finder:
        from argus_otel.telemetry.scrub_finder import Finder

        return Finder(self._settings.config.phi)

    def plant(self, key: str, canary: str) -> None:
        """Have the canary masked without loading the detector, which would slow the app's start."""
        self._fields[key] = Field(key, Rule.TEXT, False, None)
        self._found[hash(canary)] = [Finding(0, len(canary), "CANARY", "high")]

    def text(self, text: str) -> str:
        found, known = self._find(text), recent.values.find(text)
        return mask(text, [*found, *known]) if found or known else text

    def name(self, text: str) -> str:
        """For a label. It must not change because some word in a request looked like a name."""
        known = (finding for finding in recent.values.find(text) if finding.confidence == "high")
        return mask(text, [*self._find(text), *known])

    def model(self, text: str) -> str:
        found = self._find(text)
        return mask(text, [finding for finding in found if finding.confidence == "high"]) if found else text

    def field(self, key: str) -> Field:
        if field := self._fields.get(key):
            return field
        rule = rule_of(key[:_MAX_KEY_LENGTH])
        kind = self._finder.kind_of(key[-_MAX_KEY_LENGTH:]) if rule is Rule.TEXT else None
        shown = key if re.fullmatch(r"(?:[a-z_.-]|(?<!\d)\d{1,3}(?!\d))*+", key) else self.text(key)
        field = Field(shown, rule, rule in (Rule.CONTENT, Rule.TRACERS_CONTENT), kind)
        if shown == key and len(key) <= _MAX_KEY_LENGTH:
            if len(self._fields) >= _MAX_FIELDS:
                self._fields.clear()
            self._fields[key] = field
        return field

    def changes(self, attributes: Mapping[str, Any]) -> dict[str, Any]:
        """The masked value of each attribute that cannot stay as it is. Content is listed, but not masked."""
        changes = {}
        fields, keep, structural = self._fields, Rule.KEEP, Rule.STRUCTURAL
        for key, value in attributes.items():
            shown, rule, is_content, kind = fields.get(key) or self.field(key)
            if rule is keep or (rule is structural and not (type(value) is str and " " in value)):
                masked = value
            elif is_content:
                changes[key] = masked = value
            else:
                masked = self._value(key, rule, kind, value, 0)
            if masked is not value or shown != key:
                changes[key] = masked
        return changes

    def value(self, key: str, value: object) -> Any:
        """Mask a log body, or content that is kept."""
        return self._value(key, Rule.TEXT, None, value, 0)

    def _value(self, key: str, rule: Rule, kind: str | None, value: object, depth: int) -> Any:
        """The same object when it holds no identifier."""
        if isinstance(value, str):
            if kind:
                return self._finder.whole(value, kind)
            if rule is Rule.URL:
                return self._url(value)
            if rule is Rule.PEER:
                return self._finder.peer(value) or self.text(value)
            return self.model(value) if rule is Rule.MODEL else self.text(value)
        if value is None or isinstance(value, bool):
            return value
        if not kind and (isinstance(value, float) or (isinstance(value, int) and value < _SHORTEST_NUMBER)):
            return value
        if isinstance(value, int | float):
            # Bare digits mean nothing to the detector. Only the key or an earlier request gives them away.
            digits = str(value)
            masked = self._finder.whole(digits, kind) if kind else mask(digits, recent.values.find(digits))
            return value if masked == digits else masked
        if isinstance(value, bytes | bytearray):
            text = value.decode(errors="surrogateescape")
            masked = self._value(key, rule, kind, text, depth)
            return value if masked == text else masked.encode(errors="surrogateescape")
        if depth >= MAX_DEPTH:
            return UNSCANNED
        if isinstance(value, Mapping):
            return self._map(key, kind, value, depth + 1)
        if isinstance(value, Sequence):
            items = tuple(self._value(key, rule, kind, item, depth + 1) for item in value)
            return value if all(new is old for new, old in zip(items, value, strict=True)) else items
        return self._value(key, rule, kind, str(value), depth)  # as an exporter would write it

    def _map(self, key: str, kind: str | None, values: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for name, value in values.items():
            path = f"{key}.{name}".lstrip(".")
            shown = self.text(str(name))
            shown = f"{shown} {len(masked)}" if shown in masked else shown
            masked[shown] = self._value(path, Rule.TEXT, self.field(path).kind or kind, value, depth)
        return masked

    def _url(self, url: str) -> str:
        """The host stays, and credentials go. A part with an identifier is shown decoded."""
        match = _URL.match(url)
        assert match
        scheme, host, path, mark, query = match.groups("")
        masked = f"{scheme}{host}{self._url_part(path, '')}{mark}{self._url_part(query, '&')}"
        return url if masked == url else masked

    def _url_part(self, part: str, fence: str) -> str:
        """The fence shows where a query's first and last values end, since decoded they may hold spaces."""
        if not part:
            return part
        decoded = f"{fence}{unquote_plus(part)}{fence}"
        masked = self.text(decoded)
        return part if masked == decoded else masked.removeprefix(fence).removesuffix(fence)

    def _find(self, text: str) -> Sequence[Finding]:
        found = self._found.get(hash(text))
        if found is None:
            found = self._finder.find(text) or ()
            if len(self._found) >= _MAX_TEXTS:
                self._found.clear()
            if len(found) <= _MAX_CACHED_FINDINGS:
                self._found[hash(text)] = found
        return found
