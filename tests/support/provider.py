"""A real HTTP server on loopback that plays back scripted replies and keeps what it received."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | list[bytes] | dict
    """A dict is sent as JSON, and a list chunk by chunk."""
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)
    cut: bool = False
    """Drop the connection after the last chunk, with no proper end."""
    hold: threading.Event | None = None
    """Wait for this before sending the chunks after `hold_at`."""
    hold_at: int = 2


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def chat_reply(text="OK", tool_calls=(), usage=(10, 5), model="gpt-4o"):
    """An OpenAI chat completion. `tool_calls` are (name, arguments) pairs."""
    message = {"role": "assistant", "content": text}
    if tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{n}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for n, (name, arguments) in enumerate(tool_calls)
        ]
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if tool_calls else "stop"}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice],
    }
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)}
    return Reply(body)


def error_reply(status, message="The request failed."):
    error = {"error": {"type": "api_error", "code": status, "message": message}, "message": message}
    return Reply(error, status, headers={"retry-after-ms": "1"})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        received = Received(self.path, {key.lower(): value for key, value in self.headers.items()}, body)
        with suppress(ConnectionError):  # the client may hang up on a stream
            self._send(self.server.answer(received))

    do_GET = do_POST

    def _send(self, reply):
        self.send_response(reply.status)
        for name, value in {"content-type": reply.content_type, **reply.headers}.items():
            self.send_header(name, value)
        if not isinstance(reply.body, list):
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)
            return
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for position, chunk in enumerate(reply.body):
            if reply.hold and position == reply.hold_at:
                reply.hold.wait(10)
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if reply.cut:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_WR)
        else:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.requests = []
        self._replies = deque()

    def reply(self, *replies):
        """Queue `Reply`s, or functions from `Received` to `Reply`. With none left, the answer is "OK"."""
        self._replies.extend(replies)

    def answer(self, received):
        self.requests.append(received)
        reply = self._replies.popleft() if self._replies else chat_reply()
        return reply(received) if callable(reply) else reply

    def handle_error(self, *_):
        pass

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
