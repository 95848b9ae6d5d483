"""Audits the instruction files against the runs and the checkout."""
