"""What a command works with, opened for one folder: store, settings, plugins, models, runner."""

from woodshed.context.context import Context

__all__ = ["Context"]
