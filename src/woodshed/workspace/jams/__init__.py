"""Jams, as the API offers them."""
