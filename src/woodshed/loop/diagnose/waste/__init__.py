"""Finds what costs time and tokens though nothing fails."""
