"""The maintenance pass: from failing tools and suggestions to requests for work."""
