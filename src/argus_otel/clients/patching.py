"""Patches each SDK when it is imported, and undoes that."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import import_module, metadata
from inspect import unwrap
from typing import Any, NamedTuple

from wrapt import FunctionWrapper, register_post_import_hook, resolve_path

from argus_otel import errors
from argus_otel.clients.observer import Observer
from argus_otel.clients.sdk import SDK, Wrapper
from argus_otel.clients.sdks import AIDS, SDKS
from argus_otel.telemetry.runtime import Runtime

_observer: Observer | None = None
_patches: list[tuple[Any, str, Any]] = []
_whole: dict[int, bool] = {}
"""For each SDK met so far, whether all of its points were found."""


class ClientStatus(NamedTuple):
    name: str
    version: str
    supported: bool
    patched: bool


def install(runtime: Runtime) -> None:
    global _observer
    _observer = Observer(runtime)
    _watch_imports()
    for sdk in (*SDKS, *AIDS):
        if sdk.trigger in sys.modules:
            _patch(sdk)


def uninstall() -> None:
    global _observer
    _observer = None
    _whole.clear()
    while _patches:
        owner, name, wrapper = _patches.pop()
        if vars(owner).get(name) is wrapper:  # under someone else's wrapper ours stays, and does nothing
            setattr(owner, name, wrapper.__wrapped__)


def finish_open_calls() -> None:
    if lifecycle := sys.modules.get("argus_otel.clients.call"):
        for call in list(lifecycle.open_calls):
            call.abandon()


def client_status() -> list[ClientStatus]:
    """Imports each SDK that is installed."""
    found: dict[str, ClientStatus] = {}
    for sdk in SDKS:
        with suppress(ImportError):
            version = metadata.version(sdk.distribution)
            import_module(sdk.trigger)
            patched = _whole.get(id(sdk), False) and (
                sdk.distribution not in found or found[sdk.distribution].patched
            )
            supported = _numbers(version) >= _numbers(sdk.oldest)
            found[sdk.distribution] = ClientStatus(sdk.distribution, version, supported, patched)
    return list(found.values())


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


@cache  # import hooks cannot be taken back, so they are set once
def _watch_imports() -> None:
    for sdk in (*SDKS, *AIDS):
        register_post_import_hook(partial(_patch, sdk), sdk.trigger)


def _patch(sdk: SDK, _module: object = None) -> None:
    observer = _observer
    if observer is None or id(sdk) in _whole:
        return
    _whole[id(sdk)] = False
    with errors.contained("patching"):
        adapter = import_module(f"argus_otel.clients.{sdk.adapter}")
        if all(map(_find, sdk.points)):
            for point, name in sdk.points.items():
                _wrap(observer, point, getattr(adapter, name))
            _whole[id(sdk)] = True
    if sdk in AIDS:
        return
    if not _whole[id(sdk)]:
        _give_up(observer, sdk)
    elif sdk.adapter != "bedrock":  # most users of boto3 call no model, so that waits for a client
        observer.load_ahead()


def _give_up(observer: Observer, sdk: SDK) -> None:
    problem = f"this version of {sdk.distribution} is not supported, since its patch points have moved"
    errors.counts["patching"] += 1
    if not observer.settings.enforcing:
        errors.warn_once(f"{problem}; its calls are not traced or checked")
        return
    errors.warn_once(f"{problem}; its calls are refused, because they cannot be checked")

    def refuse(
        _observer: Observer, wrapped: Callable[..., Any], instance: Any, args: Any, kwargs: Any
    ) -> Any:
        if sdk.adapter == "bedrock" and not _is_bedrock(instance):
            return wrapped(*args, **kwargs)
        raise errors.PHIBlockedError(f"{errors.NOT_SENT}: {problem}")

    left = list(filter(_find, (*sdk.points, *sdk.doors)))
    if not (left and all(map(_find, sdk.doors))):
        left += filter(_find, sdk.last_doors)
    for door in left:
        _wrap(observer, door, refuse)


def _is_bedrock(client: object) -> bool:
    return type(client).__name__.startswith("Bedrock")


def _find(point: str) -> tuple[Any, str, Any] | None:
    module, _, path = point.partition(":")
    try:
        found: tuple[Any, str, Any] = resolve_path(import_module(module), path)
    except (ImportError, AttributeError):
        return None
    return found


def _wrap(observer: Observer, point: str, wrapper: Wrapper) -> None:
    def while_installed(wrapped: Callable[..., Any], instance: Any, args: Any, kwargs: Any) -> Any:
        if _observer is not observer:
            return wrapped(*args, **kwargs)
        return wrapper(observer, wrapped, instance, args, kwargs)

    if found := _find(point):
        owner, name, original = found
        for holder, function in [(owner, original), *_copies(owner, name, original)]:
            patched = FunctionWrapper(function, while_installed)
            setattr(holder, name, patched)
            _patches.append((holder, name, patched))


def _copies(owner: Any, name: str, original: Any) -> Iterator[tuple[type, Any]]:
    """A tracer that patched a subclass before us has pinned the inherited method there, past our patch."""
    subclasses: list[type] = owner.__subclasses__() if isinstance(owner, type) else []
    for subclass in subclasses:
        if name in vars(subclass) and unwrap(vars(subclass)[name]) is unwrap(original):
            yield subclass, vars(subclass)[name]
        yield from _copies(subclass, name, original)
