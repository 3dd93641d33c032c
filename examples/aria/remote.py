"""Specialists in processes of their own. The `traceparent` header keeps a claim in one trace."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from itertools import cycle

from opentelemetry import context, propagate

from examples.aria.serving import serving
from examples.aria.specialists import SPECIALISTS, Team
from examples.aria.supervisor import Consult


@contextmanager
def remote_specialists(processes: int, team_arguments: dict) -> Iterator[Consult]:
    """Shares the specialists among child processes, which inherit this one's instrumentation."""
    command = [sys.executable, "-m", __spec__.name]
    with ExitStack() as stack:
        addresses = []
        for _ in range(processes):
            child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            stack.enter_context(child)
            print(json.dumps(team_arguments), file=child.stdin, flush=True)
            addresses.append(child.stdout.readline().strip().removeprefix("http://"))
        address_of = dict(zip(SPECIALISTS, cycle(addresses)))

        def consult(name: str, facts: dict) -> dict:
            headers: dict[str, str] = {}
            propagate.inject(headers)
            connection = HTTPConnection(address_of[name])
            connection.request("POST", "/", json.dumps({"name": name, "facts": facts}), headers)
            return json.load(connection.getresponse())

        yield consult


def _serve_until_parent_leaves() -> None:
    team = Team(**json.loads(input()))

    def respond(request: dict, headers: Mapping[str, str]) -> tuple[int, dict]:
        token = context.attach(propagate.extract(headers))
        try:
            return 200, team.consult(request["name"], request["facts"])
        finally:
            context.detach(token)

    with serving(respond) as url:
        print(url, flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    _serve_until_parent_leaves()
