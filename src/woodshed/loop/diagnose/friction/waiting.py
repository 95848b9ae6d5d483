"""Commands that ask how something stands, and the forms of them that wait for the end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from woodshed.loop.diagnose.friction.trace import Step, Trace


@dataclass(frozen=True)
class Status:
    name: str
    asks: re.Pattern[str]
    pending: re.Pattern[str]
    advice: str


def _status(name: str, asks: str, pending: str, advice: str) -> Status:
    return Status(name, re.compile(asks), re.compile(pending), advice)


STATUSES = {
    each.name: each
    for each in (
        _status(
            "GitHub checks",
            r"\bgh (?:pr checks|run (?:view|list)|pr view(?=.*statusCheckRollup))",
            r"(?im)\bpending\b|in.progress|\bqueued\b|^\* ",
            # Without a terminal, `--watch` prints the whole table again at each refresh.
            "Wait for CI in one call: `gh pr checks <number> --watch --fail-fast > /dev/null`, or "
            "`gh run watch <run id> --exit-status > /dev/null`, and then read the result once",
        ),
        _status(
            "GitLab pipeline",
            r"\bglab ci (?:status|list|get)",
            r"\b(?:pending|running|created)\b",
            "Wait for the pipeline in one call, with `glab ci status --live`",
        ),
        _status(
            "Kubernetes",
            r"\bkubectl get (?:pods?|deploy\w*)",
            r"Pending|ContainerCreating|Init:|\b0/\d",
            "Wait in one call, with `kubectl rollout status deployment/<name>` or "
            "`kubectl wait --for=condition=Ready pod/<name> --timeout=5m`",
        ),
        _status(
            "Compose",
            r"\bdocker compose ps",
            r"starting",
            "Start the services with `docker compose up -d --wait`, which waits for them",
        ),
        _status(
            "CloudFormation",
            r"\baws cloudformation describe-stacks",
            r"_IN_PROGRESS",
            "Wait in one call, with `aws cloudformation wait stack-update-complete --stack-name "
            "<name>` or its `stack-create-complete`",
        ),
    )
}
_ANY_STATUS = re.compile("|".join(each.asks.pattern for each in STATUSES.values()))
_WATCHES = re.compile(r"--watch(?!=false)|--live|\bgh run watch\b")
_ALREADY_WAITS = re.compile(r"--watch(?!=false)|--live|\bwatch |\b(?:until|while|for) .*\bsleep ")


def asked_too_early(trace: Trace) -> Iterator[tuple[Status, list[Step]]]:
    """For each request of the user's, the calls that got "not yet"."""
    found: dict[tuple[str, int], list[Step]] = {}
    for step in trace.doing:
        command = step.call.command or ""
        if not _ANY_STATUS.search(command) or _ALREADY_WAITS.search(command.replace("\n", " ")):
            continue
        for status in STATUSES.values():
            asks = status.asks.search(command)
            # After a push in the same line, the one look at its checks is no poll.
            if asks and "git push" not in command and status.pending.search(step.call.output or ""):
                found.setdefault((status.name, step.turn), []).append(replace(step, job=asks[0]))
    # Beside a call that waits for the end, a look is only a look.
    waited = {step.turn for step in trace.doing if _WATCHES.search(step.call.command or "")}
    for (name, turn), steps in found.items():
        if turn not in waited:
            yield STATUSES[name], steps


def is_known(step: Step) -> bool:
    return _ANY_STATUS.search(step.call.command or "") is not None


def sleeps_between(trace: Trace, series: list[Step]) -> bool:
    naps = sum(series[0].index <= index <= series[-1].index for index in trace.sleeps)
    return 2 * naps >= len(series)
