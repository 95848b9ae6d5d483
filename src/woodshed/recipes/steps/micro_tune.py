"""`genome/batch-micro-tune`: continues a role's candidate on its new examples."""

from woodshed.recipes.commands import Command, one_by_one
from woodshed.recipes.learning import TuneParams, tune

COMMAND = Command(
    name="genome/batch-micro-tune",
    params=TuneParams,
    run=one_by_one(lambda rehearsal, call: tune(rehearsal, call, afresh=False)),
    trains=True,
)
