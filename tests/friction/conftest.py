import pytest
from support.transcripts import Claude

from woodshed.core.records import parse_time
from woodshed.core.runs import run_id
from woodshed.store import events, runs


@pytest.fixture
def found(workspace, repo, logs):
    """The problems, by detector, after a story has played out in several runs."""

    def play(story, runs=3):
        for day in range(1, runs + 1):
            run = Claude(repo, day)
            story(run.user("Add a search box"), day)
            run.save(logs)
        workspace.observe()
        return {each.detector: each for each in workspace.diagnose() if each.is_problem}

    return play


@pytest.fixture
def record(workspace, logs):
    """Adds to a transcript's run an event that only hooks and the watcher can see."""

    def add(transcript, kind, seconds, **fields):
        transcript.save(logs)
        workspace.observe()
        key, at = run_id("claude-code", transcript.session), parse_time(transcript.tick(seconds))
        event = kind(id=transcript.fresh(), run=key, at=at, **fields)
        with workspace.context.store.write() as db:
            events.add(db, [events.row_of(*each) for each in events.distinct([event])])
            runs.grow(db, runs.get(db, key))

    return add
