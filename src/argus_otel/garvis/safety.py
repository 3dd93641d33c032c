"""Safety of an output that is scored directly. For a model call, the PHI check has already decided it."""

from argus_otel.phi.detector import MAX_CHARS, find_phi


def safety_of(text: str) -> float | None:
    """0 when the text holds an identifier; None when none was found but it is too long to scan whole."""
    if find_phi(text[:MAX_CHARS]):
        return 0.0
    return 1.0 if len(text) <= MAX_CHARS else None
