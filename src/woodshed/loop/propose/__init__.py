"""Propose: findings become exact changes."""
