"""Edits to files that can be made and taken back without touching anything else."""

from woodshed.core.placements.base import FileState
from woodshed.core.placements.block import BlockLine

Placement = BlockLine

__all__ = ["BlockLine", "FileState", "Placement"]
