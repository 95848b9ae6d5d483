"""The Python API. It wires integrations into stages and holds no rules."""
