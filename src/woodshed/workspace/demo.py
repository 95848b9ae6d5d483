"""The whole loop on the bundled repository, step by step, in a folder and a store of its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from woodshed.context.practice import open_runner
from woodshed.core.attempts import Attempt
from woodshed.core.callbacks import say_no
from woodshed.core.components import ComponentKind
from woodshed.core.components.example import Example
from woodshed.core.errors import WoodshedError
from woodshed.core.events import Actor, Event, Message, ToolCall, event_id
from woodshed.core.findings import Finding
from woodshed.core.profiles import Change, Profile
from woodshed.core.projects import Checkout
from woodshed.core.proposals import Proposal
from woodshed.core.records import now
from woodshed.core.runs import Run
from woodshed.core.tasks import Split, Task
from woodshed.core.trials import Metric, Trial
from woodshed.features.trials.terms import Terms
from woodshed.integrations.agents.formats import native
from woodshed.integrations.models.local import TEXT_MODEL, LocalBackend
from woodshed.integrations.tasks.trees import write_tree
from woodshed.loop.prove.stage import Progress
from woodshed.practice.controls import ORACLE
from woodshed.practice.demo import bundle
from woodshed.workspace.workspace import Workspace

PROJECT = "shop"
STAND_IN = "[The reference solution, playing the user]"
SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@dataclass(frozen=True, kw_only=True)
class Chore:
    """One piece of the agent's first day."""

    instruction: str
    commands: tuple[str, ...]
    correction: str | None
    """What the user ran instead. None where the agent succeeded."""


class Demo:
    """The short form has a smaller model, one command a run, and no regression tasks."""

    def __init__(self, folder: Path, *, short: bool = False, seed: int | None = None) -> None:
        self._backend = LocalBackend(SMALL_MODEL if short else TEXT_MODEL, {})
        self.model = self._backend.name.removeprefix("local:")
        self.root, self.data = folder / PROJECT, folder / "data"
        self._transcripts = folder / "transcripts"
        self._profile = Profile(name=PROJECT, agent="builtin", model=self._backend.name)
        held_out = bundle.tasks(Split.HELD_OUT)
        self.terms = Terms(
            agent=self._profile.agent,
            model=self._profile.model,
            tasks=held_out,
            # The model is greedy, so a second run of a task would only repeat the first.
            max_runs=2 * len(held_out),
            metric=Metric.SUCCESS,
            seed=seed,
            max_steps=1 if short else 2,
            parallel=1,
            regression=not short,
            regression_tasks=bundle.tasks(Split.REGRESSION),
        )
        write_tree(bundle.repository(), self.root)
        self.workspace = Workspace(self.root, data=self.data)
        # The scratch folder may lie inside a repository, which `apply` must not take for ours.
        self.workspace.context.checkout = Checkout(root=str(self.root), project=PROJECT)

    def load(self) -> None:
        """Looks for a sandbox first: without one, the download would be wasted."""
        open_runner(self.workspace.context, say_no).close()
        self._backend.load()

    def work(self) -> Iterator[Chore]:
        """The untaught agent does the practice tasks, and leaves a transcript of each."""
        with open_runner(self.workspace.context, say_no) as runner:
            for task in bundle.tasks(Split.PRACTICE):
                attempt = runner.run(
                    self._profile, task, max_steps=self.terms.max_steps, keep=False
                )
                if not attempt.counts:
                    raise WoodshedError(f"The agent could not run: {attempt.detail}")
                events = list(attempt.events)
                commands = tuple(e.command or "" for e in events if isinstance(e, ToolCall))
                correction = None
                if not attempt.passed:
                    correction = bundle.reference_command(task)
                    events += _correcting(attempt, correction, runner.run(ORACLE, task, keep=False))
                self._save(task, attempt, events)
                yield Chore(instruction=task.instruction, commands=commands, correction=correction)

    def diagnose(self) -> list[Finding]:
        self.workspace.observe([self._transcripts], project=PROJECT)
        return self.workspace.diagnose()

    def propose(self, findings: list[Finding]) -> Proposal:
        for finding in findings:
            for draft in self.workspace.proposals.draft(finding.id, kind=ComponentKind.EXAMPLE):
                if draft.proposal:
                    return draft.proposal
        raise WoodshedError("Nothing recurred in the agent's runs, so there is no fix to try.")

    def prove(self, proposal: Proposal, progress: Progress | None = None) -> Trial:
        return self.workspace.trials.prove(proposal.id, self.terms, progress=progress)

    def try_sham(self, proposal: Proposal, progress: Progress | None = None) -> Trial:
        example = proposal.change.add
        assert isinstance(example, Example)
        sham = self._profile.changed(Change(add=bundle.sham_of(example)))
        trials = self.workspace.trials
        return trials.compare("sham", self._profile, sham, self.terms, progress=progress)

    def baseline(self, proposal: Proposal) -> float:
        """The share of the held-out tasks that a lookup in the fix passes, with no model."""
        example = proposal.change.add
        assert isinstance(example, Example)
        with open_runner(self.workspace.context, say_no) as runner:
            solved = (bundle.looked_up(example, task) for task in self.terms.tasks or ())
            return fmean(runner.run(ORACLE, task, keep=False).passed for task in solved)

    def _save(self, task: Task, attempt: Attempt, events: list[Event]) -> None:
        """As field runs, since they stand for the user's own work."""
        run = Run(id=attempt.run, source="builtin", native_id=task.id, folder=str(self.root))
        self._transcripts.mkdir(exist_ok=True)
        (self._transcripts / f"{task.id}.jsonl").write_bytes(b"".join(native.lines(run, events)))


def _correcting(attempt: Attempt, command: str, reference: Attempt) -> list[Event]:
    """The user objects and does the job. That call really ran, and passed the task's check."""
    if not reference.passed:
        raise WoodshedError(f"The reference solution of {attempt.task} failed: {reference.detail}")
    ran = next(each for each in reference.events if isinstance(each, ToolCall))
    objection = Message(
        id=event_id("message", "correction", attempt.run),
        run=attempt.run,
        at=now(),
        actor=Actor.USER,
        text=f"{STAND_IN}\nAlways do chores through {command.split()[0]}. I ran `{command}`.",
    )
    return [objection, replace(ran, run=attempt.run, at=now(), actor=Actor.USER, command=command)]
