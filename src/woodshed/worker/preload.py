"""Imported by the fork server alone. What it loads, no job's process has to load again."""

import gc
import pkgutil

from woodshed.features.jobs import kinds
from woodshed.integrations import plugins

for module in (
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "woodshed.cli.app",  # Each child imports the worker's main script.
    "woodshed.integrations.sandboxes.bubblewrap",
    "woodshed.integrations.sandboxes.choice",
    "woodshed.practice.runner",
    "woodshed.worker.child",
    "woodshed.workspace.toolbox.toolbox",
):
    pkgutil.resolve_name(module)
for name in kinds.names():
    kinds.named(name)
for group in ("renderers", "sources"):
    plugins.load_all(group)
gc.freeze()  # Or a child's first collection would copy all these pages.
