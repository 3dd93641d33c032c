"""Is the answer supported by its sources? `check.py` is the way in."""
