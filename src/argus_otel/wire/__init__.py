"""Provider JSON to one typed exchange. Imports neither OpenTelemetry nor an LLM SDK."""
