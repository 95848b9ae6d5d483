"""A project's own ways, from transcripts to skills and tools."""

import pytest
from support.transcripts import Claude

from woodshed.core.components.tool import Access
from woodshed.core.opportunities import opportunity_of
from woodshed.core.plans.statements import statements
from woodshed.core.proposals import Checks
from woodshed.core.reactions import verdict
from woodshed.features.tools.modules import tool_of
from woodshed.features.tools.static import analyse


def found(workspace, kind="strategy"):
    workspace.improve()
    return [each for each in workspace.findings.list() if each.kind == kind]


@pytest.fixture
def everyday(repo, logs):
    for day in range(1, 15):
        run = Claude(repo, day).user("Fix it").edit(f"src/part{day % 3}.py").edit("lib/shared.py")
        run.bash("ruff check .", "All checks passed").bash("pytest", "3 passed").save(logs)


def test_what_follows_a_change_to_certain_files_becomes_a_skill(workspace, repo, logs, everyday):
    for day in range(1, 6):
        run = Claude(repo, day).user("New field").edit(f"api/v{day}.proto")
        run.bash(f"buf generate api/v{day}.proto 2>&1 | tail -3").bash("pytest", "3 passed")
        run.save(logs)

    [strategy] = found(workspace)
    [draft] = workspace.proposals.draft(strategy.id)

    assert strategy.title == "When you change `api/*.proto`, run `buf generate FILES`"
    steps = draft.proposal.change.add.steps
    assert [each.command for each in steps] == [None, "buf generate {{files}}", "pytest"]
    assert "Of 14 other changes, 0 did" in draft.proposal.rationale
    assert opportunity_of(strategy).template == "buf generate {{path}} && pytest"


def test_a_migration_is_told_once_with_the_counter_that_it_needs(workspace, repo, logs, everyday):
    for day in range(1, 6):
        run = Claude(repo, day).user("New column").edit(f"db/migrations/{day}_x.sql")
        edit = {"old_string": f"LATEST = {day - 1}", "new_string": f"LATEST = {day}"}
        run.call("Edit", {"file_path": f"{repo}/app/schema.py", **edit}).save(logs)

    assert [each.title for each in found(workspace)] == [
        "When you add to `db/migrations/*.sql`, raise `LATEST = N` in `app/schema.py`"
    ]


def test_a_release_is_followed_across_requests(workspace, repo, logs):
    for day in range(1, 4):
        run = Claude(repo, day).user("Bump").bash("make bump").edit(f"changes/1.{day}.md")
        run.user("Ship it").bash(f"git commit -am \"$(cat <<'EOF'\nv{day}\nEOF\n)\"")
        run.bash(f"git tag -l && git tag v1.{day} && git push --tags").save(logs)

    [draft] = workspace.proposals.draft(found(workspace)[0].id)

    assert [each.command or each.name for each in draft.proposal.change.add.steps] == [
        "make bump",
        "Add to `changes/*.md`.",
        "Commit the result.",
        "git tag {{number}}",
        "git push --tags",
    ]


def test_one_afternoon_and_code_that_changes_together_are_no_routine(
    workspace, repo, logs, everyday
):
    for day in range(1, 6):
        Claude(repo, 20).user("Draw").edit("art/logo.svg").bash("make icons").save(logs)
        Claude(repo, day).user("Route").edit("web/page.py").edit("server/route.py").save(logs)

    assert found(workspace) == []


def test_orderings_of_one_chain_are_one_opportunity(workspace, repo, logs):
    for day, order in enumerate(["abc"] * 4 + ["bac"] * 3 + ["abcd"] * 3, 1):
        run = Claude(repo, day).user("Check")
        for job in order:
            run.bash(f"make {job}")
        run.bash("gh pr list | jq '.[]' | sort").bash("nl -ba a.py | sed -n '1,9p;20,29p'")
        run.save(logs)

    assert len(found(workspace, "opportunity")) == 1


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("conda run -n app --no-capture-output ruff check .", "ruff check"),
        ("pnpm --filter web test", "pnpm test"),
        ("mise x shfmt -- shfmt -w a.sh", "shfmt"),
        ("make -C docs html", "make html"),
    ],
)
def test_a_job_is_known_through_its_runner(line, name):
    assert [each.name for each in statements(line)] == [name]


@pytest.mark.parametrize(
    ("said", "score"),
    [
        ("This task was successful", 1),
        ("This fix didn't work", 0),
        ("The task failed.", 0),
        ("Check whether the task was successful", None),
    ],
)
def test_a_person_can_state_the_outcome(said, score):
    assert verdict(said) == score


def test_a_tool_may_parse_xml():
    source = (
        "import xml.etree.ElementTree as ET\n\ndef root_tag(text: str) -> str:\n"
        '    """Names the root."""\n    return ET.fromstring(text).tag\n'
    )
    tool = tool_of(source, "assert root_tag('<a/>') == 'a'", Access.NONE)

    assert analyse(tool).outcome is Checks.PASSED


def test_a_step_taken_in_whichever_package_changed_is_not_pinned_to_one(
    workspace, repo, logs, everyday
):
    for day, package in enumerate("aaaabb", 1):
        run = Claude(repo, day).user("New field").edit(f"plugins/{package}/v{day}.proto")
        run.bash(f"cd plugins/{package} && buf generate").save(logs)

    assert found(workspace) == []
