"""The six G-ARVIS dimensions and their score. Imports neither OpenTelemetry nor an LLM SDK."""
