"""Tests a change in practice runs, and keeps its score in the field."""
