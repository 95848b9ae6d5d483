import pytest
from support.transcripts import Claude


def test_with_no_history_the_report_is_a_sample_that_is_not_stored(cli):
    shown = cli("improve").out

    assert "~/.claude/projects" in shown
    assert "SAMPLE" in shown
    assert "Fix: Run" in shown
    assert cli("runs", "--json").json == cli("proposals", "--json").json == []


@pytest.mark.parametrize(("columns", "lines"), [(80, 24), (120, 40), (60, 20)])
def test_the_report_fits_the_screen_and_ends_with_the_next_command(
    cli, repo, logs, monkeypatch, columns, lines
):
    for day in (1, 2):
        run = Claude(repo, day)
        for tool in "abcdefgh":
            run.bash(f"{tool} sync", "error: it needs a profile " * 9, 1).bash(
                f"{tool} sync --profile"
            )
        run.save(logs)
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("LINES", str(lines))

    shown = cli("improve").out.splitlines()

    assert len(shown) < lines
    assert max(map(len, shown)) <= columns
    assert shown[-1].endswith("woodshed review")


def test_transcript_text_stays_text_in_the_terminal(cli, repo, logs):
    error = "error: [bold red]x[/nope] :smile: \x1b]0;title\x07\x1b[2J\u202e"
    for day in (1, 2):
        Claude(repo, day).bash("x up", error, 1).bash("x up --local").save(logs)

    shown = cli("improve").out + cli("review").out

    assert "[bold red]x[/nope] :smile:" in shown
    assert not set(shown) & set("\x1b\x07\u202e")


def test_ids_that_match_nothing_and_wrong_usage_are_told_apart(cli, lesson):
    assert "No proposal has the id" in cli("apply", "%", status=1).err
    cli("improve", "--last", "0", status=2)
    cli("review", "--approve", status=2)
    assert "improve" in cli("--help").out
