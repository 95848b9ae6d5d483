"""Practice: runs one task in a sandbox, and checks it."""
