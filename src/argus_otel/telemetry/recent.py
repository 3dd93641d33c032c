"""Identifiers lately found in requests, so that they are masked where nothing else gives them away."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from argus_otel.phi.known import KnownValues


def remember(known: KnownValues) -> None:
    pass
