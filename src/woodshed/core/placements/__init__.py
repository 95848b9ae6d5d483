"""Edits to files that can be made and taken back without touching anything else."""

from woodshed.core.placements.base import FileState
from woodshed.core.placements.block import BlockLine
from woodshed.core.placements.ignore_line import IgnoreLine
from woodshed.core.placements.json_entry import JsonEntry
from woodshed.core.placements.own_file import OwnFile
from woodshed.core.placements.rewrite import Rewrite
from woodshed.core.placements.script_line import ScriptLine
from woodshed.core.placements.toml_table import TomlTable

Placement = BlockLine | IgnoreLine | JsonEntry | OwnFile | Rewrite | ScriptLine | TomlTable

__all__ = [
    "BlockLine",
    "FileState",
    "IgnoreLine",
    "JsonEntry",
    "OwnFile",
    "Placement",
    "Rewrite",
    "ScriptLine",
    "TomlTable",
]
