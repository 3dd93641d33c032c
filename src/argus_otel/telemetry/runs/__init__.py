"""Runs in a live process: the blocks that mark them, the processor that follows them, and what they emit."""
