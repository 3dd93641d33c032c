"""Where each LLM SDK is patched, and the one call lifecycle that they all share."""
