"""Runs a recipe, which trains adapters or writes examples. The weights stay on this machine."""

from woodshed.context import Context
from woodshed.core.settings import Section
from woodshed.core.text import count
from woodshed.features.jobs.kinds import JobTry, Kind, Order
from woodshed.features.jobs.notices import notify
from woodshed.features.jobs.records import Result
from woodshed.features.recipes.api import Recipes

_PRIORITY = 60


class Request(Section, frozen=True, kw_only=True):
    recipe: str
    model: str | None = None
    seed: int | None = None


def order(context: Context, request: Request) -> Order[Request]:
    recipe = Recipes(context).load(request.recipe)
    if (path := context.machine.cwd / request.recipe).is_file():
        request = Request(recipe=str(path), model=request.model, seed=request.seed)
    return Order(title=f"Recipe: {recipe.name}", request=request, priority=_PRIORITY)


def run(job_try: JobTry, request: Request) -> Result:
    models = {"*": request.model} if request.model else None
    played = Recipes(job_try.context).run(request.recipe, seed=request.seed, models=models)
    drafted = [each.id for role in played.roles for each in role.proposals]
    scores = [
        f"{role.role} went from {role.before:.2f} to {role.after:.2f}."
        for role in played.roles
        if role.before is not None and role.after is not None
    ]
    summary = " ".join([f"{count(len(drafted), 'proposal')}.", *scores])
    notify(job_try.context, "recipe.ended", played.id, f"{job_try.job.title}. {summary}")
    return Result(summary=summary, details={"recipe_run": played.id, "proposals": drafted})


KIND = Kind(request=Request, order=order, run=run)
