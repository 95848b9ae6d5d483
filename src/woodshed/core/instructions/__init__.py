"""Instruction files, the rules in them, and what the runs say of each."""
