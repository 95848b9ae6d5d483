"""Files the proposal of a finding whose fix carries a component."""

from woodshed.core.findings import Cost, Finding, FindingKind, Fix
from woodshed.core.records import fingerprint
from woodshed.loop.propose.ready_made import draft_carried
from woodshed.store import proposals


def carried(workspace, component):
    finding = Finding(
        id=fingerprint(component),
        kind=FindingKind.FAILURE,
        detector="failure",
        title="It keeps happening",
        causes=(),
        projects=("example.com/team/app",),
        runs=3,
        of_runs=3,
        occurrences=3,
        first_seen=None,
        last_seen=None,
        cost=Cost(),
        weight=1,
        evidence=(),
        fix=Fix(text="Do better.", basis="It worked.", component=component),
    )
    proposal = draft_carried(finding)
    with workspace.context.store.write() as db:
        proposals.put(db, proposal, "tester", "drafted")
    return proposal
