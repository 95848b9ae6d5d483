"""A small shell agent for any model."""
