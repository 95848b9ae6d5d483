"""The log of a command that runs for days. It rotates, so it never fills the disk."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from woodshed.core.text import excerpt

MAX_BYTES = 5_000_000
OLD_FILES = 3
_RECORD_CHARS = 20_000


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """Redacted, and indented after its first line, so that no text can pass for a record."""
        at = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="seconds")
        text = excerpt(super().format(record), _RECORD_CHARS).replace("\n", "\n    ")
        return f"{at} {record.levelname} {record.name}: {text}"


@contextmanager
def rotating_log(data: Path, name: str, max_bytes: int = MAX_BYTES) -> Iterator[Path]:
    """Meanwhile, all that Woodshed logs from INFO up also goes to `data/logs/name.log`.

    Processes that run side by side need different names.
    """
    path = data / "logs" / f"{name}.log"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handler = RotatingFileHandler(path, "a", max_bytes, OLD_FILES, "utf-8")
    handler.setFormatter(_Formatter())
    logger, root = logging.getLogger("woodshed"), logging.getLogger()
    level, consoles = logger.level, {each: each.level for each in root.handlers}
    for console in consoles:  # They go on showing only what they showed before.
        console.setLevel(max(console.level, logger.getEffectiveLevel()))
    logger.setLevel(min(logging.INFO, logger.getEffectiveLevel()))
    logger.addHandler(handler)
    logger.info("%s started", name)
    try:
        yield path
    except Exception:
        logger.info("%s failed", name, exc_info=True)
        raise
    finally:
        logger.info("%s stopped", name)
        logger.removeHandler(handler)
        handler.close()
        logger.setLevel(level)
        for console, before in consoles.items():
            console.setLevel(before)
