"""Calls that fail for the same cause, and what worked instead."""
