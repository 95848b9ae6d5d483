import pytest
from support.sandboxes import use_sandbox
from support.team import WorkerPool


@pytest.fixture
def pool(tmp_path, monkeypatch):
    use_sandbox("bubblewrap", monkeypatch)
    with WorkerPool(tmp_path) as started:
        yield started


@pytest.fixture
def write(repo):
    def save(name, text):
        (repo / ".woodshed").mkdir(exist_ok=True)
        (repo / ".woodshed" / name).write_text(text)

    return save
