"""After a jam: its lessons face the regression tasks, and its task joins the project's."""

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.practice import open_runner
from woodshed.core.callbacks import Confirm, Tell
from woodshed.core.errors import StoreError, WoodshedError
from woodshed.core.proposals import Checks
from woodshed.core.tasks import Task
from woodshed.features.jams.records import JamResult
from woodshed.features.trials.api import Trials
from woodshed.practice.validation import check_tasks
from woodshed.store import proposals


def follow_up(
    context: Context,
    result: JamResult,
    task: Task,
    confirm: Confirm,
    tell: Tell,
) -> JamResult:
    """What cannot be done now is a note: the jam's own result stands."""
    with context.store.read() as db:
        drafted = [proposals.find(db, key) for key in result.proposals]
    notes, library = [], context.library
    try:
        for each in drafted:
            if each.finding == result.finding and each.regression is Checks.NOT_RUN:
                replay = Trials(context).replay(each.id, confirm=confirm)
                if replay.checks is Checks.FAILED:
                    notes.append(f"Proposal {each.id[:8]} broke the regression tasks.")
        if task.solution and result.leaderboard and task.id not in library.ids():
            library.add(task)
            with open_runner(context, confirm) as runner:
                check_tasks(runner, library, [library.entry(task.id)], 1, tell)
            notes.append(f"Its task is now the practice task {task.id}.")
    except StoreError:
        raise
    except WoodshedError as error:
        notes.append(str(error))
    return replace(result, notes=(*result.notes, *notes))
