"""The stages of the loop. They never import each other: they meet in the store."""
