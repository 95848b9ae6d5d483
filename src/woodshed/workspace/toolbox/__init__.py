"""The tools that agents get. None of them approves or applies, or shows a held-out task."""
