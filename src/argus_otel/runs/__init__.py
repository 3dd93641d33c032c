"""Span trees to runs, and runs to ASF, ERR and CPCS."""
