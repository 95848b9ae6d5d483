"""Back-tests a fix that a person or a model wrote."""

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.core.findings import BackTest, Finding
from woodshed.loop.diagnose.backtest import back_test, fix_from_text
from woodshed.loop.diagnose.history import StoredHistory
from woodshed.loop.diagnose.recurrences import occurrences_of
from woodshed.store import runs


def back_test_text(context: Context, text: str, finding: Finding | None = None) -> BackTest:
    """Replays the commands that the text names, and checks it against the current checkout."""
    projects = finding.projects if finding else context.projects()
    fix = fix_from_text(text, finding)
    with context.store.read() as db:
        history = StoredHistory(db, runs.field(db, projects), context.settings.diagnose.min_runs)
        seen = occurrences_of(db, finding, history) if finding else []
        test = back_test(fix, seen, history, projects)
    checkout = context.checkout_test
    reason = checkout.objection(fix) if test.holds and checkout.is_of(projects) else None
    return replace(test, holds=False, summary=reason) if reason else test
