"""Fixes that a person or a model writes. Each is back-tested before it is queued."""
