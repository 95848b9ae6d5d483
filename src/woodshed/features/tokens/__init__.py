"""Named tokens, which say who may do what through the server."""
