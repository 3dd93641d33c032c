"""Every piece of a JSON body that could hold an identifier, whatever the provider or endpoint.

All is content unless it is named here as structure, so a field that we have never seen is checked too.
"""

import re
from typing import Any

from msgspec import Struct

from argus_otel.wire import codec
from argus_otel.wire.format import JSON

# Values that only the provider reads, and that must come back to it unchanged.
_STRUCTURE = frozenset(
    """model role type id call_id tool_call_id tool_use_id toolUseId item_id approval_request_id index
    status previous_response_id previous_interaction_id conversation container cachedContent
    cached_content file_id input_file_id vector_store_ids training_file validation_file assistant_id
    signature thoughtSignature thought_signature encrypted_content encrypted_index redactedContent
    anthropic_version anthropic_beta guardrailIdentifier guardrailVersion media_type mime_type
    mimeType stream stream_options temperature top_p top_k seed n max_tokens max_completion_tokens
    max_output_tokens encoding_format cache_control cachePoint""".split()
)
# Lists of turns. An agent resends them on each call, so each turn is an item of its own.
_TURNS = frozenset(
    """messages input contents content system systemInstruction system_instruction instructions prompt
    requests instances items""".split()
)
_PROSE = _TURNS.union("text arguments output result refusal thinking data inputText texts".split())
# JSON whose keys are the user's own. It is read as one text, so that `"mrn": 998877` is recognised.
_USER_JSON = frozenset("args arguments json result metadata requestMetadata labels variables".split())
SCHEMAS = frozenset(
    """tools functions toolConfig tool_config tool_choice response_format text output_config output_format
    outputConfig generationConfig generation_config""".split()
)
_SETUP = SCHEMAS | {"system", "systemInstruction", "system_instruction", "instructions"}
_TOOL_SIGNS = frozenset("arguments input args response type call_id tool_call_id toolUseId".split())
_UNREADABLE_TYPES = {
    **dict.fromkeys(("image", "image_url", "input_image", "image_file", "computer_screenshot"), "image"),
    **dict.fromkeys(("audio", "audio_url", "input_audio"), "audio"),
    **dict.fromkeys(("video", "video_url", "input_video"), "video"),
    **dict.fromkeys(("file", "input_file", "document", "container_upload"), "file"),
}
_UNREADABLE_KEYS = {
    **dict.fromkeys(
        ("image", "images", "image_url", "inputImage", "init_image", "bytesBase64Encoded"), "image"
    ),
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data", "invokeModel"), "file"),
    **dict.fromkeys(("bytes", "s3Location", "byteContent"), "file"),
    "video": "video",
    "input_audio": "audio",
}
_SPEAKERS = {
    **dict.fromkeys(("user", "user_input"), "user"),
    **dict.fromkeys(("assistant", "model", "model_output"), "model"),
}
_FIELD_NAME = re.compile("[a-z][A-Za-z_]{0,39}")

Holder = Any
Key = str | int
Item = tuple[Holder, Key, str]
"""A turn or another part of a body: where it stands, and the top-level name above it."""


class Field(Struct, frozen=True, gc=False):
    holder: Holder
    key: Key
    location: str
    text: str
    is_json: bool = False
    """`text` is the JSON of `{name: value}`, since the name tells what the value is."""
    sealed: bool = False
    """Signed by the provider, which refuses it if one character changes."""

    def write(self, text: str) -> None:
        key, value = self.key, text
        if self.is_json:
            ((name, value),) = codec.decode(text).items()
            if isinstance(key, str) and name != key:  # the key itself was an identifier
                del self.holder[key]
                key = name
        self.holder[key] = value


class Unreadable(Struct, frozen=True, gc=False):
    kind: str
    location: str


def items(body: JSON) -> tuple[list[Item], list[Item]]:
    """What an agent's next request will repeat, in the order in which it grows; and the rest."""
    setup: list[Item] = []
    turns: list[Item] = []
    rest: list[Item] = []
    for name, value in body.items():
        if name in _SETUP:
            setup.append((body, name, name))
        elif name in _TURNS and type(value) is list and value and type(value[0]) is not int:
            turns += [(value, position, name) for position in range(len(value))]
        elif name not in _STRUCTURE:
            rest.append((body, name, name))
    return setup + turns, rest


def fields(holder: Holder, key: Key, name: str) -> list[Field | Unreadable]:
    """The fields of one item, located from the item down."""
    found: list[Field | Unreadable] = []
    if name in SCHEMAS or name in _USER_JSON or (name in ("headers", "query") and type(holder[key]) is dict):
        return [_json_field(holder, key, name, "")]
    _walk(holder, key, name, "", False, found)
    if name in _PROSE or any(type(field) is Unreadable for field in found):
        return found
    return [_json_field(holder, key, name, "")] if found else []


def speaker_of(holder: Holder, key: Key, name: str) -> str | None:
    """`user` or `model`, for an item that one of them said."""
    turn = holder[key]
    if type(turn) is not dict:
        return "user" if name == "input" else None
    return _SPEAKERS.get(str(turn.get("role") or turn.get("type")))


def holds_unreadable(body: JSON | Unreadable) -> bool:
    if isinstance(body, Unreadable):
        return True
    history, rest = items(body)
    return any(type(field) is Unreadable for item in history + rest for field in fields(*item))


def step(name: str) -> str:
    """A key as part of a location. Locations are exported, so a key that could be a value is not shown."""
    return name if name in _PROSE or _FIELD_NAME.fullmatch(name) else "*"


def _json_field(holder: Holder, key: Key, name: str, location: str, sealed: bool = False) -> Field:
    return Field(holder, key, location, codec.encode({name: holder[key]}).decode(), True, sealed)


def _walk(
    holder: Holder, key: Key, name: str, location: str, sealed: bool, found: list[Field | Unreadable]
) -> None:
    value = holder[key]
    if not value or value is True:
        return
    if name in _UNREADABLE_KEYS:
        found.append(Unreadable(_media_kind(value) or _UNREADABLE_KEYS[name], location))
    elif type(value) is dict:
        _walk_object(value, location, sealed, found)
    elif type(value) is list:
        if name in _TURNS and type(value[0]) is int:
            found.append(Unreadable("token_ids", location))
            return
        for position in range(len(value)):
            _walk(value, position, name, f"{location}[{position}]", sealed, found)
    elif type(value) is str and value.startswith("data:") and ";base64," in value[:100]:
        found.append(Unreadable(_media_kind({"mime_type": value[5:]}) or "file", location))
    elif type(value) is str and (name in _PROSE or type(key) is int):
        found.append(Field(holder, key, location, value, sealed=sealed))
    else:
        found.append(_json_field(holder, key, name, location, sealed))


def _walk_object(
    value: dict[str, JSON], location: str, sealed: bool, found: list[Field | Unreadable]
) -> None:
    kind = value.get("type")
    if type(kind) is str:
        if kind in _UNREADABLE_TYPES and not _is_text_document(value):
            found.append(Unreadable(_UNREADABLE_TYPES[kind], location))
            _walk_captions(value, location, found)
            return
        if kind == "redacted_thinking":
            return
    sealed = sealed or bool(value.get("signature") and ("thinking" in value or "text" in value))
    for name, item in value.items():
        if (
            name in _STRUCTURE
            and type(item) is not list
            and (type(item) is not dict or name.startswith("cache"))
        ):
            continue
        if name == "name" and not _TOOL_SIGNS.isdisjoint(value):
            continue
        place = f"{location}.{step(name)}"
        is_tool_json = name in ("input", "response") and "name" in value
        if type(item) is dict and (name in _USER_JSON or is_tool_json):
            found.append(_json_field(value, name, name, place, sealed))
        else:
            _walk(value, name, name, place, sealed, found)


def _walk_captions(block: dict[str, JSON], location: str, found: list[Field | Unreadable]) -> None:
    """A file's name can identify a patient even when its content is let through."""
    for name, item in block.items():
        if type(item) is dict:
            _walk_captions(item, location, found)
        elif name in ("filename", "title", "context") and type(item) is str:
            found.append(Field(block, name, location, item))


def _is_text_document(block: dict[str, JSON]) -> bool:
    source = block.get("source")
    return isinstance(source, dict) and source.get("type") in ("text", "content")


def _media_kind(value: JSON) -> str | None:
    media_type = (value.get("mimeType") or value.get("mime_type")) if isinstance(value, dict) else None
    kind = str(media_type).partition("/")[0]
    return kind if kind in ("image", "audio", "video") else None
