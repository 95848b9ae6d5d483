"""The code graph and root causes, as the API offers them."""
