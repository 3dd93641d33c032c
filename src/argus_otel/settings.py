"""Settings from the environment or from `instrument(...)`, checked once."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import Any

from argus_otel.cache import lazy
from argus_otel.config import Config, check_choice, read_config
from argus_otel.errors import SettingsError

_PREFIX = "OTEL_ARGUS_"
_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_SWITCH = ["on", "off"]
_CHOICES = {  # the default comes first
    "phi_mode": ["detect", "tokenize", "block", "off"],
    "scrub": _SWITCH,
    "scoring": _SWITCH,
    "runs": ["process", "collector"],
    "record_unsampled": _SWITCH,
}
_VARIABLES = [_PREFIX + name.upper() for name in (*_CHOICES, "phi_key", "phi_key_file", "config")]
_PROCESS_KEY = secrets.token_bytes(32)
_MIN_KEY_BYTES = 16

NO_KEY = (
    "tokenize has no key, so tokens differ between processes and restarts; "
    "set OTEL_ARGUS_PHI_KEY or OTEL_ARGUS_PHI_KEY_FILE"
)
SHORT_KEY = (
    f"the key is shorter than {_MIN_KEY_BYTES} bytes, so whoever sees a token or a case hash may guess the key and "
    "then the value; make one with `openssl rand -hex 32`, and keep the old one for outcomes of earlier runs"
)


@dataclass(frozen=True)
class Settings:
    phi_mode: str = "detect"
    key: bytes = field(default=_PROCESS_KEY, repr=False)
    scrub: bool = True
    scoring: bool = True
    runs: str = "process"
    record_unsampled: bool = True
    capture_content: bool = False
    config: Config = field(default_factory=Config)
    problems: tuple[str, ...] = ()
    """What was wrong. The defaults stand in, and an enforcing mode refuses every call."""

    @property
    def enforcing(self) -> bool:
        return self.phi_mode in ("tokenize", "block")

    @property
    def has_own_key(self) -> bool:
        return self.key is not _PROCESS_KEY

    @property
    def key_warning(self) -> str | None:
        """A short key is still used: refusing it would stop the app, and another would change every token."""
        if len(self.key) < _MIN_KEY_BYTES:
            return SHORT_KEY
        return NO_KEY if self.phi_mode == "tokenize" and not self.has_own_key else None

    def keyed_hash(self, purpose: str, value: str) -> str:
        message = f"{purpose}:{value}".encode(errors="surrogatepass")
        return blake2b(message, digest_size=12, key=self._hash_key).hexdigest()

    @lazy
    def _hash_key(self) -> bytes:
        return blake2b(self.key).digest()  # BLAKE2 takes no key over 64 bytes


def load_settings(**arguments: Any) -> Settings:
    """Never raises: see `Settings.problems`. Arguments are the variables' names, as in `phi_mode="block"`."""
    given: dict[str, Any] = {name: value for name, value in os.environ.items() if name.startswith(_PREFIX)}
    capture = arguments.pop("capture_message_content", None)
    given |= {_PREFIX + name.upper(): value for name, value in arguments.items() if value is not None}
    if arguments.get("phi_key_file") and not arguments.get("phi_key"):
        given.pop(_PREFIX + "PHI_KEY", None)
    problems: list[str] = []

    @contextmanager
    def checked() -> Iterator[None]:
        try:
            yield
        except SettingsError as error:
            problems.append(str(error))

    for variable in given:
        with checked():
            check_choice("setting", variable, _VARIABLES)

    chosen = {name: allowed[0] for name, allowed in _CHOICES.items()}
    chosen["phi_mode"] = "block"  # stays only if the mode is mistyped, which must fail closed
    for name, allowed in _CHOICES.items():
        with checked():
            variable = _PREFIX + name.upper()
            choice = _spelling(given.get(variable, "")) or allowed[0]
            check_choice(f"value of {variable}", choice, allowed)
            chosen[name] = choice

    if any(
        name not in _VARIABLES and _spelling(value) in ("tokenize", "block") for name, value in given.items()
    ):
        chosen["phi_mode"] = "block"  # so must a mistyped name of the variable

    key, config = _PROCESS_KEY, Config()
    with checked():
        key = _read_key(given.get(_PREFIX + "PHI_KEY"), given.get(_PREFIX + "PHI_KEY_FILE"))
    with checked():
        if path := given.get(_PREFIX + "CONFIG"):
            config = read_config(path)

    capture = _spelling(os.environ.get(_CAPTURE, "") if capture is None else capture)
    return Settings(
        phi_mode=chosen["phi_mode"],
        key=key,
        scrub=chosen["scrub"] == "on",
        scoring=chosen["scoring"] == "on",
        runs=chosen["runs"],
        record_unsampled=chosen["record_unsampled"] == "on",
        capture_content=capture in ("on", "span_only", "event_only", "span_and_event"),
        config=config,
        problems=tuple(problems),
    )


def _spelling(value: object) -> str:
    text = str(value).strip().lower()
    return {"true": "on", "false": "off"}.get(text, text)


def _read_key(key: str | bytes | None, path: str | None) -> bytes:
    if key:
        return key if isinstance(key, bytes) else os.fsencode(key)
    if not path:
        return _PROCESS_KEY
    try:
        content = Path(path).read_bytes().strip()
    except OSError as error:
        raise SettingsError(f"{_PREFIX}PHI_KEY_FILE: {error}") from None
    if not content:
        raise SettingsError(f"{_PREFIX}PHI_KEY_FILE: {path} is empty")
    return content


_active: Settings | None = None


def active_settings() -> Settings:
    """The instrumentor's settings; without an instrumentor, the environment's."""
    global _active
    if _active is None:
        _active = load_settings()
    return _active


def activate(settings: Settings | None) -> None:
    global _active
    _active = settings
