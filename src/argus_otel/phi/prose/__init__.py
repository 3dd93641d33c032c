"""Rules for running text. Each yields candidates; `context` decides which of them count."""
