"""`genome/train`: trains a new adapter from the base model, on a role's whole buffer."""

from woodshed.features.recipes.commands import Command, one_by_one
from woodshed.features.recipes.learning import TuneParams, tune

COMMAND = Command(
    name="genome/train",
    params=TuneParams,
    run=one_by_one(lambda state, call: tune(state, call, afresh=True)),
    trains=True,
)
