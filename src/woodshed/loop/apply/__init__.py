"""Apply: the only stage that changes a live profile."""
