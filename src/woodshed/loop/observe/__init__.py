"""Observe: transcripts become runs and events."""
