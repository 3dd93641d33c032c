"""Finds the identifiers in a whole request or answer.

An agent resends its history on each turn. What was found in it is remembered, so that each message is read once.
"""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from itertools import chain

from xxhash import xxh3_128, xxh3_128_intdigest

from argus_otel.cache import Cache
from argus_otel.phi.detector import MAX_CHARS, Detector, asked_for, check_size
from argus_otel.phi.finding import Finding
from argus_otel.phi.known import KnownValues, word_index
from argus_otel.phi.labels import Label
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.phi.vault import Memory
from argus_otel.phi.view import View
from argus_otel.wire.codec import encode
from argus_otel.wire.exchange import Answer
from argus_otel.wire.fields import Field, Item, Unreadable, fields, items, speaker_of, step
from argus_otel.wire.format import JSON

TEXT_CACHE_BYTES = 2_000_000
HISTORY_CACHE_BYTES = 8_000_000
_ENTRY_BYTES = 150  # a finding, a known value, or a slot of a cache
_ONE_QUESTION = 2  # items: a system prompt and a question are quick to read again, and seldom continued
_SEED = secrets.randbits(64)


@dataclass(slots=True)
class Findings:
    """What was found and where. Never a value."""

    kinds: Counter[str] = field(default_factory=Counter)
    locations: list[str] = field(default_factory=list)
    high: bool = False
    unreadable: list[Unreadable] = field(default_factory=list)


class _Text:
    """What is known of one field, without its text."""

    __slots__ = ("findings", "high", "index", "item", "kinds", "location", "position")

    def __init__(self, item: int, position: int, location: str, findings: list[Finding]) -> None:
        self.item, self.position, self.location, self.findings = item, position, location, findings
        self.kinds = [finding.kind for finding in findings]
        self.high = any([finding.confidence == "high" for finding in findings])
        self.index: str | None = None


def _summary(texts: list[_Text], unreadable: list[Unreadable]) -> Findings:
    found = [text for text in texts if text.findings]
    if not found:
        return Findings(unreadable=unreadable)
    kinds = Counter(chain.from_iterable([text.kinds for text in found]))
    return Findings(kinds, [text.location for text in found], any([text.high for text in found]), unreadable)


@dataclass(slots=True)
class _Progress:
    """The result for a request's first `count` items. It is never changed, so requests can share it."""

    count: int = 0
    known: KnownValues = field(default_factory=KnownValues)
    texts: list[_Text] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    nbytes: int = 0
    asked: tuple[Label, ...] = ()
    """What the model's last turn asked for, which is the label of the user's answer."""


class Screened:
    """A request that is being, or has been, scanned."""

    def __init__(self, parts: list[Item], progress: _Progress) -> None:
        self.parts = parts
        self.progress = progress
        self._fields: dict[int, list[Field | Unreadable]] = {}

    @property
    def known(self) -> KnownValues:
        return self.progress.known

    def findings(self) -> Findings:
        return _summary(self.progress.texts, self.progress.unreadable)

    def fields(self, item: int) -> list[Field | Unreadable]:
        if item not in self._fields:
            self._fields[item] = fields(*self.parts[item])
        return self._fields[item]

    def field(self, text: _Text) -> Field:
        found = self.fields(text.item)[text.position]
        assert isinstance(found, Field)
        return found

    def tokenize(self, pseudonyms: Pseudonyms) -> Findings:
        """Rewrite the decoded body in place. Returns what had to stay, in blocks that the provider signed."""
        edits = [(text, self.field(text)) for text in self.progress.texts if text.findings]
        for text, where in edits:
            if not where.sealed:
                where.write(pseudonyms.tokenize(where.text, text.findings))
        return _summary([text for text, where in edits if where.sealed], [])


class Screen:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._texts: Cache[list[Finding]] = Cache(TEXT_CACHE_BYTES)
        self._histories: Cache[_Progress] = Cache(HISTORY_CACHE_BYTES)

    def request(self, body: JSON, earlier: Memory | None, envelope: JSON = ()) -> Screened:
        """`earlier` stands for history that is not in the request."""
        history, rest = items(body)
        rest += [(envelope, name, name) for name in envelope]
        asked = earlier.asked if earlier else ()
        hasher, digests = xxh3_128(repr(asked).encode(), _SEED), []
        for holder, key, name in history:
            hasher.update(encode((name, holder[key])))
            digests.append(hasher.intdigest())
        seen = next(filter(None, map(self._histories.get, reversed(digests))), None)
        screened = Screened(history + rest, seen or _Progress(asked=asked))
        if screened.progress.count < len(history):
            self._advance(screened, len(history), KnownValues())
            if seen:
                self._histories.forget(digests[seen.count - 1])
            if len(history) > _ONE_QUESTION:
                self._histories.keep(digests[-1], screened.progress, screened.progress.nbytes)
        if rest or earlier:
            self._advance(screened, len(screened.parts), earlier.known.copy() if earlier else KnownValues())
        return screened

    def _advance(self, screened: Screened, count: int, learnt: KnownValues) -> None:
        """Scan the items up to `count`, and look for their new values in those before."""
        before = screened.progress
        unreadable, scanned, size = list(before.unreadable), [], before.nbytes
        asked = before.asked
        for item in range(before.count, count):
            holder, key, name = screened.parts[item]
            speaker = speaker_of(holder[key], name)
            if speaker == "model":
                said = [
                    part.text for part in screened.fields(item) if type(part) is Field and not part.is_json
                ]
                asked = asked_for(said[-1]) if said else ()
            top = f"{step(name)}[{key}]" if type(key) is int else step(name)
            for position, part in enumerate(screened.fields(item)):
                if isinstance(part, Unreadable):
                    unreadable.append(Unreadable(part.kind, top + part.location))
                elif len(part.text) > MAX_CHARS:
                    unreadable.append(Unreadable("oversize", top + part.location))
                else:
                    findings, view = self._by_rules(part.text, asked if speaker == "user" else ())
                    if findings:
                        learnt.learn(part.text, findings)
                    scanned.append((item, position, top + part.location, part.text, view, findings))
                    size += len(part.text) + _ENTRY_BYTES * (
                        2 + 3 * len(findings)
                    )  # with its word index and values
        known, texts = before.known, list(before.texts)
        if learnt and (news := learnt.beyond(known) if known else learnt):
            known = known.copy()
            known.update(news)
            texts = [self._revisit(screened, text, news) for text in texts]
        for item, position, location, text, view, findings in scanned:
            if known:  # with the text's own values, so this also finds their repeats
                findings = self._detector.with_known(view or View(text), findings, known)
            texts.append(_Text(item, position, location, findings))
        screened.progress = _Progress(count, known, texts, unreadable, size, asked)

    def _revisit(self, screened: Screened, text: _Text, news: KnownValues) -> _Text:
        if text.index is None:
            text.index = word_index(screened.field(text).text)
        if not news.may_be_in(text.index):
            return text
        findings = self._detector.with_known(View(screened.field(text).text), text.findings, news)
        revisited = _Text(text.item, text.position, text.location, findings)
        revisited.index = text.index
        return revisited

    def answer(self, answer: Answer, known: KnownValues) -> Findings:
        parts = {"text": answer.text, "other": answer.other_text}
        for number, call in enumerate(answer.tool_calls):
            parts[f"tool_calls[{number}].arguments"] = call.arguments
        texts, unreadable = [], [] if answer.readable else [Unreadable("malformed", "reply")]
        for location, text in parts.items():
            if len(text) > MAX_CHARS:
                unreadable.append(Unreadable("oversize", location))
            elif text and (findings := self.find(text, known)):
                texts.append(_Text(0, 0, location, findings))
        return _summary(texts, unreadable)

    def find(self, text: str, known: KnownValues) -> list[Finding]:
        check_size(text)
        findings, view = self._by_rules(text)
        if not (findings or known):
            return findings
        view = view or View(text)
        findings = self._detector.with_repeats(view, findings)
        return self._detector.with_known(view, findings, known) if known else findings

    def _by_rules(self, text: str, asked: tuple[Label, ...] = ()) -> tuple[list[Finding], View | None]:
        """An answer comes back in the next request, and a system prompt in the next conversation.

        The view, where one had to be made, serves the search for known values too.
        """
        if asked:  # the same text means something else after another question, so it is not cached
            return self._detector.by_rules(answer := View(text), asked), answer
        digest, view = xxh3_128_intdigest(text.encode(errors="surrogatepass"), _SEED), None
        if (findings := self._texts.get(digest)) is None:
            findings = self._detector.by_rules(view := View(text))
            self._texts.keep(digest, findings, _ENTRY_BYTES * (1 + len(findings)))
        return findings, view
