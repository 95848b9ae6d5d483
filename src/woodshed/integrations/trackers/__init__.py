"""Issue trackers, each driven through its own command."""
