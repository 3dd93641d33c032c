"""What the user adds to the built-in rules: known values, patterns, recognizers and an allow-list."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pkgutil import resolve_name
from typing import Any

from argus_otel.errors import SettingsError
from argus_otel.phi.config import PHIConfig, check_kind, compile_pattern
from argus_otel.phi.decoding import BLANK
from argus_otel.phi.finding import Finding, merge
from argus_otel.phi.known import KnownValues
from argus_otel.phi.view import View, offsets

Recognizer = Callable[[str], Iterable[tuple[Any, ...]]]
"""Takes a text and yields (start, end, kind), or (start, end, kind, confidence)."""


class Extensions:
    def __init__(self, config: PHIConfig) -> None:
        self._config = config
        self._allowed = [phrase for value in config.allow if (phrase := View(value).lower.strip())]
        self._patterns: list[tuple[str, Any]] = []
        self._compiled_in = 0
        self._recognizers: list[tuple[str, Recognizer]] = []
        self._known = KnownValues()
        for kind, values in config.known.items():
            for value in values:
                self._known.add(value, kind)

    def find(self, view: View) -> Iterator[Finding]:
        """A recognizer's error is not contained here: enforcement must see it and fail closed."""
        yield from self._known.find_in(view)
        if not (self._config.patterns or self._config.recognizers):
            return
        unfolded = view.unfolded()
        for kind, pattern in self._compiled():
            for text in {view.text, unfolded}:
                for match in pattern.finditer(text):
                    start, end = match.span(1 if pattern.groups else 0)
                    if end > start:
                        yield Finding(start, end, kind, "high", "user_pattern")
        for name, recognizer in self._loaded():
            for start, end, kind, *rest in recognizer(unfolded.replace(BLANK, " ")):
                check_kind(kind)
                if not 0 <= start < end <= len(unfolded):
                    raise ValueError(f"recognizer {name} gave offsets outside the text: {start} to {end}")
                yield Finding(start, end, kind, "high" if rest[:1] == ["high"] else "low", name)

    def allowed_in(self, view: View) -> list[Finding]:
        """Where the phrases of the allow-list stand."""
        return merge(
            Finding(start, start + len(phrase), "", "low")
            for phrase in self._allowed
            for start in offsets(phrase, view.lower)
        )

    def _compiled(self) -> list[tuple[str, Any]]:
        # RE2 matches under a lock of its own, which a fork can leave held, so a child compiles afresh.
        if self._config.patterns and self._compiled_in != os.getpid():
            if re2 := sys.modules.get("re2"):
                re2.purge()
            tables = self._config.patterns.items()
            self._patterns = [(kind, compile_pattern(one)) for kind, patterns in tables for one in patterns]
            self._compiled_in = os.getpid()
        return self._patterns

    def _loaded(self) -> list[tuple[str, Recognizer]]:
        if len(self._recognizers) < len(self._config.recognizers):
            try:
                self._recognizers = [(name, resolve_name(name)) for name in self._config.recognizers]
            except (ImportError, AttributeError) as error:
                raise SettingsError(f"a recognizer in [phi] cannot be loaded: {error}") from error
        return self._recognizers
