"""Explains one failure: by rule where its signature is known, else with a model."""
