"""The schema's history. `versions/NNNN_name.py` has the revision `NNNN`, in one line of descent."""

from woodshed.store.migrations.runner import upgrade, versions

__all__ = ["upgrade", "versions"]
