"""A model reads the history and hands in claims, and the store checks each against every run."""
