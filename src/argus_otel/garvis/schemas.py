"""Checks against the JSON schemas that a request declares."""

from typing import Any

import msgspec

from argus_otel.cache import Cache

MAX_BYTES = 4_000_000
_COMPILED_BYTES_PER_BYTE = 20
_DATA_KEYWORDS = ("const", "default", "enum", "example", "examples")
_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")


_compiled: Cache[tuple[Any]] = Cache(MAX_BYTES)


def schema_fault(schema: Any, value: Any) -> str | None:
    """What is first wrong with the value, "" when nothing is, and None for a schema that does not compile."""
    try:
        if (validator := _validator(schema)) is None:
            return None
        if validator.is_valid(value):
            return ""
        error = next(validator.iter_errors(value))
    except (ValueError, RecursionError):  # nested past the validator's limit
        return None
    return (
        ".".join(map(str, error.instance_path)) + (": " if error.instance_path else "") + str(error.message)
    )


def _validator(schema: Any) -> Any:
    encoded = msgspec.msgpack.encode(schema)
    key = hash(encoded)
    if (entry := _compiled.get(key)) is None:
        entry = (_compile(schema),)
        _compiled.keep(key, entry, min(400 + len(encoded) * _COMPILED_BYTES_PER_BYTE, MAX_BYTES // 2))
    return entry[0]


def _compile(schema: Any) -> Any:
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(_standard(schema), offline=True)
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def _standard(schema: Any) -> Any:
    """Gemini writes OpenAPI's dialect: "type": "STRING", "nullable", and limits as strings."""
    if isinstance(schema, list):
        return [_standard(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    standard = {keyword: _keyword(keyword, value) for keyword, value in schema.items()}
    return {"anyOf": [standard, {"type": "null"}]} if schema.get("nullable") is True else standard


def _keyword(keyword: str, value: Any) -> Any:
    if keyword in _DATA_KEYWORDS:
        return value
    if keyword in _NAMED_SCHEMAS and isinstance(value, dict):
        return {name: _standard(schema) for name, schema in value.items()}
    if isinstance(value, str) and keyword == "type":
        return value.lower()
    if isinstance(value, str) and keyword.startswith(("min", "max")) and value.isdecimal():
        return int(value)
    return _standard(value)
