"""`genome/batch-micro-tune`: continues a role's candidate on its new examples."""

from woodshed.features.recipes.commands import Command, one_by_one
from woodshed.features.recipes.learning import TuneParams, tune

COMMAND = Command(
    name="genome/batch-micro-tune",
    params=TuneParams,
    run=one_by_one(lambda state, call: tune(state, call, afresh=False)),
    trains=True,
)
