"""Work that a tool could do, with all that is needed to write the tool and test it."""

from enum import StrEnum

import msgspec

from woodshed.core.components.plan import Parameter
from woodshed.core.findings import Finding
from woodshed.core.records import Record


class Opening(StrEnum):
    PIPELINE = "pipeline"
    SEQUENCE = "sequence"
    GAP = "gap"
    """The agent reached for something that is not there, and found nothing in its place."""


class Use(Record, frozen=True, kw_only=True):
    run: str
    event: str
    command: str
    arguments: dict[str, str]
    output: str | None = None
    """Only where it is the whole output of this command alone."""


class Opportunity(Record, frozen=True, kw_only=True):
    opening: Opening
    template: str
    """A shell line, which `core.plans.parameters.fill` completes. For a gap, what was tried."""
    parameters: tuple[Parameter, ...] = ()
    uses: tuple[Use, ...] = ()


def opportunity_of(finding: Finding) -> Opportunity | None:
    """Of an opportunity, or of a strategy whose steps are all commands."""
    found = finding.details.get("opportunity") or finding.details.get("tool")
    return msgspec.convert(found, Opportunity) if found else None
