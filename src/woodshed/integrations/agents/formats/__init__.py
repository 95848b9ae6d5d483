"""Transcript formats that are only read: no component is installed for their agents."""
