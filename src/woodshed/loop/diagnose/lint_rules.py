"""Finds the lint rules that the agent's own edits break in run after run."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from woodshed.core.checks import Purpose, purpose_of
from woodshed.core.detectors import History
from woodshed.core.events import Action, Event
from woodshed.core.findings import Finding, FindingKind, Fix, Occurrence
from woodshed.core.records import fingerprint
from woodshed.core.runs import Run
from woodshed.core.text import code, count
from woodshed.loop.diagnose.attempts import Attempt, attempts_of
from woodshed.loop.diagnose.costs import Meter
from woodshed.loop.diagnose.evidence import count_runs, finding_of, grouped, in_order

_PLACE = r"^(?:\[\S+\] )?(?P<file>\S+\.\w+):\d+(?::\d+)?:? "
_FORMATS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        _PLACE + r"(?P<rule>[A-Z]{1,5}\d{3,4}):? (?P<message>[^\[\n].*)(?<!\))$",  # ruff, flake8
        _PLACE + r"(?P<message>.+) \((?P<rule>[a-z][\w-]+)\)$",  # golangci-lint, pylint
        _PLACE + r"\w: (?P<rule>\w+/\w+): (?P<message>.+)",  # RuboCop
        _PLACE + r"(?P<rule>lint/\S+)(?!.*FIXABLE).*\n\s*[×✖!] (?P<message>.+)",  # Biome
        r"^(?P<rule>[A-Z]{1,5}\d{3,4}) (?P<message>[^\[\n].*)\n\s*--> (?P<file>[^:\n]+)",  # ruff
        r"^error: (?P<message>.+)\n\s*--> (?P<file>[^:\n]+)(?:.*\n){1,12}?"
        r".*rust-clippy/\S+#(?P<rule>\w+)",
    )
]
_ESLINT = re.compile(r"^(?:(\S+\.\w+)|\s+\d+:\d+\s+error\s+(.+?)\s{2,}([@\w/-]+))$", re.MULTILINE)
_NOT_HABITS = re.compile(
    r"(?i)typecheck|unused|fmt|imports|prettier|format|undef|^(?:F401|F841|F821|E999|I001|gci)$"
)
"""Compile errors, leftovers of a change half made, and what a formatter mends."""
_WAYS = {
    "errcheck": "handle each returned error, in tests and deferred calls too",
    "wrapcheck": "wrap an error from another package with `%w` before you return it",
    "goconst": "make a constant of a string that the package already has",
    "errorlint": "compare errors with `errors.Is`, and wrap them with `%w`",
    "noctx": "use the form of a call that takes a context",
    "no-explicit-any": "write a real type or `unknown`, never `any`",
    "noExplicitAny": "write a real type or `unknown`, never `any`",
    "no-non-null-assertion": "test for null instead of writing `!`",
    "noNonNullAssertion": "test for null instead of writing `!`",
    "B904": "raise with `from` inside `except`",
}
"""How to keep the widely used rules whose message does not say."""
_MAX_CALLS_TO_MEND = 10
_MAX_RULES = 5


class LintRuleDetector:
    name = "lint-rule"
    version = 2
    per_project = True

    def scan(self, run: Run, events: Sequence[Event]) -> Iterator[Occurrence]:
        attempts, meter = attempts_of(events), Meter(events)
        edits = (each.call for each in attempts if each.call.action is Action.EDIT)
        edited = {_file_name(path) for call in edits for path in call.paths}
        for position, attempt in enumerate(attempts):
            call = attempt.call
            if not edited or not attempt.failure or not (linter := _linter(attempt)):
                continue
            # A rule broken in a file that the agent never edits is the project's old debt.
            broken = {
                rule: message
                for file, rule, message in reversed(list(_violations(call.output or "")))
                if _file_name(file) in edited and not _NOT_HABITS.search(rule)
            }
            later = attempts[position + 1 : position + 1 + _MAX_CALLS_TO_MEND]
            again = next((each.index for each in later if _linter(each)), None)
            cost = meter.charge(self.name, attempt.index, again)
            for rule, message in broken.items():
                yield Occurrence(
                    cause=(self.name, rule),
                    run=run.id,
                    event=call.id,
                    at=call.at,
                    action=linter,
                    result=message,
                    cost=replace(
                        cost,
                        calls=-(-cost.calls // len(broken)),
                        tokens=cost.tokens and cost.tokens // len(broken),
                        seconds=cost.seconds and cost.seconds / len(broken),
                        dollars=cost.dollars and cost.dollars / len(broken),
                    ),
                )

    def conclude(self, occurrences: Sequence[Occurrence], history: History) -> Iterator[Finding]:
        """One finding for a project: the rules are one habit, and one line should name them."""
        for project, seen in grouped(occurrences, lambda each: each.project).items():
            groups = grouped(seen, lambda each: each.cause).values()
            usual = [each for each in groups if count_runs(each) >= history.min_runs]
            usual = sorted(usual, key=count_runs, reverse=True)[:_MAX_RULES]
            if not usual:
                continue
            group = in_order(each for one_rule in usual for each in one_rule)
            rules = ", ".join(code(each[0].cause[1]) for each in usual)
            runs = count(count_runs(group), "run")
            yield finding_of(
                group,
                history,
                id=fingerprint(self.name, project),
                kind=FindingKind.FAILURE,
                detector=self.name,
                title=f"New code keeps breaking the lint rule{'s' * (len(usual) > 1)} {rules}",
                fix=Fix(
                    text=_lesson(usual),
                    basis=f"The linter found this in the agent's own edits in {runs}.",
                ),
            )


def _lesson(by_rule: Sequence[Sequence[Occurrence]]) -> str:
    usual = (Counter(each.action for each in group).most_common(1)[0][0] for group in by_rule)
    linter = " and ".join(code(each, 60) for each in dict.fromkeys(usual))
    rules = [code(group[0].cause[1]) for group in by_rule]
    examples = [min((each.result for each in group), key=len).replace("`", "") for group in by_rule]
    told = [
        f"{way} ({rule})"
        if (way := _WAYS.get(group[0].cause[1].rpartition("/")[2]))
        else f"{rule} reports {code(example, 110 if len(rules) == 1 else 70)}"
        for rule, example, group in zip(rules, examples, by_rule, strict=True)
    ]
    return f"Write code that passes {linter} the first time: {'; '.join(told)}."


def _linter(attempt: Attempt) -> str | None:
    linters = (each for each in attempt.commands if purpose_of(each) is Purpose.LINT)
    return next((" ".join(each.name) for each in linters), None)


def _violations(output: str) -> Iterator[tuple[str, str, str]]:
    for pattern in _FORMATS:
        for match in pattern.finditer(output):
            yield match["file"], match["rule"], match["message"]
    file = ""
    for heading, message, rule in _ESLINT.findall(output):
        file = heading or file
        if rule:
            yield file, rule, message


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
