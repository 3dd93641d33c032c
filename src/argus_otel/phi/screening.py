"""Finds the identifiers in a whole request or answer.

An agent resends its history on each turn. What was found in it is remembered, so that each message is read once.
"""

import secrets
from collections.abc import Callable, Container

from msgspec import Struct, field
from msgspec.structs import replace
from xxhash import xxh3_128, xxh3_128_intdigest

from argus_otel.cache import Cache
from argus_otel.phi.declared import Declared, outside_names
from argus_otel.phi.detector import MAX_CHARS, Detector, asked_for, check_size
from argus_otel.phi.finding import Finding
from argus_otel.phi.known import KnownValues, word_index
from argus_otel.phi.labels import Label
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.phi.vault import Memory
from argus_otel.phi.view import View
from argus_otel.wire.codec import encode
from argus_otel.wire.exchange import Answer
from argus_otel.wire.fields import SCHEMAS, Field, Item, Unreadable, fields, items, speaker_of, step
from argus_otel.wire.format import JSON

TEXT_CACHE_BYTES = 2_000_000
HISTORY_CACHE_BYTES = 8_000_000
_ENTRY_BYTES = 150  # a finding, a known value, or a slot of a cache
_ONE_QUESTION = 2  # items: a system prompt and a question are quick to read again, and seldom continued
_MAX_ANSWERS = 32  # items that may follow a question and still answer it
_SEED = secrets.randbits(64)


class Findings(Struct):
    """What was found and where. Never a value."""

    kinds: dict[str, int] = {}
    locations: list[str] = []
    high: bool = False
    unreadable: list[Unreadable] = []

    def add(self, location: str, findings: list[Finding]) -> None:
        self.locations.append(location)
        kinds = self.kinds
        for finding in findings:
            kinds[finding.kind] = kinds.get(finding.kind, 0) + 1
            self.high = self.high or finding.confidence == "high"


class _Text(Struct, gc=False):
    """What is known of one field, without its text."""

    item: int
    position: int
    location: str
    findings: list[Finding]
    index: str | None = None


class _Progress(Struct, frozen=True):
    """The result for a request's first `count` items. Requests share it, so its parts are never changed."""

    count: int = 0
    known: KnownValues = field(default_factory=KnownValues)
    texts: list[_Text] = []
    unreadable: list[Unreadable] = []
    nbytes: int = 0


_START = _Progress()


def _summary(texts: list[_Text], unreadable: list[Unreadable]) -> Findings:
    summary = Findings(unreadable=unreadable)
    for text in texts:
        if text.findings:
            summary.add(text.location, text.findings)
    return summary


class Screened:
    """A request that is being, or has been, scanned."""

    def __init__(self, parts: list[Item], asked: tuple[Label, ...], declared: Declared) -> None:
        self.parts = parts
        self.declared = declared
        self.progress = _START
        self._asked_before = asked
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

    def asked(self, item: int) -> tuple[Label, ...]:
        """If it is the user's, what the model's last turn asked for. That is the label of a bare answer."""
        if speaker_of(*self.parts[item]) != "user":
            return ()
        for earlier in range(item - 1, max(-1, item - _MAX_ANSWERS), -1):
            if speaker_of(*self.parts[earlier]) == "model":
                said = [
                    part.text for part in self.fields(earlier) if type(part) is Field and not part.is_json
                ]
                return asked_for(said[-1]) if said else ()
        return self._asked_before

    def tokenize(self, pseudonyms: Pseudonyms, find: Callable[[str], list[Finding]]) -> Findings:
        """Rewrite the decoded body in place. Returns what had to stay, in blocks that the provider signed."""
        edits = [(text, self.field(text)) for text in self.progress.texts if text.findings]
        for text, where in edits:
            if not where.sealed:
                where.write(pseudonyms.tokenize_all(where.text, text.findings, find))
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
        screened = Screened(
            history + rest, asked, Declared([body[name] for name in SCHEMAS.intersection(body)])
        )
        if len(history) > _ONE_QUESTION:
            self._resume(screened, history, asked)
        if earlier or screened.progress.count < len(screened.parts):
            self._advance(screened, len(screened.parts), earlier.known.copy() if earlier else KnownValues())
        return screened

    def _resume(self, screened: Screened, history: list[Item], asked: tuple[Label, ...]) -> None:
        """Go on from the longest start of this history that an earlier request had."""
        hasher, digests = xxh3_128(repr(asked).encode(), _SEED), []
        for holder, key, name in history:
            hasher.update(encode((name, holder[key])))
            digests.append(hasher.digest())
        seen = screened.progress = next(filter(None, map(self._histories.get, reversed(digests))), _START)
        if seen.count < len(history):
            self._advance(screened, len(history), KnownValues())
            if seen.count:
                self._histories.forget(digests[seen.count - 1])
            self._histories.keep(digests[-1], screened.progress, screened.progress.nbytes)

    def _advance(self, screened: Screened, count: int, learnt: KnownValues) -> None:
        """Scan the items up to `count`, and look for their new values in those before."""
        before = screened.progress
        unreadable, scanned, size = before.unreadable.copy(), [], before.nbytes
        for item in range(before.count, count):
            _, key, name = screened.parts[item]
            top = f"{name}[{key}]" if type(key) is int else step(name)
            asked = screened.asked(item)
            for position, part in enumerate(screened.fields(item)):
                if isinstance(part, Unreadable):
                    unreadable.append(Unreadable(part.kind, top + part.location))
                elif len(part.text) > MAX_CHARS:
                    unreadable.append(Unreadable("oversize", top + part.location))
                else:
                    findings, view = self._by_rules(part.text, asked)
                    if findings:
                        learnt.learn(part.text, findings)
                    scanned.append((_Text(item, position, top + part.location, findings), part.text, view))
                    # With its index and values.
                    size += len(part.text) + _ENTRY_BYTES * (2 + 3 * len(findings))
        known, texts = before.known, before.texts.copy()
        if not known:
            known, news = learnt, learnt
        elif news := learnt and learnt.beyond(known):
            known = known.copy()
            known.update(news)
        if texts and news:
            texts = [self._revisit(screened, text, news) for text in texts]
        for text, words, view in scanned:
            if known:  # with the text's own values, so this also finds their repeats
                text.findings = self._with_known(screened, text, view or View(words), known)
            texts.append(text)
        screened.progress = _Progress(count, known, texts, unreadable, size)

    def _revisit(self, screened: Screened, text: _Text, news: KnownValues) -> _Text:
        if text.index is None:
            text.index = word_index(screened.field(text).text)
        if not news.may_be_in(text.index):
            return text
        return replace(text, findings=self._with_known(screened, text, View(screened.field(text).text), news))

    def _with_known(self, screened: Screened, text: _Text, view: View, known: KnownValues) -> list[Finding]:
        more = self._detector.with_known(view, text.findings, known)
        if more is text.findings:
            return more
        return outside_names(view.source, more, screened.declared, screened.parts[text.item][2] in SCHEMAS)

    def look_for(self, screened: Screened, values: KnownValues) -> None:
        """Other requests' values. Only those that turn up become this one's."""
        progress = screened.progress
        if not (news := values.beyond(progress.known) if progress.known else values):
            return
        texts, known = [self._revisit(screened, text, news) for text in progress.texts], progress.known.copy()
        for before, text in zip(progress.texts, texts, strict=True):
            if text.findings != before.findings:
                known.learn(screened.field(text).text, text.findings)
        screened.progress = replace(progress, known=known, texts=texts)

    def answer(self, answer: Answer, known: KnownValues, declared: Container[str]) -> Findings:
        parts = {"text": answer.text, "other": answer.other_text}
        for number, call in enumerate(answer.tool_calls):
            parts[f"tool_calls[{number}].arguments"] = call.arguments
        summary = Findings(unreadable=[] if answer.readable else [Unreadable("malformed", "reply")])
        for location, text in parts.items():
            if len(text) > MAX_CHARS:
                summary.unreadable.append(Unreadable("oversize", location))
            elif text and (findings := outside_names(text, self.find(text, known), declared)):
                summary.add(location, findings)
        return summary

    def find(self, text: str, known: KnownValues | None = None) -> list[Finding]:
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
