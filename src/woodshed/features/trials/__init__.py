"""Proofs from start to end: they join the prove, review and apply stages."""
