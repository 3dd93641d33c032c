"""Masks identifiers in the values that telemetry holds, with the key as context."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import is_
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote_plus

from argus_otel.cache import Cache, lazy
from argus_otel.phi.finding import Finding, mask
from argus_otel.settings import Settings
from argus_otel.telemetry import recent
from argus_otel.telemetry.scrub import provider_errors
from argus_otel.telemetry.scrub.keys import Rule, rule_of

if TYPE_CHECKING:
    from argus_otel.telemetry.scrub.finder import Finder

UNSCANNED = "[UNSCANNED]"
MAX_DEPTH = 32
_FOUND_BYTES = 4 << 20  # of hashes and findings; no text is kept
_FIELDS_BYTES = _PLANS_BYTES = 1 << 20  # of keys that hold no identifier
_ENTRY_BYTES = 170
_MAX_KEY_LENGTH = 200
_SHORTEST_NUMBER = 10_000
_OUR_PREFIXES = ("argus.", "gen_ai.", "server.", "code.")

# Reading an enum's member costs as much as all else that most attributes need.
_STRUCTURAL, _CONTENT, _TRACERS_CONTENT = Rule.STRUCTURAL, Rule.CONTENT, Rule.TRACERS_CONTENT

_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]{0,30}://)(?:[^/#]*@)?([^/#]*)")
_BARE_ID = re.compile(r"/(?:[0-9]{4,12}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?![^/])")
_SUSPICIOUS_ID = "/19800314"  # could be a date, a record's number or a phone's
_PLAIN_KEY = re.compile(r"(?:[a-z_.-]|(?<!\d)\d{1,3}(?!\d))*+")


class Field(NamedTuple):
    """All that follows from one key."""

    key: str
    """The key to export: it may have held an identifier itself."""
    rule: Rule
    kind: str | None
    """The kind of identifier that any value is, as for `patient.name`."""
    mask: Callable[[str], str]
    """Returns the same object when the text holds no identifier."""

    @property
    def is_content(self) -> bool:
        return self.rule in (Rule.CONTENT, Rule.TRACERS_CONTENT)


_Plan = list[tuple[str, Field, Rule]]
"""Of one set of keys, those whose values must be looked at."""


class Masker:
    def __init__(self, settings: Settings) -> None:
        self._config = config = settings.config.phi
        self._built_in_rules_only = not (
            config.known or config.patterns or config.recognizers or config.allow
        )
        self._keeps_content = settings.capture_content
        self._fields: Cache[Field] = Cache(_FIELDS_BYTES)
        self._plans: Cache[_Plan] = Cache(_PLANS_BYTES)
        self._found: Cache[Sequence[Finding]] = Cache(_FOUND_BYTES)
        self._any_text = Field("", Rule.TEXT, None, self.text)

    @lazy
    def _finder(self) -> Finder:
        from argus_otel.telemetry.scrub.finder import Finder

        return Finder(self._config)

    def plant(self, key: str, canary: str) -> None:
        """Have the canary masked without loading the detector, which would slow the app's start."""
        self._fields.keep(key, self._any_text._replace(key=key), 0)
        self._found.keep(hash(canary), [Finding(0, len(canary), "CANARY", "high")], 0)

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
        kind = self._finder.kind_of(key) if rule is Rule.TEXT else None
        by_rule = {
            Rule.MODEL: self.model,
            Rule.PEER: self._peer,
            Rule.URL: self._url,
            Rule.QUERY: self._query,
        }
        masks = partial(self._finder.whole, kind=kind) if kind else by_rule.get(rule, self.text)
        field = Field(key if _PLAIN_KEY.fullmatch(key) else self._key(key), rule, kind, masks)
        if field.key == key and len(key) <= _MAX_KEY_LENGTH:
            self._fields.keep(key, field, 2 * _ENTRY_BYTES + len(key))
        return field

    def changes(self, attributes: Mapping[str, Any], ours: bool = False) -> dict[str, Any]:
        """The masked value of each attribute that cannot stay as it is. Content is listed, but not masked."""
        changes = {}
        for key, field, rule in self._plan(attributes, ours):
            value = attributes[key]
            if rule is _STRUCTURAL and not (type(value) is str and " " in value):
                masked = value
            elif rule is _CONTENT or rule is _TRACERS_CONTENT:
                changes[key] = masked = value
            else:
                masked = field.mask(value) if type(value) is str else self._value(key, field, value, 0)
            if masked is not value or field.key != key:
                changes[key] = masked
        return changes

    def value(self, value: object) -> Any:
        """Mask a log body, or content that is kept."""
        return self._value("", self._any_text, value, 0)

    def _plan(self, attributes: Mapping[str, Any], ours: bool) -> _Plan:
        """An app's spans come in a few shapes. On ours, only we make the values of structural keys."""
        shape = (ours, *attributes)
        plan = self._plans.get(shape)
        if plan is None:
            fields = {key: self.field(key) for key in attributes}
            plan = [
                (key, field, field.rule)
                for key, field in fields.items()
                if field.key != key
                or not (
                    field.rule is Rule.KEEP
                    or (ours and field.rule is _STRUCTURAL and key.startswith(_OUR_PREFIXES))
                )
            ]
            if all(field.key == key for key, field in fields.items()):
                self._plans.keep(shape, plan, _ENTRY_BYTES * len(shape) + sum(map(len, fields)))
        return plan

    def _value(self, path: str, field: Field, value: object, depth: int) -> Any:
        if isinstance(value, str):
            return field.mask(value)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, (int, float)):
            if not field.kind and (isinstance(value, float) or value < _SHORTEST_NUMBER):
                return value
            # A bare number is mostly a count. Only the key or an earlier request makes it an identifier.
            digits = str(value)
            masked = field.mask(digits) if field.kind else mask(digits, recent.values.find(digits))
            return value if masked == digits else masked
        if isinstance(value, (bytes, bytearray)):
            text = value.decode(errors="surrogateescape")
            masked = field.mask(text)
            return value if masked == text else masked.encode(errors="surrogateescape")
        if depth >= MAX_DEPTH:
            return UNSCANNED
        if type(value) is not tuple and isinstance(value, Mapping):
            return self._map(path, field, value, depth + 1)
        if type(value) is tuple or isinstance(value, Sequence):
            items = tuple([self._value(path, field, item, depth + 1) for item in value])
            return value if all(map(is_, items, value)) else items
        return field.mask(str(value))  # as an exporter would write it

    def _map(self, path: str, outer: Field, values: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for name, value in values.items():
            inner = f"{path}.{name}".lstrip(".")[-_MAX_KEY_LENGTH:]
            field = self.field(inner)
            shown = self.text(str(name))
            shown = f"{shown} {len(masked)}" if shown in masked else shown
            masked[shown] = self._value(
                inner, outer if outer.kind and not field.kind else field, value, depth
            )
        return masked

    def _key(self, key: str) -> str:
        return mask(key, [*self._find(key), *self._find(key.replace(".", " ")), *recent.values.find(key)])

    def _peer(self, address: str) -> str:
        return self._finder.peer(address) or self.text(address)

    def _url(self, url: str) -> str:
        """The host stays, and credentials go."""
        path, mark, query = url.partition("?")
        origin = ""
        if not path.startswith("/") and (match := _ORIGIN.match(path)):
            origin, path = match[1] + match[2], path[match.end() :]
        masked = f"{origin}{self._path(path)}{mark}{query and self._query(query)}"
        return url if masked == url else masked

    def _path(self, path: str) -> str:
        """Most paths are new only in their ids, and a bare id is an identifier only by the words around it.

        So when the same words are clean around the most suspicious of numbers, the path needs no scan.
        """
        if self._built_in_rules_only and "%" not in path and "+" not in path:
            route = _BARE_ID.sub(_SUSPICIOUS_ID, path)
            if not self._find(route) and not recent.values.find(path):
                return path
        return self._decoded(path)

    def _query(self, query: str) -> str:
        fenced = f"&{query}&"  # shows where the first and last values end, since decoded they may hold spaces
        masked = self._decoded(fenced)
        return query if masked is fenced else masked.removeprefix("&").removesuffix("&")

    def _decoded(self, part: str) -> str:
        """A part with an identifier is shown decoded."""
        decoded = unquote_plus(part) if "%" in part or "+" in part else part
        masked = self.text(decoded)
        return part if masked is decoded else masked

    def _find(self, text: str) -> Sequence[Finding]:
        found = self._found.get(hash(text))
        if found is None:
            found = self._finder.find(text) or ()
            if not self._keeps_content and (quoted := provider_errors.find(text)):
                found = [*found, *quoted]
            self._found.keep(hash(text), found, _ENTRY_BYTES * (1 + len(found)))
        return found
