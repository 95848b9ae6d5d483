"""The real parts that some tests need, and what happens where one is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
IN_CI = bool(os.environ.get("CI"))
CORPUS = Path(os.environ.get("WOODSHED_CORPUS") or ROOT.parent / "shared" / "corpus")

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="no corpus of real transcripts: set WOODSHED_CORPUS"
)


def need(present, reason):
    """Skips on a user's machine. In CI every part must be there."""
    if not present:
        (pytest.fail if IN_CI else pytest.skip)(reason)
