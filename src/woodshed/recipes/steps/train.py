"""`genome/train`: trains a new adapter from the base model, on a role's whole buffer."""

from woodshed.recipes.commands import Command, one_by_one
from woodshed.recipes.learning import TuneParams, tune

COMMAND = Command(
    name="genome/train",
    params=TuneParams,
    run=one_by_one(lambda rehearsal, call: tune(rehearsal, call, afresh=True)),
    trains=True,
)
