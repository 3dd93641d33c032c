import time

import pytest

pytest.register_assert_rewrite("tests.runs.support")


@pytest.fixture
def wait_for():
    """For what the background thread does once a second."""

    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
