"""Draws records for a terminal. Text from transcripts is never read as markup."""
