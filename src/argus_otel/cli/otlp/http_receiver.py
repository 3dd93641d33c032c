"""OTLP over HTTP: protobuf or JSON, plain or compressed."""

import socket
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread

import msgspec
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]

from argus_otel.cli.errors import BadInput, Busy

JSON = "application/json"
PROTOBUF = "application/x-protobuf"

Accept = Callable[[bytes, str], None]
"""Takes the body of a trace request and its content type. May raise BadInput or Busy."""

_DROPPED_SIGNALS = ("/v1/metrics", "/v1/logs")
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(
        self, host: str, port: int, accept: Accept, max_bytes: int, drop_other_signals: bool
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.accept = accept
        self.max_bytes = max_bytes
        self.paths = ("/v1/traces", *(_DROPPED_SIGNALS if drop_other_signals else ()))
        super().__init__((host, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 120

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # the sender went away, and will retry what was not acknowledged
            self.close_connection = True

    def do_POST(self) -> None:
        try:
            self._receive()
        except _Refused as refusal:
            self._answer(refusal.status, str(refusal))
        except BadInput as error:
            self._answer(HTTPStatus.BAD_REQUEST, str(error))
        except Busy as error:
            self._answer(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        else:
            self._answer(HTTPStatus.OK)

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _receive(self) -> None:
        body = self._read_body()
        if self.path not in self.server.paths:
            raise _Refused(HTTPStatus.NOT_FOUND, "only traces are taken, at /v1/traces")
        content_type = self.headers.get_content_type()
        if content_type not in (JSON, PROTOBUF):
            raise _Refused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"Content-Type must be {PROTOBUF} or {JSON}")
        if self.path not in _DROPPED_SIGNALS:
            self.server.accept(self._decompress(body), content_type)

    def _read_body(self) -> bytes:
        """A body over the limit is read and thrown away: a sender that is cut off retries it for ever."""
        body = bytearray()
        for piece in self._pieces():
            if len(body) <= self.server.max_bytes:
                body += piece
        return self._within_limit(bytes(body))

    def _pieces(self) -> Iterator[bytes]:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            yield from self._read(self.headers.get("Content-Length", "0"), 10)
            return
        more = True
        while more:
            more = False
            for piece in self._read(self.rfile.readline(100).decode("latin-1").partition(";")[0], 16):
                more = True
                yield piece
            self.rfile.readline(100)

    def _read(self, length: str, base: int) -> Iterator[bytes]:
        try:
            left = int(length, base)
        except ValueError:
            raise BadInput("the length of the body is not a number") from None
        while left > 0:
            piece = self.rfile.read(min(left, 1 << 20))
            if not piece:
                raise BadInput("the body is shorter than its stated length")
            left -= len(piece)
            yield piece

    def _decompress(self, body: bytes) -> bytes:
        encoding = self.headers.get("Content-Encoding", "identity").lower()
        if encoding == "identity":
            return body
        if encoding not in ("gzip", "deflate"):
            raise _Refused(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Content-Encoding must be gzip or deflate")
        stream = zlib.decompressobj(_GZIP_OR_ZLIB)
        try:
            plain = self._within_limit(stream.decompress(body, self.server.max_bytes + 1))
        except zlib.error:
            plain = b""
        if not stream.eof or stream.unused_data:
            raise BadInput(f"the body is not one whole {encoding} stream")
        return plain

    def _within_limit(self, body: bytes) -> bytes:
        if len(body) > self.server.max_bytes:
            reason = f"the request is over the limit of {self.server.max_bytes:,} bytes; send smaller batches"
            raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        return body

    def _answer(self, status: HTTPStatus, reason: str = "") -> None:
        in_json = self.headers.get_content_type() == JSON
        if in_json:
            body = msgspec.json.encode({"message": reason} if reason else {})
        else:
            body = Status(message=reason).SerializeToString()
        self.send_response(status)
        self.send_header("Content-Type", JSON if in_json else PROTOBUF)
        self.send_header("Content-Length", str(len(body)))
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            self.send_header("Retry-After", "1")
        if status != HTTPStatus.OK:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def http_receiver(
    host: str, port: int, accept: Accept, max_bytes: int, *, drop_other_signals: bool = False
) -> Iterator[int]:
    """Listen for as long as the block runs. Yields the port, which is a free one when `port` is 0."""
    try:
        server = _Server(host, port, accept, max_bytes, drop_other_signals)
    except OSError as error:
        raise BadInput(f"cannot listen for HTTP on {host} port {port}: {error.strerror}") from None
    with server:
        Thread(target=server.serve_forever, args=(0.05,), name="otlp-http", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
