"""Turns a model's name into its backend."""

from collections.abc import Mapping

from woodshed.core.models import Backend
from woodshed.integrations import plugins


def split_name(name: str) -> tuple[str, str]:
    """`name` is `KIND` or `KIND:MODEL`, such as `local` or `ollama:llama3.2`."""
    kind, _, model = name.partition(":")
    return kind.strip().lower(), model.strip()


def backend_named(name: str, environment: Mapping[str, str]) -> Backend:
    kind, model = split_name(name)
    backend: Backend = plugins.factory("models", kind)(model, environment)
    return backend
