"""One model of what the spans show, and its three displays: terminal, JSON and HTML."""
