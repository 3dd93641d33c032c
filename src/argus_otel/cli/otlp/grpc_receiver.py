"""OTLP over gRPC, which is all that the Collector's load-balancing exporter speaks."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc

from argus_otel.cli.errors import BadInput, Busy
from argus_otel.cli.otlp.http_receiver import PROTOBUF, Accept

_SERVICE = "opentelemetry.proto.collector.trace.v1.TraceService"
_THREADS = 4
_GRACE_SECONDS = 5


@contextmanager
def grpc_receiver(host: str, port: int, accept: Accept, max_bytes: int) -> Iterator[int]:
    """Listen for as long as the block runs. Yields the port, which is a free one when `port` is 0."""

    def export(body: bytes, context: grpc.ServicerContext) -> bytes:
        try:
            accept(body, PROTOBUF)
        except BadInput as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
        except Busy as error:
            context.abort(grpc.StatusCode.UNAVAILABLE, str(error))
        return b""  # an empty response means that every span was taken

    handler = grpc.method_handlers_generic_handler(
        _SERVICE, {"Export": grpc.unary_unary_rpc_method_handler(export)}
    )
    # With port reuse, a second worker on the same port would silently take half of each trace.
    options = [("grpc.max_receive_message_length", max_bytes), ("grpc.so_reuseport", 0)]
    server = grpc.server(ThreadPoolExecutor(_THREADS), [handler], options=options)
    try:
        bound = server.add_insecure_port(address(host, port))
    except RuntimeError:
        raise BadInput(f"cannot listen for gRPC on {host} port {port}: is it in use?") from None
    server.start()
    try:
        yield bound
    finally:
        server.stop(_GRACE_SECONDS).wait()


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
