"""Decides whether a candidate beats its baseline, from pairs of runs. Standard library only."""
