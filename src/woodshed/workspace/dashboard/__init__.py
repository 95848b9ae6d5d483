"""What a long-running server asks of the API, at a cost that history does not raise."""
