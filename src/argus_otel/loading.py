"""Imports of the heavy parts, which an app that calls no model may never need."""

import gc
import os
from functools import cache
from importlib import import_module
from types import ModuleType

_loading: set[str] = set()


@cache
def load(name: str) -> ModuleType:
    """With the garbage collector paused: our tables would set off many collections, and often a full one."""
    if not gc.isenabled():
        return import_module(name)
    _loading.add(name)
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.enable()
        _loading.discard(name)


def _resume_in_child() -> None:
    if _loading:
        _loading.clear()
        gc.enable()


os.register_at_fork(after_in_child=_resume_in_child)
