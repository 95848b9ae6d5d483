"""Learns from what went well: strategies that go with success, and work that a tool could do."""
