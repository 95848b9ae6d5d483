"""What is recorded as it happens: hooks, commands and edits."""
