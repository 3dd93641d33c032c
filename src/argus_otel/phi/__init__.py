"""Finding, tokenizing and restoring identifiers. Imports neither OpenTelemetry nor an LLM SDK."""
