"""A command that agents keep typing becomes a tool, with no model."""

import subprocess

import pytest
from support.transcripts import Claude

from woodshed.core.components.plan import Parameter
from woodshed.core.opportunities import Opening, Opportunity, Use
from woodshed.features.tools.by_rule import wrap
from woodshed.features.tools.modules import UnusableError

PIPELINE = "grep -rn {} src | cut -d: -f1 | sort | uniq -c"


@pytest.fixture
def finding(cli, repo, logs):
    (repo / "src").mkdir()
    (repo / "src/a.py").write_text("# TODO one\n# TODO two\n# FIXME\n# it's $(odd); really\n")
    (repo / "src/b.py").write_text("# HACK\n# TODO three\n")
    for day, word in enumerate(["TODO", "FIXME", "HACK"], 1):
        line = PIPELINE.format(word)
        output = subprocess.run(line, shell=True, capture_output=True, text=True).stdout
        Claude(repo, day).user("Where is the debt?").bash(line, output).save(logs)
    cli("improve")
    return next(
        each["id"] for each in cli("findings", "--json").json if each["kind"] == "opportunity"
    )


@pytest.mark.slow
def test_a_mined_pipeline_becomes_a_working_tool(sandbox, cli, repo, workspace, finding):
    (repo / "src/b.py").write_text("# HACK\n# HACK\n# TODO three\n")
    [proposal] = cli("propose", finding, "--json").json
    assert [(each["step"], each["outcome"]) for each in proposal["results"]] == [
        ("static analysis", "passed"),
        ("tests", "passed"),
        ("replay", "passed"),
        ("benchmark", "passed"),
    ]
    name = "grep_cut_sort_uniq"
    assert "No live tool" in cli("tools", "call", name, "name=TODO", status=1).err
    assert "--without-regression" in cli("review", proposal["id"], "--approve", status=1).err

    shown = cli("review", proposal["id"], "--approve", "--without-regression").out
    for part in ("subprocess.run(", "is_never_shell_syntax", "3 of 3 recorded uses", "no network"):
        assert part in " ".join(shown.split())
    cli("apply", proposal["id"])

    def call(value, **more):
        return cli("tools", "call", name, f"name={value}", **more)

    assert call("TODO").out.split() == ["2", "src/a.py", "1", "src/b.py"]
    assert call("it's $(odd); really").out.split() == ["1", "src/a.py"]
    assert call("no such text").out.strip() == ""
    assert "must match" in call("--include=x", status=1).err
    assert workspace.models.calls() == []

    [node] = [each for each in workspace.graph.around(finding).nodes if each.kind == "tool"]
    assert node.data["provenance"]["proposal"] == proposal["id"]
    assert node.data["performance_metrics"]["calls"] == 4
    assert f"from finding {finding}" in cli("tools", "show", name).out
    cli("rollback", proposal["id"])
    assert cli("tools", "--json").json == workspace.graph.tools() == []
    assert "is rolled_back" in cli("propose", finding).out


@pytest.mark.slow
def test_a_pipeline_that_does_nothing_here_has_not_passed(sandbox, cli, repo, finding):
    (repo / "src").rename(repo / "lib")
    [proposal] = cli("propose", "--kind", "tool", "--json").json
    assert proposal["checks"] == "failed" and proposal["results"][-1]["step"] == "replay"
    (repo / "lib").rename(repo / "src")
    assert cli("tools", "check", proposal["id"], "--json").json["checks"] == "passed"


@pytest.mark.slow
def test_a_sequence_becomes_one_tool(sandbox, cli, repo, logs, workspace, go_live):
    for name, line in {"gen": "echo $1 > made.txt", "pack": "cat made.txt", "ship": ":"}.items():
        (repo / f"{name}.sh").write_text(line)
    for day, word in enumerate(["red", "green", "blue"], 1):
        run = Claude(repo, day).user("Release it").bash(f"bash gen.sh {word}")
        run.bash("bash pack.sh", word).bash("bash ship.sh").save(logs)
    cli("improve")
    [made] = workspace.tools.draft()
    assert not (repo / "made.txt").exists()
    tool = go_live(made)
    assert workspace.tools.call(tool.name, {"name": "pink"}).text == "pink\n\nChanged: made.txt"


@pytest.mark.parametrize(
    "template",
    [
        "{{text}} src | sort | uniq",
        "ls | xargs {{text}} | sort",
        "ls | xargs -n 1 sh -c {{text}} | sort",
        "timeout 5 bash -lc {{text}} | sort | uniq",
        "cat a | sed {{text}} | sort",
        "cat a | awk -F ':' {{text}} | sort",
        "cat a | python3 -c {{text}}",
        "find . -exec {{text}} {} + | sort | uniq",
        "git -c {{text}} log | sort | uniq",
    ],
)
def test_a_parameter_that_would_be_run_is_refused(template):
    use = Use(run="r", event="e", command="", arguments={"text": "a"})
    parameters = (Parameter(name="text", examples=("a", "b")),)
    found = Opportunity(
        opening=Opening.PIPELINE, template=template, parameters=parameters, uses=(use,)
    )
    with pytest.raises(UnusableError, match="must stay data"):
        wrap(found, ())
