"""A finding starts from the cause: the known ones, and a repository's own."""

import pytest
from support.failing import then

from woodshed.core.causes.catalogue import built_in, fault_in
from woodshed.core.signatures import read_output, signatures_in

OWN = """\
[[cause]]
name = "stale-fixtures"
lines = ['^fixture (?P<subject>\\w+) is older than its schema']
example = "fixture orders is older than its schema"
title = "Tests fail on the stale fixture {subject}"
fix = "After a change to a schema, run `make fixtures`."
"""


def test_each_known_cause_is_the_first_to_recognise_its_example():
    causes = built_in().causes
    told = [signatures_in(each.example, each.example_command)[0].cause for each in causes]

    assert [each and each.name for each in told] == [each.name for each in causes]
    assert not any(map(fault_in, causes))


@pytest.mark.parametrize(
    "before",
    [
        "  ✓ shows an error when the basket is empty (4 ms)",
        "(pass) checkout > fails when the card has expired",
        "--- PASS: TestErrorPath (0.00s)",
        " 12 |   throw new Error('cannot load the settings')",
        "warning: unable to read the cache",
    ],
)
def test_the_line_with_the_error_is_quoted(before):
    output = f"{before}\nfatal: the licence server refused us\n    at load (a.js:1:1)"

    assert read_output(output).message == "fatal: the licence server refused us"


def test_one_missing_program_is_one_finding_whatever_called_it(listed):
    findings = listed(
        then("buf lint", "zsh:1: command not found: buf"),
        then("make proto", "make: buf: No such file or directory\nmake: *** [proto] Error 127"),
        then("go generate", 'running "buf": exec: "buf": executable file not found in $PATH'),
        then("helm lint", "bash: helm: command not found"),
        then("helm list", "bash: helm: command not found"),
    )

    assert [(each.runs, "`buf`" in each.title) for each in findings] == [(3, True), (2, False)]


def test_a_broken_set_up_is_no_ordinary_red_test(diagnose):
    output = "FAIL cart.test.ts\nError: QUEUE_URL is required\nTests: 4 failed, 9 passed"

    [finding] = diagnose(*[then("npm test", output)] * 3)

    assert "QUEUE_URL" in finding.title


def test_a_pipe_does_not_hide_a_failure(diagnose):
    def script(run):
        run.bash("python3 -m mypy src 2>&1 | tail -3", "/usr/bin/python3: No module named mypy")
        run.bash("poetry run mypy src 2>&1 | tail -3", "Success: no issues found")

    [finding] = diagnose(script, script, script)

    assert "`poetry run mypy src`" in finding.fix.text


def test_a_backtick_in_powershell_continues_the_line(diagnose):
    def script(run):
        error = "Exit code 1\nerror: could not find `Cargo.toml`"
        run.call("PowerShell", {"command": "cargo build `\n --release"}, error, error=True)
        run.call(
            "PowerShell", {"command": "cargo build `\n --release --manifest-path a/Cargo.toml"}
        )
        run.call("PowerShell", {"command": 'git commit -m "One`n`nTwo"'}, "1 file changed")

    [finding] = diagnose(script, script)

    assert "`cargo build --release --manifest-path a/Cargo.toml`" in finding.fix.text


def test_a_path_that_is_there_from_another_folder_is_drift(diagnose):
    def script(run):
        run.bash("cd web && npm test", "3 passed")
        run.bash("cat api/app.py", "cat: api/app.py: No such file or directory", 1)
        run.bash(f"cat '{run.folder}/api/app.py'", "print(1)")

    def in_web(run):
        script(run)
        for record in run.records[3:]:
            record["cwd"] += "/web"

    [finding] = diagnose(in_web, in_web)

    assert "working directory" in finding.title
    assert "`web`" in finding.fix.text


def test_a_repository_adds_a_cause(diagnose, repo):
    (repo / ".woodshed").mkdir()
    (repo / ".woodshed/causes.toml").write_text(OWN.replace("\n", "\r\n"), "utf-8-sig")
    script = then("make test", "fixture carts is older than its schema")

    [finding] = diagnose(script, script)

    assert finding.title == "Tests fail on the stale fixture `carts`"
    assert finding.fix.text == "After a change to a schema, run `make fixtures`."


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("orders is older", "orders is newer", "none of `lines` matches `example`"),
        ("^fixture", "(?=x)fixture", "no valid pattern"),
        ("fix =", "fixx =", "did you mean `fix`"),
        ("title =", "# title =", "needs a title"),
    ],
)
def test_a_faulty_cause_is_named(cli, repo, old, new, told):
    (repo / ".woodshed").mkdir()
    (repo / ".woodshed/causes.toml").write_text(OWN.replace(old, new))

    assert told in " ".join(cli("diagnose", status=1).err.split())
