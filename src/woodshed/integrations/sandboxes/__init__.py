"""The sandboxes, and the relay that is their only way out."""
