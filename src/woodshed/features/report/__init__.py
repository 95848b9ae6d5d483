"""The report that `improve` ends with."""
