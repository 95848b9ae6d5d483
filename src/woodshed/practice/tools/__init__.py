"""Runs a generated tool in the sandbox, and checks it before a person sees it."""
