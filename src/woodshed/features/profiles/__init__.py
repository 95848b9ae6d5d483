"""Looking up, comparing and creating profiles."""
