from support.formats import FORMATS, REQUEST
from support.pages import rows, text
from support.transcripts import Claude, Codex, wrong_test_command


def test_runs_are_searched_and_filtered(owner, workspace, repo, logs):
    wrong_test_command(repo, 1).save(logs)
    Claude(repo, 2).user("Übersetze die Seite").bash("pytest", "1 failed", 1).save(logs)
    Codex(repo, 3).user("Rename the search page").bash("ls").save(logs)
    workspace.observe([logs])
    third, second, first = (each.id for each in workspace.runs.list())
    for query, found in {
        "q=SEARCH": [third, first],
        "q=%C3%BCbersetze+seite": [second],
        "q=%25": [],
        "client=codex": [third],
        "outcome=failure": [second],
        "outcome=unknown": [third],
        "from=2026-03-02": [third, second],
        "from=2026-03-01&to=2026-03-02&q=search": [first],
    }.items():
        assert rows(owner.page(f"/runs?{query}")) == found, query
    assert "not a day" in owner.get("/runs?from=yesterday").text


def test_a_run_links_to_its_subagents_and_its_findings(owner, lesson, workspace, repo, logs):
    parent = workspace.runs.list()[0]
    child = Claude(repo, 3, parent.native_id).user("Look for the widget").bash("ls")
    child.records = [
        each | {"isSidechain": True, "uuid": f"child-{place}"}
        for place, each in enumerate(child.records)
    ]
    child.save(logs, "agent-a1.jsonl")
    workspace.observe()
    (subagent,) = (each.id for each in workspace.runs.list() if each.parent)
    page = owner.page(f"/runs/{parent.id}")
    assert f'href="/runs/{subagent}"' in page and f'href="/findings/{lesson.finding}"' in page
    assert f'href="/runs/{parent.id}"' in owner.page(f"/runs/{subagent}")
    assert subagent not in rows(owner.page("/runs")) and rows(owner.page("/runs?q=widget")) == [
        subagent
    ]


def test_a_run_opens_on_its_request_whoever_typed_it(owner, workspace, repo, logs):
    for name in ("swe-agent", "openhands v0", "openhands v1"):
        (logs / name).mkdir()
        (logs / name / "run.json").write_text(FORMATS[name].text([("ls", name, 0)]))
    Claude(repo).user(f"Implement the following plan:\n\n# {REQUEST}\n\n1. Add it.").save(logs)
    workspace.observe([logs])
    owner.post("/project", project="*")
    runs = rows(owner.page("/runs"))
    assert len(runs) == 4
    for run in runs:
        heading, timeline = text(owner.page(f"/runs/{run}")).split("Timeline")
        assert REQUEST in heading and REQUEST in timeline and "System" not in timeline
