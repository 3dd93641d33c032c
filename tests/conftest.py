import ipaddress
import os
import sys

import pytest
from hypothesis import settings

from tests.support.capture import Capture
from tests.support.provider import Provider

for name in [name for name in os.environ if name.startswith("OTEL_") or name.upper().endswith("_PROXY")]:
    del os.environ[name]
os.environ.update(
    ARGUS_RAISE_ERRORS="1",
    # The SDKs and frameworks contact the network unless told not to.
    AWS_EC2_METADATA_DISABLED="true",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_AUTOROUTER_PRESETS="True",
    LITELLM_LOCAL_BLOG_POSTS="True",
    LITELLM_LOCAL_POLICY_TEMPLATES="True",
)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_loopback_only = True


def _refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host
    if _loopback_only and host not in (None, "localhost") and not _is_loopback(host):
        raise ConnectionRefusedError(f"tests may connect to loopback only, not to {host}")


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


sys.addaudithook(_refuse_other_hosts)


@pytest.fixture(autouse=True)
def _downloads_for_model_tests(request):
    global _loopback_only
    _loopback_only = request.node.get_closest_marker("model") is None


@pytest.fixture
def argus(tmp_path):
    """`capture = argus(phi_mode="block", toml="...")` instruments with in-memory exporters until the test ends."""
    captures = []

    def start(toml=None, **options):
        if toml is not None:
            options["config"] = tmp_path / "argus.toml"
            options["config"].write_text(toml)
        if captures:
            captures.pop().close()
        captures.append(Capture(**options))
        return captures[-1]

    yield start
    for capture in captures:
        capture.close()


@pytest.fixture(scope="session")
def _provider():
    with Provider() as server:
        yield server


@pytest.fixture
def provider(_provider):
    """A model provider on loopback: queue replies with `provider.reply(...)`, then read `provider.requests`."""
    _provider.reset()
    return _provider
