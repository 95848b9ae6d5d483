"""Beads against a stand-in for `bd`; GitHub with the real `gh` against a stand-in for the API."""

import json
import os
import shutil
import socketserver
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from support.parts import ROOT, need
from support.transcripts import wrong_test_command


@pytest.fixture
def finding(workspace, repo, logs):
    for day in (1, 2, 3):
        run = wrong_test_command(repo, day)
        run.user(f"Now issue {day}").bash("bd update app-7 --claim").bash("gh issue view 7")
        run.save(logs)
    return workspace.improve().findings[0]


@pytest.fixture
def beads(repo, tmp_path, monkeypatch):
    """Returns the issues that were created beside 60 older ones."""
    program = tmp_path / "bin/bd"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/tests/support/bd.py" "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    database = repo / ".beads/db.json"
    database.parent.mkdir()
    database.write_text(json.dumps([{"id": f"app-{n}", "status": "open"} for n in range(1, 61)]))
    return lambda: json.loads(database.read_text())[60:]


def settings(repo, text):
    (repo / ".woodshed").mkdir(exist_ok=True)
    (repo / ".woodshed/settings.toml").write_text(f"[tracker]\n{text}")


@pytest.mark.parametrize("envelope", ["0", "1"])
def test_a_finding_is_filed_once_with_analysis_tags_threads_and_origin(
    finding, beads, cli, monkeypatch, envelope
):
    monkeypatch.setenv("BD_JSON_ENVELOPE", envelope)
    assert "discovered from app-7" in cli("findings", "file", finding.id[:6]).out
    assert cli("findings", "file", finding.id, "--json").json["created"] is False
    [issue] = beads()
    assert issue["labels"] == ["woodshed", "failure", "severity:medium"]
    assert issue["dependencies"] == [{"type": "discovered-from", "depends_on_id": "app-7"}]
    for part in (finding.impact, finding.fix.text, *(each.native_id for each in finding.threads)):
        assert part in issue["description"]
    assert "app-61" in cli("findings", "show", finding.id).out


def test_a_teammates_closed_issue_is_found(finding, beads, repo, cli):
    path = repo / ".beads/db.json"
    theirs = {"id": "app-61", "status": "closed", "external_ref": f"woodshed-{finding.id}"}
    path.write_text(json.dumps([*json.loads(path.read_text()), theirs]))
    assert "already beads issue app-61 (closed)" in cli("findings", "file", finding.id).out
    assert beads() == [theirs]


@pytest.mark.parametrize(
    "fault, cause",
    [("locked", "database is locked"), ("garbled", "unexpected"), ("lost reply", "commit failed")],
)
def test_a_failing_tracker_is_named_and_never_causes_a_duplicate(
    finding, beads, repo, cli, fault, cause
):
    (repo / ".beads/fault").write_text(fault)
    assert cause in cli("findings", "file", finding.id, status=1).err
    (repo / ".beads/fault").unlink()
    cli("findings", "file", finding.id)
    assert len(beads()) == 1


def test_filing_at_the_same_moment_creates_one_issue(finding, beads, workspace):
    with ThreadPoolExecutor() as pool:
        filed = list(pool.map(workspace.findings.file, [finding.id] * 3))
    assert sum(each.created for each in filed) == len(beads()) == 1


def test_an_unknown_origin_or_a_dry_run_creates_nothing(finding, beads, cli):
    cli("findings", "file", finding.id, "--discovered-from", "app-99", status=2)
    assert "## Threads" in cli("findings", "file", finding.id, "--dry-run").out
    assert beads() == []


def test_a_missing_tracker_says_how_to_get_it(finding, cli, monkeypatch, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install Beads" in cli("findings", "file", finding.id, status=1).err


def test_filing_is_automatic_only_when_switched_on(finding, beads, repo, cli):
    cli("improve")
    assert beads() == []
    settings(repo, 'auto_file = true\nmin_severity = "medium"')
    cli("improve")
    cli("improve")
    assert len(beads()) == 1


class GitHub(BaseHTTPRequestHandler):
    """The four endpoints. Like the real one, search knows nothing of the newest issues."""

    def do_GET(self):
        url, issues = urlsplit(self.path), self.server.issues
        if url.path == "/search/issues":
            scope, *_, word = parse_qs(url.query)["q"][0].split()
            indexed = issues[:-100] if scope == "repo:team/app" else []
            self.reply({"items": [each for each in indexed if word in each["body"]]})
        elif url.path == "/repos/team/app/issues":
            self.reply(issues[::-1][:100])
        elif (number := int(url.path.rpartition("/")[2])) <= len(issues):
            self.reply(issues[number - 1])
        else:
            self.reply({"message": "Not Found"}, 404)

    def do_POST(self):
        size = self.headers["Content-Length"]
        body = b"" if size is None else self.rfile.read(int(size))
        while size is None and (chunk := int(self.rfile.readline(), 16)):
            body += self.rfile.read(chunk + 2)[:-2]
        self.reply(add_issue(self.server.issues, **json.loads(body)), 201)

    def reply(self, value, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


def add_issue(issues, **fields):
    number = len(issues) + 1
    url = f"https://example.com/team/app/issues/{number}"
    issues.append({"number": number, "html_url": url, "state": "open", "body": ""} | fields)
    return issues[-1]


@pytest.fixture
def github(home, repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{ROOT / '.tools/gh/usr/bin'}{os.pathsep}{os.environ['PATH']}")
    need(shutil.which("gh"), "no gh: run scripts/parts/gh.sh")
    with tempfile.TemporaryDirectory() as folder:
        server = socketserver.UnixStreamServer(f"{folder}/api", GitHub)
        server.issues = []
        for _ in range(7):
            add_issue(server.issues)
        Path(folder, "config.yml").write_text(f"http_unix_socket: {folder}/api\n")
        monkeypatch.setenv("GH_CONFIG_DIR", folder)
        monkeypatch.setenv("GH_HOST", "github.localhost")
        monkeypatch.setenv("GH_REPO", "github.localhost/team/app")
        monkeypatch.setenv("GH_TOKEN", "dummy")
        monkeypatch.setenv("GH_NO_UPDATE_NOTIFIER", "1")
        settings(repo, 'name = "github"')
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.issues
        server.shutdown()
        server.server_close()


@pytest.mark.slow
def test_github_shows_the_issue_and_asks_before_publishing(finding, github, cli):
    assert "## Evidence" in cli("findings", "file", finding.id, typed="n\n", status=1).err
    cli("findings", "file", finding.id, "--discovered-from", "#99", "--yes", status=2)
    assert len(github) == 7
    for _ in range(2):
        assert "issues/8" in cli("findings", "file", finding.id, "--yes").out
    assert len(github) == 8 and "Discovered from #7" in github[7]["body"]
    assert "woodshed" in github[7]["labels"]


@pytest.mark.slow
def test_github_finds_an_old_issue_by_search(finding, github, cli):
    github[2]["body"] = f"Reference: woodshed-{finding.id}"
    for _ in range(150):
        add_issue(github)
    filing = cli("findings", "file", finding.id, "--yes", "--json").json
    assert (filing["created"], filing["issue"]["id"]) == (False, "3")


@pytest.mark.slow
def test_a_repositorys_settings_alone_publish_nothing(finding, github, repo, cli, caplog):
    settings(repo, 'name = "github"\nauto_file = true\nmin_severity = "low"')
    cli("improve")
    assert len(github) == 7 and "once you have filed one" in caplog.text
