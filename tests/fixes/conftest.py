import pytest
from support.teammates import Person
from support.transcripts import wrong_test_command


@pytest.fixture
def ana(tmp_path, repo, cli, git, monkeypatch):
    person = Person(tmp_path / "ana", repo, cli, git, monkeypatch)
    person.commit({"AGENTS.md": "# Shop\n\nKeep commits small.\n"})
    return person


@pytest.fixture
def clone(tmp_path, cli, git, monkeypatch):
    """Gives a new teammate, with an empty store, what someone has committed."""

    def make(name, source, *options):
        folder = tmp_path.resolve() / f"{name}'s clone"
        git(tmp_path, "clone", *options, source.repo.as_uri(), folder)
        git(folder, "remote", "set-url", "origin", "git@example.com:team/app.git")
        return Person(tmp_path / name, folder, cli, git, monkeypatch)

    return make


@pytest.fixture
def drafts():
    """Has someone's agent run `npm test` in vain. Gives the id of each kind of fix that waits."""

    def make(person):
        for day in (1, 2, 3):
            wrong_test_command(person.repo, day).save(person.logs)
        person("improve")
        return {each["kind"]: each["id"] for each in person.waiting()}

    return make
