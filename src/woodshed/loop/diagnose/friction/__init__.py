"""What wastes time when nothing fails."""
