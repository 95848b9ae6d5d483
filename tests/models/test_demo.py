"""The demo's short form with a real model, and the parts that keep it honest."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from support.local_models import need_model
from support.parts import need

from woodshed.context.practice import open_runner
from woodshed.core.components.example import Example, Solved
from woodshed.core.profiles import Change, Profile
from woodshed.core.tasks import Split
from woodshed.integrations.models import local
from woodshed.integrations.models.local import TEXT_MODEL
from woodshed.practice.demo import bundle


def need_sandbox():
    need(shutil.which("bwrap"), "bubblewrap is not installed: run ./scripts/test")


@pytest.mark.slow
def test_a_real_model_learns_and_the_sham_does_not_pass(cli, repo, tmp_path, monkeypatch):
    need_sandbox()
    monkeypatch.setattr("tempfile.tempdir", str(repo))
    name = need_model()
    result = cli("demo", "--short", "--seed", "1", "--keep", "--yes", "--json")
    fix, sham = result.json["trials"]
    assert (result.json["model"], result.json["status"]) == (name, "applied")
    assert (fix["name"], fix["outcome"]) == ("example", "improved")
    assert fix["candidate_rate"] - fix["baseline_rate"] >= 0.5
    assert sham["name"] == "sham" and sham["outcome"] != "improved"

    folder = Path(result.json["folder"])
    assert list(folder.glob("shop/.woodshed/examples/*.json"))
    assert "playing the user" in next(folder.glob("transcripts/*")).read_text()
    assert not (repo / ".woodshed").exists()
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_every_task_can_be_passed_and_none_passes_by_itself(workspace):
    need_sandbox()
    with open_runner(workspace.context, lambda _: False) as runner:
        for task in (each for split in Split for each in bundle.tasks(split)):
            endings = [
                runner.run(Profile(name=agent, agent=agent), task, keep=False).ending
                for agent in ("idle", "oracle")
            ]
            assert endings == ["failed", "passed"], task.id


def test_held_out_tasks_share_no_instruction_or_solution_with_practice():
    practice, held_out = (
        {text for t in bundle.tasks(split) for text in (t.instruction, bundle.reference_command(t))}
        for split in (Split.PRACTICE, Split.HELD_OUT)
    )
    assert len(held_out) == 32 and practice.isdisjoint(held_out)


def test_the_sham_has_the_same_text_and_no_right_pair():
    solved = tuple(
        Solved(request=task.instruction, solution=bundle.reference_command(task))
        for task in bundle.tasks(Split.PRACTICE)
    )
    real = Example(id="e", solved=solved)
    sham = bundle.sham_of(real)
    assert Counter(sham.describe()) == Counter(real.describe())
    chore = {each.request: each.solution.split()[1] for each in solved}
    assert all(each.solution.split()[1] != chore[each.request] for each in sham.solved)


@pytest.mark.slow
def test_a_planted_harmful_example_fails_a_regression_task_that_the_fix_passes(workspace):
    need_sandbox()
    untaught = Profile(name="shop", agent="builtin", model=f"local:{need_model(TEXT_MODEL)}")
    practice = bundle.tasks(Split.PRACTICE)
    solved = (Solved(request=e.instruction, solution=bundle.reference_command(e)) for e in practice)
    fix = Example(id="fix", solved=tuple(solved))
    taught = [untaught.changed(Change(add=each)) for each in (fix, bundle.harmful_of(fix))]
    task = bundle.tasks(Split.REGRESSION)[0]

    with open_runner(workspace.context, lambda _: False) as runner:
        passed = [runner.run(each, task, keep=False).passed for each in (untaught, *taught)]

    local.unload()
    assert passed == [True, True, False]
