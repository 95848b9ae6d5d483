"""Writes tools: by rule from a mined command, by a model from a request, or from given source."""
