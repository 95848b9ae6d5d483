"""Turns a model's name into its backend."""

from collections.abc import Mapping

from woodshed.core.models import Backend
from woodshed.integrations import plugins


def backend_named(name: str, environment: Mapping[str, str]) -> Backend:
    """`name` is `KIND` or `KIND:MODEL`, such as `local` or `ollama:llama3.2`."""
    kind, _, model = name.partition(":")
    backend: Backend = plugins.factory("models", kind.strip().lower())(model.strip(), environment)
    return backend
