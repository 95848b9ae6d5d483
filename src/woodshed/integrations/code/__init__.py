"""Reads a repository for the code graph: its files, their syntax and their history."""
