"""Names, instruments, the span processor and the scrubber."""
