"""Reads pages as a person would, and fills a store for them to show."""

import re
from html import unescape
from urllib.parse import urldefrag, urljoin

from support.transcripts import Claude, wrong_test_command
from woodshed.core.records import now
from woodshed.features.jams import tables
from woodshed.features.jams.records import Effort, Jam, Scoring, Submission, SubmissionStatus

OTHER = "/work/payroll"


def links(address, page):
    found = map(unescape, re.findall(r'<a [^>]*href="([/?][^"]*)', page))
    return [urldefrag(urljoin(address, each)).url for each in found]


def crawl(client):
    """Every page that links lead to."""
    found, todo = {}, ["/"]
    while todo:
        if (address := todo.pop()) not in found:
            found[address] = client.page(address)
            todo += links(address, found[address])
    return found


def text(page):
    """Of `<main>`, on one line."""
    main = re.search(r"(?s)<main.*</main>", page)[0]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", re.sub("</?code>", "", main))).split())


def figures(page):
    """The large ones, by label."""
    return dict(re.findall(r"<div><dt>([^<]+)</dt><dd>([^<]*)</dd>", page))


def rows(page):
    """The ids that its rows lead to."""
    return re.findall(r'data-row href="/\w+/([^"]+)"', page)


def priced(run):
    for record in run.records:
        if record["type"] == "assistant":
            record["message"]["model"] = "claude-sonnet-4-5"
    return run


def two_projects(repo, logs):
    """Each has a mistake of its own, and they share one whose cause is the machine."""
    for day in (1, 2, 3, 40, 41):
        ours = wrong_test_command(repo, day)
        theirs = Claude(OTHER, day).user("List the salaries")
        theirs.bash("make salaries", "make: *** No rule to make target 'salaries'.  Stop.", 2)
        theirs.bash("make -C tools salaries", "Done")
        for run, script in ((ours, "manage.py"), (theirs, "salaries.py")):
            run.bash(f"python {script}", "bash: python: command not found", 127)
            priced(run.bash(f"python3 {script}", "Done")).save(logs)


def jam_with_a_loser(workspace, run):
    """`ada` passes, `bob` fails, and no run of `cy` counts."""
    jam = Jam(
        id="5eed",
        name="tidy",
        project=workspace.context.projects()[0],
        goal="Delete the merged branches.",
        checks=("none is left",),
        task_digest="d",
        scoring=Scoring(),
        roster=("ada", "bob", "cy"),
        rounds=1,
        path="tidy.toml",
        checksum="c",
        created_at=now(),
    )
    shared = {"jam": jam.id, "checksum": "c", "version": 1, "agent": "a", "digest": "d", "run": run}
    effort = Effort(approvals=0, duration=1, tool_calls=2, tokens=10)
    entries = {
        "ada": {"passed": True, "status": SubmissionStatus.CURRENT_BEST},
        "bob": {
            "passed": False,
            "status": SubmissionStatus.FAILED,
            "check_output": "old-1 is left",
        },
    }
    with workspace.context.store.write() as db:
        tables.put(db, jam, "tester")
        for name, fields in entries.items():
            entry = Submission(
                id=name,
                profile=name,
                created_at=now(),
                effort=effort,
                score=0.2,
                **shared,
                **fields,
            )
            tables.put_submission(db, entry, "tester", "entered")
    return jam
