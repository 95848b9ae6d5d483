"""GitHub Issues, through `gh api`, which knows the repository and the user's login."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from woodshed.core.errors import WoodshedError
from woodshed.core.records import Record
from woodshed.core.trackers import Issue, IssueDraft
from woodshed.integrations import git
from woodshed.integrations.trackers.program import ask

T = TypeVar("T")

_ISSUES = "repos/{owner}/{repo}/issues"
_MENTION = re.compile(
    r"\bgh issue (?:view|develop|edit|close|comment) #?(\d+)\b(?!.* (?:-R|--repo))"
)
_MAX_TITLE_CHARS = 256


class _Issue(Record, frozen=True, kw_only=True):
    number: int
    html_url: str
    state: str
    body: str | None = None

    @property
    def issue(self) -> Issue:
        return Issue(id=str(self.number), url=self.html_url, closed=self.state == "closed")


class _Found(Record, frozen=True, kw_only=True):
    items: list[_Issue]
    incomplete_results: bool = False


class GitHubTracker:
    name = "github"
    publishes = True

    def is_used_in(self, root: Path) -> bool:
        checkout = git.checkout_of(root)
        return checkout is not None and checkout.project.startswith("github.com/")

    def find(self, root: Path, marker: str) -> Issue | None:
        """Search lags behind new issues, so the latest are read as well."""
        latest = _api(root, [f"{_ISSUES}?state=all&per_page=100"], list[_Issue])
        query = f"q=repo:{{owner}}/{{repo}} is:issue in:body {marker}"
        if issue := _holding(marker, latest):
            return issue
        found = _api(root, ["search/issues", "--method", "GET", "--field", query], _Found)
        if found.incomplete_results and not found.items:
            raise WoodshedError("GitHub's search timed out, so the issue may exist. Try again.")
        return _holding(marker, found.items)

    def has(self, root: Path, issue_id: str) -> bool:
        if not issue_id.isdecimal():
            return False
        try:
            _api(root, [f"{_ISSUES}/{issue_id}"], _Issue)
        except WoodshedError as error:
            if not re.search(r"HTTP 4(?:04|10)", str(error)):
                raise
            return False
        return True

    def mentions(self, commands: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(each for line in commands for each in _MENTION.findall(line)))

    def create(self, root: Path, draft: IssueDraft) -> Issue:
        link = f"\nDiscovered from #{draft.discovered_from}\n" if draft.discovered_from else ""
        issue = {
            "title": draft.title[:_MAX_TITLE_CHARS],
            "body": draft.body + link,
            "labels": draft.tags,
        }
        arguments = [_ISSUES, "--method", "POST", "--input", "-"]
        return _api(root, arguments, _Issue, json.dumps(issue)).issue


def _holding(marker: str, issues: Iterable[_Issue]) -> Issue | None:
    return next((each.issue for each in issues if marker in (each.body or "")), None)


def _api(root: Path, arguments: list[str], reply: type[T], given: str = "") -> T:
    how_to_get = "Install the GitHub CLI, and run `gh auth login`."
    return ask(root, ["gh", "api", *arguments], reply, how_to_get, given)
