"""Generated tools: writing one, checking it in the sandbox, running it and watching its health."""
