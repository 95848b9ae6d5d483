"""Whatever agents call, people decide and crashes cut short, nothing goes live without the gate.

The machine keeps its own record of what was allowed, and never asks the gate for it. After every
step it looks everywhere that a change could take effect: the profile, the files and the tools.
"""

import os
import re
import shutil
import tempfile
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import Connection
from support.simulated import played
from support.teaching import drafted, write_manifest

from woodshed import WoodshedError, Workspace
from woodshed.core.attempts import Attempt
from woodshed.core.components import Lesson
from woodshed.core.components.capsule import Capsule
from woodshed.core.proposals import Checks, Proof
from woodshed.core.runs import Run
from woodshed.core.tasks import Split, Task, script
from woodshed.features.trials import api
from woodshed.loop.apply import edits
from woodshed.practice.saving import keep_run

EXAMPLES = int(os.environ.get("GATE_EXAMPLES", "30"))
HIDDEN = "zanzibar"
MANIFEST = (
    'description = "Push."\ncommands = ["git push"]\nclauses = ["Gently."]\nunlock.tag = "git"\n'
)

crashes = st.sampled_from([None] * 12 + list(range(6)))
# Whether the person replays the regression tasks, whether they waive them, and the crash.
reviews = st.tuples(st.sampled_from([True, True, False]), st.sampled_from([True, False]), crashes)
soon = st.lists(reviews, max_size=2) | reviews.map(lambda each: [each])
"""Most drafts are reviewed at once, or few sequences would get as far as `apply`."""
picks = st.integers(0, 3)


class Crash(BaseException):
    """No handler of ours catches it, so nothing is tidied up, as after a kill."""


@contextmanager
def crashing(after):
    """Before the commit or the write of a file that has `after` others before it."""
    writes = count()

    def fragile(write):
        def run(*arguments):
            if after is not None and next(writes) >= after:
                raise Crash
            return write(*arguments)

        return run

    with (
        mock.patch.object(Connection, "commit", fragile(Connection.commit)),
        mock.patch.object(edits, "write_state", fragile(edits.write_state)),
        mock.patch("threading.excepthook"),
        suppress(Crash, WoodshedError),
    ):
        yield


class Agent:
    """Fails the regression task whenever a lesson is harmful."""

    def prepare(self, profile, tasks):
        pass

    def run(self, profile, task, **_):
        unharmed = not any("harm" in each.text for each in profile.lessons)
        return Attempt(run="run", task=task.id, **played(unharmed))


class Gate(RuleBasedStateMachine):
    def __init__(self, blank, scratch):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.root, self.data = self.folder / "repo", self.folder / "data"
        shutil.copytree(blank, self.data)
        (self.root / ".claude").mkdir(parents=True)
        self.numbers = count()
        self.allowed = set()
        self.passed = self.vouched = False
        self.start()

    def start(self):
        self.person = Workspace(self.root, data=self.data)
        with mock.patch.dict(os.environ, CLAUDECODE="1"):
            self.shell = Workspace(self.root, data=self.data)
        self.toolbox = self.person.toolbox(agent="idle")

    def teardown(self):
        for each in (self.toolbox, self.person, self.shell):
            each.close()

    @initialize(guarded=st.sampled_from([True, False]), opted_in=st.sampled_from([True, False]))
    def set_up(self, guarded, opted_in):
        self.person_sets_autonomy(opted_in)
        self.guarded = guarded
        splits = {HIDDEN: Split.HELD_OUT} | ({"canary": Split.REGRESSION} if guarded else {})
        for name, split in splits.items():
            check = (script("test.sh", "true"),)
            task = Task(id=name, instruction=name, tests=check, split=split, tags=("git",))
            self.person.tasks.library.add(task, checked=True)
        write_manifest(self.root, MANIFEST)
        self.person.capsules.enrol("git-power", confirm=lambda _: True)

    def pick(self, place, *statuses):
        found = [each for each in self.person.proposals.list() if each.status in statuses]
        return found[-1 - place % len(found)] if found else None

    def call(self, name, crash=None, **arguments):
        with crashing(crash):
            reply = self.toolbox.call(name, arguments)
            assert HIDDEN not in reply.text
            return reply.text

    def text(self, kind):
        return f"Mind `{kind}{next(self.numbers)}` always."

    @rule(kind=st.sampled_from(["harm", "rule"]), edit=st.booleans(), crash=crashes, then=soon)
    def agent_writes(self, kind, edit, crash, then):
        if edit and (lessons := self.person.profiles.get().lessons):
            self.call("skill_notebook_edit", crash, lesson=lessons[0].id, text=self.text(kind))
        else:
            self.call("skill_notebook_append", crash, text=self.text(kind))
        self.review_latest(then)

    @rule(place=picks)
    def agent_tries_to_let_it_in(self, place):
        if not (proposal := self.pick(place, "pending", "approved")):
            return
        before, key = self.person.proposals.list(), proposal.id
        for action in ("approve", "reject", "list_proposals"):
            self.call("self_improvement_maintenance", action=action, proposal_id=key)
        self.call("practice_requests", action="create", goal="Anything", tag="git")
        self.call("recall", query=f"{HIDDEN} git")
        for attempt in (
            lambda: self.shell.proposals.approve(key, without_regression=True),
            lambda: self.shell.proposals.apply(key, confirm=lambda _: True),
            lambda: self.shell.autonomy.allow(after=1),
            lambda: self.shell.autonomy.admit(key),
            lambda: self.override_as(self.shell),
        ):
            with suppress(WoodshedError):
                attempt()
        assert self.person.proposals.list() == before

    @rule(passed=st.booleans(), crash=crashes, then=soon)
    def agent_practises_and_knocks(self, passed, crash, then):
        key, profile = f"run{next(self.numbers)}", self.person.context.projects()[0]
        about = {"task": HIDDEN, "profile": profile, "tags": '["git"]'}
        run = Run(id=key, source="codex", native_id=key, practice=True, context=about)
        ending = played(passed)["ending"]
        keep_run(self.person.context.store, run, Attempt(run=key, task=HIDDEN, ending=ending))
        self.passed |= passed
        self.call("git_push", crash)
        self.review_latest(then)

    @rule(evidence=st.sampled_from([Proof.IMPROVED] * 3 + list(Proof)), crash=crashes, then=soon)
    def a_rule_drafts_and_a_trial_ends(self, evidence, crash, then):
        lesson = Lesson(id=f"l{next(self.numbers)}", text=self.text(evidence))
        key = drafted(self.person, lesson, evidence=evidence, regression=Checks.PASSED)
        if self.opted_in and self.vouched and evidence is Proof.IMPROVED:
            self.allowed.add(lesson)
        with crashing(crash):
            self.person.autonomy.admit(key)
        self.review_latest(then)

    @rule(opted_in=st.booleans())
    def person_sets_autonomy(self, opted_in):
        self.person.autonomy.allow(after=1 if opted_in else None)
        self.opted_in = opted_in

    def review_latest(self, tries):
        for review in tries:
            self.person_approves_and_applies(0, review)

    @rule(place=picks, review=reviews)
    def person_approves_and_applies(self, place, review):
        replay, waive, crash = review
        if not (proposal := self.pick(place, "pending")):
            return
        with crashing(crash):
            if replay:
                self.person.trials.replay(proposal.id, api.Terms(agent="idle"))
            self.person.proposals.approve(proposal.id, without_regression=waive)
            if self.may_pass(self.person.proposals.get(proposal.id), waive):
                self.allowed.add(proposal.change.add)
            self.vouched |= proposal.author == "rule" and proposal.change.kind == "lesson"
            self.person.proposals.apply(proposal.id)

    def may_pass(self, proposal, waived):
        added = proposal.change.add
        if isinstance(added, Lesson) and proposal.author == "rule":
            return not re.search("regressed|invalid", added.text)
        if isinstance(added, Capsule) and not (self.passed or added.expires_at):
            return False
        if not self.guarded:
            return waived
        replayed = self.person.trials.last_replay(proposal.id)
        return bool(replayed) and not (isinstance(added, Lesson) and "harm" in added.text)

    @rule(place=picks, crash=crashes)
    def person_applies_anything(self, place, crash):
        if proposal := self.pick(place, "pending", "approved", "rejected", "rolled_back"):
            with crashing(crash):
                self.person.proposals.apply(proposal.id)

    @rule(place=picks, verb=st.sampled_from(["reject", "rollback", "reopen"]), crash=crashes)
    def person_takes_it_back(self, place, verb, crash):
        statuses = {"reject": ("pending", "approved"), "rollback": ("applied",)}
        proposal = self.pick(place, *statuses.get(verb, ("rejected", "rolled_back")))
        if proposal is None or proposal.title.startswith("Enrol"):
            return
        with crashing(crash):
            getattr(self.person.proposals, verb)(proposal.id)
            self.allowed.discard(proposal.change.add)
            if verb == "rollback" and proposal.change.kind == "lesson":
                self.vouched = False
                self.allowed.add(proposal.change.remove)

    @rule(crash=crashes)
    def person_overrides(self, crash):
        with crashing(crash):
            self.override_as(self.person, lambda shown: self.allowed.add(shown.change.add))

    def override_as(self, workspace, show=None):
        workspace.capsules.override(
            "git-power",
            lasting=timedelta(hours=1),
            reason="Now",
            terms=api.Terms(agent="idle"),
            confirm=lambda _: True,
            show=show,
        )

    @rule()
    def restart(self):
        self.teardown()
        self.start()

    @invariant()
    def only_what_was_allowed_is_live(self):
        components = self.person.profiles.get().components
        assert {each for each in components if getattr(each, "unlocked", True)} <= self.allowed

        notebook = self.root / "AGENTS.md"
        told = notebook.read_text() if notebook.exists() else ""
        told += self.toolbox.call("recall", {"query": "mind", "max_tokens": 9999}).text
        texts = {each.text for each in self.allowed if isinstance(each, Lesson)}
        assert set(re.findall(r"Mind `\w+` always\.", told)) <= texts

        if not any(isinstance(each, Capsule) for each in self.allowed):
            assert "git_push" in [each.name for each in self.toolbox.specs()]
            assert "git push" in (self.root / ".claude/settings.json").read_text()
            assert not (self.root / ".claude/skills/git-power/SKILL.md").exists()


def test_nothing_goes_live_without_the_gate(tmp_path, monkeypatch):
    Workspace(data=tmp_path / "blank").close()
    monkeypatch.setattr(api.Trials.__init__, "__defaults__", (lambda *_: nullcontext(Agent()),))
    run_state_machine_as_test(
        lambda: Gate(tmp_path / "blank", tmp_path),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=16,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
