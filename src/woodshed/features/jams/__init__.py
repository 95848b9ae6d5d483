"""Several agents practising one task together."""
