"""Brings the index of a repository's source up to date. Only changed files are parsed."""

import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from woodshed.core.graph import Indexed
from woodshed.core.projects import Checkout
from woodshed.integrations.code.languages import grammar_of
from woodshed.integrations.code.repository import last_changes, listed_files
from woodshed.integrations.code.syntax import read_code
from woodshed.store import graph, journal
from woodshed.store.database import Store
from woodshed.store.schema import chunks

_RECENT_COMMITS = 2000
"""A long history takes longer to read than its code. A query looks up an older change."""
_BATCH = 2000


def index(store: Store, checkout: Checkout, user: str) -> Indexed:
    root, project = Path(checkout.root), checkout.project
    listed = listed_files(root)
    grammars = {path: grammar for path in listed if (grammar := grammar_of(path))}
    stamps = {path: stamp for path in grammars if (stamp := _stamp(root / path, listed[path]))}
    with store.read() as db:
        known = graph.stamps(db, project)
    due = [path for path, stamp in stamps.items() if known.get(path) != stamp]
    gone = [path for path in known if path not in stamps]
    with ThreadPoolExecutor(1) as beside:
        committed = {path for path in due if listed[path]}
        history = beside.submit(last_changes, root, committed, _RECENT_COMMITS)
        for batch in chunks(due, _BATCH):
            read = [read_code(root, path, grammars[path]) for path in batch]
            changes = history.result()
            read = [replace(file, last_change=changes.get(file.path)) for file in read]
            with store.write() as db:
                graph.put_files(db, project, [(file, stamps[file.path]) for file in read])
    if due or gone:
        with store.write() as db:
            graph.remove_files(db, project, gone)
            journal.add(db, user, "graph.indexed", project, updated=len(due), removed=len(gone))
    with store.read() as db:
        totals = graph.totals(db, project)
    files, lines, definitions, imports = totals.get(None, (0, 0, 0, 0))
    return Indexed(
        files=files,
        lines=lines,
        definitions=definitions,
        imports=imports,
        updated=len(due),
        removed=len(gone),
        skipped={reason: counts[0] for reason, counts in totals.items() if reason},
        other_files=len(listed) - len(grammars),
    )


def _stamp(path: Path, committed: str) -> str | None:
    """None for what is gone or is no plain file: a link may lead out of the repository."""
    try:
        about = path.lstat()
    except OSError:
        return None
    if not stat.S_ISREG(about.st_mode):
        return None
    return f"{about.st_mtime_ns} {about.st_ctime_ns} {about.st_size} {committed}"
