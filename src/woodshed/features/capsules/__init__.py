"""Capsules: tools and commands that a profile has to earn in practice."""
