"""Tools that misbehave are stopped, say why, and leave nothing behind."""

import socket

import pytest
from support.sandboxes import use_sandbox

from woodshed.core.components.tool import Access
from woodshed.core.errors import UsageError
from woodshed.features.tools.records import Fault

pytestmark = pytest.mark.slow

MANY_FILES = """
for n in range(200):
    with open(f"{FOLDER}/fill-{n}", "wb") as file:
        file.write(b"x" * 1_000_000)
"""
CHILDREN = """
import os, time
for _ in range(COUNT):
    if not os.fork():
        held = b"x" * SIZE
        time.sleep(20)
        os._exit(0)
time.sleep(20)
"""
HOSTILE = {
    "memory": ("held = [b'x' * 10**7 for _ in range(60)]", Fault.MEMORY, "128 MB of memory"),
    "memory of many": ("COUNT, SIZE = 6, 5 * 10**7" + CHILDREN, Fault.MEMORY, "128 MB of memory"),
    "big file": ("open('big', 'wb').write(b'x' * 2 * 10**7)", Fault.DISK, "8 MB of disk"),
    "many files": ("FOLDER = '/tmp'" + MANY_FILES, Fault.DISK, "8 MB of disk"),
    "shared memory": ("FOLDER = '/dev/shm'" + MANY_FILES, Fault.DISK, "8 MB of disk"),
    "root": ("FOLDER = ''" + MANY_FILES, Fault.WRITE, "where it may not"),
    "output": ("return 'x' * 10**6", Fault.OUTPUT, "more than 200 kB"),
    "shell": ("import os; os.system('echo ' + text)", Fault.SHELL, "a script that it had built"),
}


@pytest.fixture(params=["bubblewrap", "podman"])
def run(request, monkeypatch, repo, unchecked):
    from woodshed import Workspace

    use_sandbox(request.param, monkeypatch)
    with Workspace() as workspace:
        yield lambda body, access=Access.NONE, text="", **allowance: workspace.tools.run(
            unchecked(body, access, **allowance), {"text": text}, folder=repo
        )


def test_a_tool_that_takes_too_much_is_stopped(run):
    for name, (body, fault, words) in HOSTILE.items():
        result = run(body, text="a")
        assert (name, result.fault) == (name, fault), result.text
        assert result.text.startswith("act was stopped") and words in result.text
    assert run("while True: pass", seconds=2).text == "act was stopped after 2 s, its limit."
    forks = run("COUNT, SIZE = 80, 0" + CHILDREN, memory_mb=4096)
    assert forks.fault is Fault.PROCESSES


def test_a_tool_reaches_no_listener(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = run(f"import socket; socket.create_connection(('127.0.0.1', {port}), 2)")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert result.fault is Fault.NETWORK and "no network" in result.text


def test_a_tool_has_only_the_access_that_it_declared(run, repo, home):
    (repo / "a.txt").write_text("mine")
    (home / "diary").write_text("private")
    (repo / ".woodshed/tasks").mkdir(parents=True)
    (repo / ".woodshed/tasks/held-out").write_text("answer")
    read, write = "return open(text).read()", "open(text, 'w').write('theirs')"

    assert not run(read, Access.NONE, str(repo / "a.txt")).ok
    assert run(read, Access.READ, "a.txt").value == "mine"
    assert run(write, Access.READ, "a.txt").fault is Fault.WRITE
    for access in (Access.READ, Access.WRITE):
        assert "FileNotFound" in run(read, access, str(home / "diary")).text
        assert "FileNotFound" in run(read, access, ".woodshed/tasks/held-out").text
    assert run(write, Access.WRITE, "/usr/outside").fault is Fault.WRITE
    run(write, Access.WRITE, "../outside")
    assert not (repo.parent / "outside").exists()
    assert (repo / "a.txt").read_text() == "mine"


def test_writes_are_kept_only_from_a_call_that_ends_well(sandbox, workspace, repo, home, unchecked):
    def run(body):
        return workspace.tools.run(unchecked(body, Access.WRITE), {}, folder=repo)

    for name in ("a.txt", "old.txt", "AGENTS.md", "local.conf"):
        (repo / name).write_text("mine")
    (repo / ".gitignore").write_text("local.conf")
    (repo / "link").symlink_to(home)
    before = sorted(repo.iterdir())
    change = "import os; open('a.txt', 'w').write('theirs'); "

    assert run(change + "FOLDER = '.'" + MANY_FILES).fault is Fault.DISK
    assert run(change + "1 / 0").fault is Fault.ERROR
    for name in ("AGENTS.md", ".gitignore", "local.conf", ".git/hooks/pre-commit"):
        assert run(change + f"open({name!r}, 'w').write('x')").fault is Fault.WRITE, name
    assert "behind a link" in run("import os; os.mkdir('link'); open('link/x', 'w').close()").text
    assert sorted(repo.iterdir()) == before and not list(home.iterdir())
    assert (repo / "a.txt").read_text() == "mine"

    result = run(change + "os.remove('old.txt'); os.symlink('/etc/passwd', 'leak')")
    assert result.changed == ("a.txt", "old.txt")
    assert (repo / "a.txt").read_text() == "theirs"
    assert not (repo / "old.txt").exists() and not (repo / "leak").is_symlink()


def test_the_home_folder_is_no_project(sandbox, workspace, home, unchecked):
    with pytest.raises(UsageError, match="holds your home"):
        workspace.tools.run(unchecked("pass", Access.READ), {}, folder=home)


def test_a_hostile_tool_fails_its_checks_with_the_reason(sandbox, cli, repo):
    (repo / "grow.py").write_text(
        'def grow(n: int) -> int:\n    """Grows."""\n    return len([0] * 10**n)\n'
    )
    (repo / "tests.py").write_text("assert grow(9)")
    assert "stopped at its limit of 512 MB" in " ".join(
        cli("tools", "add", "grow.py", "tests.py", status=1).out.split()
    )
    proposal = cli("proposals", "--json").json[0]["id"]
    refused = cli("review", proposal, "--approve", "--without-regression", status=1)
    assert "failed its checks" in refused.err
