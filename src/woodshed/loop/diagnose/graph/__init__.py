"""The code graph: indexes a repository, and joins what has happened in it to its code."""
