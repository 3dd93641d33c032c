"""Pseudonymize text and restore it, outside any instrumented call."""

import os
from collections import deque

from argus_otel.errors import warn_once
from argus_otel.phi.detector import active_detector
from argus_otel.phi.pseudonyms import Pseudonyms
from argus_otel.settings import Settings

MAX_VAULT_BYTES = 16 * 2**20


class PHITokenizer:
    """Use one for each conversation or tenant: it restores every token that it has made.

    The vault is in memory. Past `max_bytes`, the values that were tokenized longest ago are forgotten.
    """

    def __init__(self, secret_key: str | bytes, *, max_bytes: int = MAX_VAULT_BYTES) -> None:
        if not secret_key:
            raise ValueError("secret_key is empty: tokens made without a key can be reversed by guessing")
        self._key = os.fsencode(secret_key)
        if warning := Settings(key=self._key).key_warning:
            warn_once(warning)
        self._max_bytes = max_bytes
        self._vault = deque([Pseudonyms(self._key)], maxlen=2)

    def tokenize(self, text: str) -> str:
        if self._vault[-1].nbytes > self._max_bytes / 2:
            self._vault.append(Pseudonyms(self._key))
        find = active_detector().find
        return self._vault[-1].tokenize_all(text, find(text), find)

    def rehydrate(self, text: str) -> str:
        """Put the values back. A token that the vault does not hold stays as it is."""
        for table in reversed(self._vault.copy()):
            text = table.restore(text)
        return text

    def is_phi_clean(self, text: str) -> bool:
        """True when no identifier is detected, which does not prove that there is none."""
        return not active_detector().find(text)
