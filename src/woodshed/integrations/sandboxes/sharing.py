"""Where to put files that a sandbox must see."""

import sys
import tempfile
from pathlib import Path

import platformdirs


def temporary_folder() -> Path:
    """On macOS containers run in a virtual machine, and Colima's sees only the home folder."""
    if sys.platform == "darwin":
        return platformdirs.user_cache_path("woodshed", ensure_exists=True)
    return Path(tempfile.gettempdir())
