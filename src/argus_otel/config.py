"""The TOML file that OTEL_ARGUS_CONFIG names. Each package declares its own table."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field, inspect

from argus_otel.errors import SettingsError
from argus_otel.garvis.config import ScoringConfig
from argus_otel.phi.config import PHIConfig
from argus_otel.prices import Rates
from argus_otel.runs.config import RunsConfig, WorkflowConfig
from argus_otel.runs.thresholds import Thresholds


class Config(Struct, frozen=True, kw_only=True):
    phi: PHIConfig = field(default_factory=PHIConfig)
    scoring: ScoringConfig = field(default_factory=ScoringConfig)
    prices: dict[str, Rates] = {}
    runs: RunsConfig = field(default_factory=RunsConfig)
    workflows: dict[str, WorkflowConfig] = {}
    thresholds: Thresholds = field(default_factory=Thresholds)


def read_config(path: str | Path) -> Config:
    """Read and check the file. A table's `__post_init__` raises ValueError for checks of its own."""
    try:
        document = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        _check_choices(document, inspect.type_info(Config), "")
        return msgspec.convert(document, Config)
    except OSError as error:
        problem = error.strerror
    except UnicodeDecodeError:
        problem = "not UTF-8 text; save it as UTF-8"
    except (ValueError, msgspec.ValidationError) as error:
        problem = str(error)
    raise SettingsError(f"config file {path}: {problem}")


def _check_choices(value: Any, expected: inspect.Type, place: str) -> None:
    """msgspec can refuse an unknown key or choice, but does not say which ones are allowed."""
    match expected, value:
        case inspect.StructType(), dict():
            fields = {field.name: field.type for field in expected.fields}
            for key, item in value.items():
                check_choice(f"key in [{place[:-1]}]" if place else "table", key, list(fields))
                _check_choices(item, fields[key], f"{place}{key}.")
        case inspect.DictType(), dict():
            for key, item in value.items():
                _check_choices(key, expected.key_type, place)
                _check_choices(item, expected.value_type, f"{place}{key}.")
        case inspect.CollectionType(), list():
            for item in value:
                _check_choices(item, expected.item_type, place)
        case inspect.UnionType(), dict():
            for option in expected.types:
                _check_choices(value, option, place)
        case inspect.LiteralType(), _:
            check_choice(f"value of {place[:-1]}", str(value), [str(choice) for choice in expected.values])


def check_choice(what: str, given: str, allowed: list[str]) -> None:
    if given not in allowed:
        hint = "".join(f" (did you mean {close!r}?)" for close in get_close_matches(given, allowed, n=1))
        raise SettingsError(f"unknown {what}: {given!r}{hint}; allowed: {', '.join(allowed)}")
