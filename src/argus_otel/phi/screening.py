"""Finds the identifiers in a whole request or answer, and tokenizes a request."""

import secrets
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from xxhash import xxh3_128_intdigest

from argus_otel.phi.detector import MAX_CHARS, Detector
from argus_otel.phi.finding import Finding, merge
from argus_otel.phi.known import KnownValues
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.wire.exchange import Answer
from argus_otel.wire.fields import Field, Holder, Key, Unreadable, fields, items, step
from argus_otel.wire.format import JSON

_CACHE_WEIGHT = 30_000  # items plus findings, at about 130 bytes each: 4 MB
_ITEM_SEED, _TEXT_SEED = secrets.randbits(64), secrets.randbits(64)


@dataclass
class Findings:
    """What was found and where. Never a value."""

    kinds: Counter[str] = field(default_factory=Counter)
    locations: list[str] = field(default_factory=list)
    high: bool = False
    unreadable: list[Unreadable] = field(default_factory=list)

    def add(self, location: str, findings: list[Finding]) -> None:
        self.locations.append(location)
        for finding in findings:
            self.kinds[finding.kind] += 1
            self.high = self.high or finding.confidence == "high"


class _Scan(NamedTuple):
    """One item's result, which holds none of its text."""

    found: dict[int, list[Finding]]
    """By the field's position in the item."""
    unreadable: tuple[Unreadable, ...] = ()


_CLEAN = _Scan({})


class _Item:
    __slots__ = ("_fields", "digest", "holder", "key", "name")

    def __init__(self, holder: Holder, key: Key, name: str) -> None:
        self.holder, self.key, self.name = holder, key, name
        self.digest = xxh3_128_intdigest(msgspec.json.encode((name, holder[key])), _ITEM_SEED)
        self._fields: list[Field | Unreadable] | None = None

    @property
    def fields(self) -> list[Field | Unreadable]:
        if self._fields is None:
            self._fields = fields(self.holder, self.key, self.name)
        return self._fields

    def field(self, position: int) -> Field:
        found = self.fields[position]
        assert isinstance(found, Field)
        return found

    def locate(self, rest: str) -> str:
        return f"{step(self.name)}[{self.key}]{rest}" if isinstance(self.key, int) else step(self.name) + rest


class Screened:
    """A scanned request."""

    def __init__(self) -> None:
        self.findings = Findings()
        self._edits: list[tuple[Field, str, list[Finding]]] = []

    def add(self, where: Field, location: str, findings: list[Finding]) -> None:
        self.findings.add(location, findings)
        self._edits.append((where, location, findings))

    def tokenize(self, pseudonyms: Pseudonyms) -> Findings:
        """Rewrite the decoded body in place. Returns what had to stay, in blocks that the provider signed."""
        left = Findings()
        for where, location, findings in self._edits:
            if where.sealed:
                left.add(location, findings)
            else:
                where.write(pseudonyms.tokenize(where.text, findings))
        return left


class Screen:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._cache: dict[Hashable, _Scan] = {}
        self._weight = 0

    def request(self, body: JSON, known: KnownValues) -> Screened:
        """Adds each value that it finds to `known`, and finds all known values wherever they stand."""
        screened = Screened()
        scans = []
        for holder, key, name in items(body):
            item = _Item(holder, key, name)
            scan = self._cache.get(item.digest) or self._keep(item.digest, self._scan(item))
            scans.append((item, scan))
            if scan is not _CLEAN:
                screened.findings.unreadable += [
                    Unreadable(kind, item.locate(at)) for kind, at in scan.unreadable
                ]
                for position, findings in scan.found.items():
                    known.learn(item.field(position).text, findings)
        if known or any(scan.found for _, scan in scans):
            values = hash(known.fingerprint)
            for item, scan in scans:
                cached = (item.digest, values)
                rescan = self._cache.get(cached) or self._keep(cached, self._rescan(item, scan, known))
                for position, findings in rescan.found.items():
                    where = item.field(position)
                    screened.add(where, item.locate(where.location), findings)
        return screened

    def answer(self, answer: Answer, known: KnownValues) -> Findings:
        result = Findings()
        texts = {"text": answer.text, "other": answer.other_text}
        texts |= {f"tool_calls[{n}].arguments": call.arguments for n, call in enumerate(answer.tool_calls)}
        for location, text in texts.items():
            if len(text) > MAX_CHARS:
                result.unreadable.append(Unreadable("oversize", location))
            elif text and (findings := self.find(text, known)):
                result.add(location, findings)
        if not answer.readable:
            result.unreadable.append(Unreadable("malformed", "reply"))
        return result

    def find(self, text: str, known: KnownValues) -> list[Finding]:
        findings = self._find(text)
        return merge(findings, self._find_known(text, known)) if known else findings

    def _find_known(self, text: str, known: KnownValues) -> list[Finding]:
        return self._detector.without_allowed(text, known.find(text))

    def _find(self, text: str) -> list[Finding]:
        """An answer comes back in the next request, and a system prompt beside other settings: scan each once."""
        digest = xxh3_128_intdigest(text.encode(), _TEXT_SEED)
        if (scan := self._cache.get(digest)) is None:
            findings = self._detector.find(text)
            scan = self._keep(digest, _Scan({0: findings}) if findings else _CLEAN)
        return scan.found.get(0, [])

    def _scan(self, item: _Item) -> _Scan:
        found, unreadable = {}, []
        for position, part in enumerate(item.fields):
            if isinstance(part, Unreadable):
                unreadable.append(part)
            elif len(part.text) > MAX_CHARS:
                unreadable.append(Unreadable("oversize", part.location))
            elif findings := self._find(part.text):
                found[position] = findings
        return _Scan(found, tuple(unreadable)) if found or unreadable else _CLEAN

    def _rescan(self, item: _Item, scan: _Scan, known: KnownValues) -> _Scan:
        found = dict(scan.found)
        for position, part in enumerate(item.fields):
            if isinstance(part, Field) and len(part.text) <= MAX_CHARS and (more := self._find_known(part.text, known)):
                found[position] = merge(found.get(position, ()), more)
        return _Scan(found) if found else _CLEAN

    def _keep(self, key: Hashable, scan: _Scan) -> _Scan:
        weight = 1 + sum(map(len, scan.found.values()))
        if self._weight + weight > _CACHE_WEIGHT:
            self._cache, self._weight = {}, 0
        if weight <= _CACHE_WEIGHT:
            self._cache[key] = scan
            self._weight += weight
        return scan
