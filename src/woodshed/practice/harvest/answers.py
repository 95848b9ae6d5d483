"""Keeps a commit's answer out of the instruction, and looks for it where an agent could."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from woodshed.core.tasks import TESTS_FOLDER, File, Task
from woodshed.core.text import code, excerpt, one_line
from woodshed.practice.controls import Flaw, explain, probe
from woodshed.practice.runner import Runner

OPENING = "Make this change in the repository:"

_MIN_TELLING_LINE = 12
_MIN_WORDS = 3
_SHARE_THAT_TELLS = 0.8

_TRAILER = re.compile(
    r"(?i)^(?:[\w-]+-(?:by|id|on|to)|cc|refs?|see-also):|cherry picked from|^this reverts commit"
)
_POINTER = re.compile(
    r"(?i)\(?(?:\b(?:clos|fix|resolv)e?[sd]?:? +)?(?:\b(?:issue|PR):? +)?"
    r"(?:#\d+|\bgh-\d+|https?://\S+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b)\)?:?|\bissue +\d+:?"
)
_DEFINED = re.compile(r"\b(?:def|class|function|func|fn|struct|enum|type|interface) +(\w+)")
_TEST_TITLE = re.compile(
    r"(?:\b(?:def|func) +(?=[tT]est)|\bfn +(?=\w+\(\) *(?:\{|->)))(\w+)"
    r"|\b(?:it|test)\(\s*(['\"`])((?:(?!\2).){3,200})\2"
)


def added_lines(before: str, after: str) -> list[str]:
    """Lines that the file did not have anywhere, without their indentation."""
    old = {line.strip() for line in before.split("\n")}
    lines = dict.fromkeys(line.strip() for line in after.split("\n"))
    return [line for line in lines if line and line not in old]


def telling(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if len(line) >= _MIN_TELLING_LINE and "\0" not in line]


def request_in(message: str, answer: Sequence[str]) -> str | None:
    """The message without names, links or lines of the answer. None if too little is left."""
    secret = telling(answer)
    lines = [
        _POINTER.sub("", line).rstrip()
        for line in message.split("\n")
        if not _TRAILER.search(line) and not any(each in line for each in secret)
    ]
    request = excerpt(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip(), 4000)
    return request if len(re.findall(r"[^\W\d]{2,}", request)) >= _MIN_WORDS else None


def instruction_for(
    request: str, old_code: str, answer: Sequence[str], test_lines: Sequence[str]
) -> str:
    """Hidden tests call new code by name, which no agent could guess, so the names are given."""
    used = set(re.findall(r"\w+", "\n".join(test_lines))) - set(_DEFINED.findall(old_code))
    names = dict.fromkeys(name for name in _DEFINED.findall("\n".join(answer)) if name in used)
    titles = [name or title for name, _, title in _TEST_TITLE.findall("\n".join(test_lines))]
    parts = [OPENING, request]
    if titles:
        listed = "\n".join(f"- {one_line(title)}" for title in titles[:12])
        parts.append(f"Tests that you cannot see will check it, among them:\n{listed}")
    if names:
        parts.append(f"The tests use these names: {', '.join(map(code, names))}.")
    return "\n\n".join(parts)


def leak_of(runner: Runner, task: Task, path: str, answer: Sequence[str]) -> Flaw | None:
    """Searches the workspace, and every file of the same name that the sandbox can see.

    An installed or vendored copy of the project is often newer than the commit.
    """
    lines = telling(answer)
    if not lines:
        return None
    name = shlex.quote(re.sub(r"([*?[\\])", r"\\\1", posixpath.basename(path)))
    search = f"""
        while IFS= read -r -d '' file; do
          found=$(grep -oFf {TESTS_FOLDER}/lines "$file" | sort -u | wc -l)
          if ((found * 100 >= {len(lines) * round(_SHARE_THAT_TELLS * 100)})); then
            echo "$file"; exit 1
          fi
        done < <({{
          find . \\( -name .git -o -name node_modules \\) -prune -o -type f -print0
          find / \\( -path /proc -o -path /sys -o -path /dev \\) -prune \\
            -o -type f -name {name} -print0
        }} 2>/dev/null | xargs -0 grep -lIZFf {TESTS_FOLDER}/lines)
    """
    attempt = probe(runner, task, search, [File(path="lines", content="\n".join(lines).encode())])
    if attempt.passed:
        return None
    if not attempt.counts:
        return explain(attempt, "it could not be run")
    return Flaw(reason="an agent could find the answer", detail=one_line(attempt.detail, 200))
