"""The detectors in force in a repository."""

from collections.abc import Callable, Sequence
from pathlib import Path

from woodshed.core.detectors import Detector
from woodshed.core.remarks import Claim
from woodshed.integrations import plugins
from woodshed.integrations.causes import load_causes
from woodshed.integrations.patterns import load_patterns
from woodshed.store import remarks
from woodshed.store.database import Store


def load_detectors(root: Path, projects: Callable[[], Sequence[str]]) -> list[Detector]:
    """The registered ones as the repository's patterns tune them, and its own patterns."""
    detectors = {each.name: each for each in plugins.load_all("detectors")}
    if causes := load_causes(root):
        from woodshed.loop.diagnose.failures.detector import FailureDetector

        detectors[FailureDetector.name] = FailureDetector(causes)
    built_in = {name: getattr(each, "pattern", None) for name, each in detectors.items()}
    for name, pattern in load_patterns(root, built_in).items():
        if not pattern.enabled:
            detectors.pop(name, None)
        elif name not in detectors:
            from woodshed.loop.diagnose.friction.custom import PatternDetector

            detectors[name] = PatternDetector(name, pattern, projects)
        elif built_in[name]:
            detectors[name].pattern = pattern
    for detector in detectors.values():
        if hasattr(detector, "here"):
            detector.here = root, projects
    return list(detectors.values())


def reader_detectors(store: Store) -> list[Detector]:
    """The one that goes on counting what readers have found, if they have found anything."""
    with store.read() as db:
        claims = remarks.of_kind(db, Claim)
    if not claims:
        return []
    from woodshed.loop.diagnose.deep.detector import ReaderDetector

    return [ReaderDetector(claims)]
