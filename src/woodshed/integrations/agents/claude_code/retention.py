"""Claude Code deletes old logs, unless it is told how long to keep them."""

from contextlib import suppress

from woodshed.core.errors import WoodshedError
from woodshed.core.machine import Machine
from woodshed.integrations.agents.json_records import load_document


def retention_warning(machine: Machine) -> str | None:
    """None if there are no logs, or the user has chosen a period."""
    folder = machine.folder("CLAUDE_CONFIG_DIR", ".claude")
    if not any(folder.glob("projects/*/*.jsonl")):
        return None
    settings = folder / "settings.json"
    with suppress(OSError, WoodshedError):
        if "cleanupPeriodDays" in load_document(settings).fields:
            return None
    return (
        "Claude Code deletes its logs after 30 days. What Woodshed has read stays in its store. "
        f'To keep the logs too, add "cleanupPeriodDays": 3650 to {settings}.'
    )
