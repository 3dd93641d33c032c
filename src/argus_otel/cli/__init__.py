"""The `argus-otel` command."""
