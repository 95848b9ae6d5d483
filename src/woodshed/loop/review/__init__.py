"""Review: a person decides."""
