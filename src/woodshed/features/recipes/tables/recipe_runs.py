"""Runs of recipes, each with its decisions and learning curves so far."""

from sqlalchemy import Column, Connection, Table, Text, select

from woodshed.core.projects import Scope
from woodshed.features.recipes.records import RecipeRun
from woodshed.store import journal
from woodshed.store.schema import body_column, encode, load, metadata, timestamp, upsert, within

table = Table(
    "recipe_runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", Text, nullable=False),
    Column("started_at", Text, nullable=False),
    body_column(),
)

_OLDEST_FIRST = select(table.c.body).order_by(table.c.started_at, table.c.id)


def put(db: Connection, run: RecipeRun, actor: str, verb: str, **details: object) -> None:
    """Saves a run and journals `recipe.<verb>`."""
    row = {"id": run.id, "project": run.project, "started_at": timestamp(run.started_at)}
    upsert(db, table, [{**row, "body": encode(run)}])
    journal.add(db, actor, f"recipe.{verb}", run.id, recipe=run.recipe, **details)


def everything(db: Connection, scope: Scope = None) -> list[RecipeRun]:
    return load(db, _OLDEST_FIRST.where(within(table.c.project, scope)), RecipeRun)


def of_proposal(db: Connection, proposal_id: str) -> RecipeRun | None:
    """The latest run that proposed it."""
    for run in reversed(
        load(db, _OLDEST_FIRST.where(table.c.body.contains(proposal_id)), RecipeRun)
    ):
        if any(each.id == proposal_id for role in run.roles for each in role.proposals):
            return run
    return None
