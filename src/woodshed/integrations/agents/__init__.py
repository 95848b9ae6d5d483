"""One package for each client: read its transcripts, render components for it."""
