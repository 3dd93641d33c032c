"""Connects a call to the HTTP libraries' own objects, so that the app is handed no proxy.

Hooks are set on the one response, and remove themselves when used.
"""

from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from io import BytesIO
from typing import Any

from argus_otel.clients.call import Call
from argus_otel.clients.tap import Tap
from argus_otel.errors import contained
from argus_otel.wire.outgoing import FILE, Outgoing, is_the_apps


def send_httpx(call: Call, request: Any) -> None:
    """Check an httpx or httpx2 request, and rewrite it in place if need be."""
    url = str(request.url)
    if request.method in ("GET", "DELETE"):
        call.checks.fetch(url)
        return
    body = getattr(request, "_content", FILE)  # a multipart or streamed body has none
    headers = request.headers  # decoding all of them would be slow
    names = [name.decode(headers.encoding) for name, _ in headers.raw if is_the_apps(name)]
    if rewritten := call.send(Outgoing(url, body, {name: headers[name] for name in names})):
        if rewritten.url != url:
            request.url = type(request.url)(rewritten.url)
        request._content = rewritten.body
        request.stream = type(request.stream)(rewritten.body)
        headers.update({**rewritten.headers, "Content-Length": str(len(rewritten.body))})


def receive_httpx(call: Call, response: Any) -> None:
    with contained("reply"):
        if not response.is_success:
            call.record.error = str(response.status_code)
        elif not hasattr(response, "_content"):
            watch(call, response)
        elif (body := call.receive(response._content, response.headers)) is not response._content:
            response._content = body
            vars(response).pop("_text", None)


def watch(call: Call, response: Any) -> Tap:
    """Tap an unread response of httpx, httpx2, aiohttp, requests or urllib3."""
    tap = Tap(call, response.headers)
    if hasattr(response, "aiter_bytes"):
        readers: dict[str, Callable[[Any], Any]] = {"iter_bytes": tap.read, "aiter_bytes": tap.aread}
        if "content-encoding" not in response.headers:
            readers |= {"iter_raw": tap.read, "aiter_raw": tap.aread}
        _hook_readers(response, readers)
    elif hasattr(response, "iter_content"):
        _hook_readers(response, {"iter_content": tap.read})
    elif hasattr(response, "read_chunked"):
        _hook_readers(response, {"stream": tap.read})
    else:
        response.content = _TappedContent(response.content, tap)
    _hook_closers(response, tap)
    tap.close_with(response)
    return tap


def hook_read(response: Any, tap: Tap) -> None:
    """For a urllib3 response that is one document: the app's first `read` takes all of it through the tap."""
    read_all = response.read
    body: BytesIO | None = None

    def whole() -> Iterator[bytes]:
        yield read_all()

    def read(amt: int | None = None, **_options: Any) -> bytes:
        nonlocal body
        body = body or BytesIO(b"".join(tap.read(whole())))
        return body.read(amt)

    response.read = read


def _hook_readers(response: Any, readers: dict[str, Callable[[Any], Any]]) -> None:
    """The first of these methods that is called goes through the tap. They call each other, so only that one."""

    def read(name: str, *args: Any, **kwargs: Any) -> Any:
        for other in readers:
            vars(response).pop(other, None)
        return readers[name](getattr(response, name)(*args, **kwargs))

    for name in readers:
        setattr(response, name, partial(read, name))


def _hook_closers(response: Any, tap: Tap) -> None:
    names = [name for name in ("close", "aclose", "release") if hasattr(response, name)]

    def close(name: str) -> Any:
        for other in names:
            vars(response).pop(other, None)
        tap.close()
        return getattr(response, name)()

    for name in names:
        setattr(response, name, partial(close, name))


class _TappedContent:
    """aiohttp's reader has slots, so it cannot take hooks. Only the SDK ever sees this."""

    def __init__(self, content: Any, tap: Tap) -> None:
        self._content = content
        self._tap = tap
        self._lines: AsyncIterator[bytes] | None = None
        self._body: BytesIO | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._content, name)

    def iter_any(self) -> AsyncIterator[bytes]:
        return self._tap.aread(self._content.iter_any())

    async def iter_chunks(self) -> AsyncIterator[tuple[bytes, bool]]:
        async for chunk in self.iter_any():
            yield chunk, False

    async def readline(self, **_limits: Any) -> bytes:
        self._lines = self._lines or self._read_lines()
        return await anext(self._lines, b"")

    async def _read_lines(self) -> AsyncIterator[bytes]:
        async for chunk in self._tap.aread(aiter(self._content)):
            for line in chunk.splitlines(keepends=True):
                yield line

    async def read(self, size: int = -1) -> bytes:
        if self._body is None:
            self._body = BytesIO(b"".join([chunk async for chunk in self.iter_any()]))
        return self._body.read(size)
