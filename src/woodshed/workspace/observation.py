"""Wires the sources into the observe stage."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.errors import UsageError, WoodshedError
from woodshed.core.profiles import PERSONAL
from woodshed.core.projects import Scope
from woodshed.core.reports import (
    Observation,
)
from woodshed.core.sources import Source
from woodshed.core.text import excerpt, one_line
from woodshed.integrations import git, plugins
from woodshed.loop.observe.ingest import Scanner
from woodshed.loop.observe.stage import Observer, Progress, name_project
from woodshed.store import runs
from woodshed.workspace.histories import Histories


def observe(
    context: Context,
    paths: Sequence[str | Path],
    project: str | None,
    progress: Progress | None,
    scan: Callable[[], Scanner] | None = None,
) -> Observation:
    if project is not None and one_line(project) in ("", PERSONAL):
        raise UsageError(f"{project!r} cannot be a project's name.")
    sources: list[Source] = plugins.load_all("sources")
    places = resolve(context, paths) or [
        place for source in sources for place in source.locations(context.machine)
    ]
    roots = [place.resolve() for place in places if place.exists()]
    observer = Observer(context.store, context.machine, sources, git.checkout_of, progress, scan)
    with_checkpoints = not paths and Histories(context).reads_checkpoints()
    observation = observer.observe(roots, context.checkout if with_checkpoints else None)
    # Without paths, a known project is being picked, and the others' runs stay where they are.
    known = project and known_project(context, project)
    if project and (paths or not known):
        name = known or project_name(project)
        name_project(context.store, roots, name, context.machine.user, bool(paths))
    return replace(observation, looked_in=tuple(map(str, places)))


def resolve(context: Context, paths: Sequence[str | Path]) -> list[Path]:
    resolved = [(context.machine.cwd / Path(path).expanduser()).resolve() for path in paths]
    for path in resolved:
        if not path.exists():
            raise WoodshedError(f"{path} does not exist.")
    return resolved


def project_name(given: str) -> str:
    return one_line(excerpt(given, 200))


def known_project(context: Context, given: str) -> str | None:
    """The project with this name, or the only one whose name ends with it."""
    name = project_name(given)
    with context.store.read() as db:
        projects = runs.projects(db)
    if name in projects:
        return name
    ending = [each for each in projects if each.lower().endswith(f"/{name.lower()}")]
    return ending[0] if len(ending) == 1 and not ending[0].startswith("/") else None


def scope_of(context: Context, paths: Sequence[str | Path], project: str | None) -> Scope:
    """The project named, else this one, unless the paths given hold only others."""
    if project:
        return (known_project(context, project) or project_name(project),)
    scope = context.scope()
    if not paths or context.everywhere:
        return scope
    with context.store.read() as db:
        projects = tuple(runs.projects_read_from(db, map(str, resolve(context, paths))))
    return scope if scope and not set(scope).isdisjoint(projects) else projects
