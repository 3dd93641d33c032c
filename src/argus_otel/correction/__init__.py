"""What the guard does to a task: copy it, tokenize it, and add a correction."""
