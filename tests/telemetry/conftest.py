import pytest

from argus_otel import errors


@pytest.fixture(autouse=True)
def _fresh_error_counts(monkeypatch):
    """These tests fail on purpose, and check what is said only once."""
    monkeypatch.setattr(errors, "_said", set())
    errors.counts.clear()
    yield
    errors.counts.clear()
