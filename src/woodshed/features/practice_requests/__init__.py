"""Agents' requests for practice."""
