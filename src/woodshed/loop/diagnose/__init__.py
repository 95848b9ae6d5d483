"""Diagnose: runs become findings."""
