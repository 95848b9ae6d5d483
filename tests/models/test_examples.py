"""Examples drafted from real-shaped transcripts, and their way into the repository and out."""

import json

from support.transcripts import Claude

from woodshed.core.examples import most_alike


def stumble(repo, day, request):
    run = Claude(repo, day).user(request)
    run.bash("npm test", 'npm error Missing script: "test"', 1)
    run.bash("cat package.json", "{}")
    return run.bash("pnpm vitest run", "Tests  12 passed (12)")


def test_only_requests_that_commands_solved_become_examples(cli, repo, logs):
    stumble(repo, 1, "Run the unit tests").save(logs)
    stumble(repo, 2, "Do the tests pass?").save(logs)
    stumble(repo, 3, "Add a search box").edit().save(logs)
    stumble(repo, 4, "Test with ghp_" + "a1B2" * 9).save(logs)
    cli("improve")
    assert "example" not in [each["kind"] for each in cli("proposals", "--json").json]

    cli("propose", "--kind", "example")
    [proposal] = [each for each in cli("proposals", "--json").json if each["kind"] == "example"]
    assert "+Run the unit tests → `pnpm vitest run`" in proposal["diff"]
    cli("review", proposal["id"], "--approve")
    cli("apply", proposal["id"])
    files = [json.loads(each.read_text()) for each in repo.glob(".woodshed/examples/*")]
    assert sorted((each["request"], each["solution"]) for each in files) == [
        ("Do the tests pass?", "pnpm vitest run"),
        ("Run the unit tests", "pnpm vitest run"),
    ]
    cli("rollback", proposal["id"])
    assert [each.name for each in repo.iterdir()] == [".git"]


def test_the_most_alike_come_first_and_strangers_never():
    solved = [("Deploy the api", "a"), ("Deploy the api to staging", "b"), ("Format code", "c")]
    assert [s for _, s in most_alike("deploying our API to staging", solved * 2)] == ["b", "a"]
    assert most_alike("", solved) == most_alike("Why is the sky blue?", solved) == []


def test_a_requests_arguments_neither_hide_a_likeness_nor_make_one():
    solved = [('Tag the commit "deploy to staging" as 1.2', "tag")]
    assert most_alike('Tag commit "a long and quite different subject line" as 7.0.1', solved)
    assert not most_alike("Deploy 1.2 to staging", solved)
