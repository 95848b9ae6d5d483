"""Finds secrets in text: by their format, by the name beside them, and by where they stand."""
