"""OTLP as it reaches the commands: in files, over HTTP and over gRPC."""
