"""The `[phi]` table of the config file."""

from typing import Literal

from msgspec import Struct

Unreadable = Literal["image", "audio", "video", "file", "token_ids", "websocket", "oversize"]


class PHIConfig(Struct, frozen=True, kw_only=True):
    permitted_hosts: tuple[str, ...] = ()
    allow_unscanned: tuple[Unreadable, ...] = ()
    allow: tuple[str, ...] = ()
    known: dict[str, tuple[str, ...]] = {}
    patterns: dict[str, tuple[str, ...]] = {}
    recognizers: tuple[str, ...] = ()
