# Each target sets up what it needs, in .venv* folders.
PYTHON ?= python3

.PHONY: demo test lint test-oldest test-peers test-browser test-stack

demo: .venv-demo/ready
	@.venv-demo/bin/argus-otel run --config examples/aria/argus.toml -- .venv-demo/bin/python -m examples.aria

test: .venv/ready
	.venv/bin/pytest -q

lint: .venv/ready
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# The oldest SDKs that docs/clients.md claims, on the oldest OpenTelemetry.
test-oldest: .venv-oldest/ready
	.venv-oldest/bin/pytest -q --ignore tests/clients/test_frameworks.py

# Other tracers load themselves under opentelemetry-instrument, so they get an environment of their own.
test-peers: .venv-peers/ready
	.venv-peers/bin/pytest -q -m peers tests/clients/test_peers.py

test-browser: .venv/ready
	.venv/bin/pytest -q -m browser

test-stack: .venv/ready
	stack/install.sh
	.venv/bin/pytest -q -m stack

.venv/ready: GROUP = dev
.venv-demo/ready: GROUP = demo
.venv-oldest/ready: GROUP = oldest
.venv-peers/ready: GROUP = peers

# pip alone cannot resolve this many SDKs together.
%/ready: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet uv
	$*/bin/uv pip install --quiet --compile-bytecode --python $*/bin/python --editable . --group $(GROUP)
	@touch $@
