"""Practice runs of one profile, on its weakest classes of task first."""

from functools import partial
from itertools import cycle, islice
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.practice import default_agent, open_runner, played_by
from woodshed.core.agents import UsageLimitError
from woodshed.core.attempts import Attempt, Ending
from woodshed.core.errors import WoodshedError
from woodshed.core.profiles import Profile
from woodshed.core.runs import Outcome
from woodshed.core.settings import Section
from woodshed.core.tasks import Split, has_tag
from woodshed.core.text import count
from woodshed.core.weak_spots import weakest_first
from woodshed.features.capsules.api import Capsules
from woodshed.features.jobs.kinds import JobTry, Kind, Order, within_budget
from woodshed.features.jobs.records import USUAL_PRIORITY, Result
from woodshed.features.practice_requests.api import PracticeRequests
from woodshed.features.profiles.api import Profiles
from woodshed.loop.prove.attempts import with_retries
from woodshed.store import runs

_USUAL_RUNS = 5
_RUNS_REMEMBERED = 500


class Request(Section, frozen=True, kw_only=True):
    profile: str | None = None
    agent: str | None = None
    model: str | None = None
    tasks: tuple[str, ...] = ()
    tag: str | None = None
    runs: Annotated[int, Meta(ge=1)] | None = None
    asked: str | None = None
    """The agent's request for practice that this answers."""


def order(context: Context, request: Request) -> Order[Request]:
    library, profile = context.library, _with_agent(context, request)
    tasks = [library.get(name) for name in request.tasks] or library.checked(Split.PRACTICE)
    tasks = [each for each in tasks if not request.tag or has_tag(each.tags, request.tag)]
    if not tasks:
        tagged = f" tagged {request.tag}" if request.tag else ""
        raise WoodshedError(
            f"There are no checked practice tasks{tagged}. `woodshed tasks harvest` makes some."
        )
    number = request.runs or (len(tasks) if request.tasks else min(len(tasks), _USUAL_RUNS))
    within_budget(context, number)
    with context.store.read() as db:
        past = runs.practice(db, context.projects(), _RUNS_REMEMBERED)
    results = [
        (run.context.get("task", ""), run.outcome is Outcome.SUCCESS)
        for run in past
        if run.outcome and (run.context.get("profile"), run.source) == (profile.name, profile.agent)
    ]
    chosen = weakest_first(tasks, results)[:number]
    agent = profile.command or profile.agent
    return Order(
        title=f"{count(number, 'practice run')} of {profile.name}",
        request=replace(
            request, profile=profile.name, agent=agent, model=profile.model, runs=number
        ),
        tasks=[task for task, _ in chosen],
        profiles=[profile],
        portable=True,
        priority=USUAL_PRIORITY + round(40 * chosen[0][1]),
    )


def run(job_try: JobTry, request: Request) -> Result:
    context, profile = job_try.context, _with_agent(job_try.context, request)
    done = list(job_try.job.progress.get("runs", ()))
    with open_runner(context, job_try.confirm) as runner:
        runner.prepare(profile, job_try.tasks)
        for task in islice(cycle(job_try.tasks), len(done), request.runs):
            attempt, _ = with_retries(partial(runner.run, profile, task), lambda: True)
            _must_count(attempt)
            done.append({"run": attempt.run, "task": task.id, "passed": attempt.passed})
            job_try.save({"runs": done})
    summary = f"{sum(each['passed'] for each in done)} of {count(len(done), 'run')} passed."
    if request.asked:
        ids = [each["run"] for each in done]
        PracticeRequests(context).complete(request.asked, summary, by=job_try.job.user, runs=ids)
    if profile.version:
        Capsules(context).refresh(profile.name)
    return Result(summary=summary, details={"runs": done})


def _with_agent(context: Context, request: Request) -> Profile:
    profile = Profiles(context).get(request.profile)
    agent = request.agent or (None if profile.agent else default_agent(context))
    return played_by(profile, agent, request.model, context.machine)


def _must_count(attempt: Attempt) -> None:
    if attempt.ending is Ending.LIMITED:
        raise UsageLimitError(attempt.detail, attempt.retry_after)
    if not attempt.counts:
        raise WoodshedError(f"The runs of {attempt.task} keep breaking: {attempt.detail}")


KIND = Kind(request=Request, order=order, run=run)
