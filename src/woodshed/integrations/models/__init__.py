"""The backends of `core.models`. Each imports its library on the first request."""
