"""Commands that fill the context with output that nobody needs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from woodshed.core import wording
from woodshed.core.detectors import History
from woodshed.core.events import ToolCall
from woodshed.core.findings import Fix, Occurrence
from woodshed.core.patterns import Pattern
from woodshed.core.runs import Run
from woodshed.core.signals import Signal
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.friction.base import FrictionDetector, commonest, subject_of
from woodshed.loop.diagnose.friction.lines import Role, core_of
from woodshed.loop.diagnose.friction.trace import LARGE_CHARS, Trace

_QUIET_FLAG = re.compile(
    r" (?:-q+|--quiet|--silent|--no-progress|--reporter[= ]dot|--log-?level[= ](?:warn|error)"
    r"|(?:-v|--verbosity)[ :=](?:q|quiet))(?= |$)"
)
_PLAIN = re.compile(r"[\w./:=@ -]{1,80}")
_ONLY_WARNINGS = re.compile(r"\d+ problems \(0 errors, \d+ warnings\)")
_LEAST_TOKENS = 100_000
_WIDE_SHARE = 0.15


class _Known(NamedTuple):
    command: re.Pattern[str]
    least_chars: int
    fix: str


_KNOWN = {
    "git diff": _Known(
        re.compile(r"git diff(?: --cached| --staged| HEAD| [\w/.-]+\.\.\.?HEAD)?"),
        30_000,
        "Do not start with a bare `git diff`, whose output is long and often cut off. Run "
        "`git diff --stat` first, and then `git diff -- <file>` for the files that matter.",
    ),
    "gh run view --log": _Known(
        re.compile(r"gh run view [^|;&>]*--log(?:-failed)?(?: [^|;&>]*)?"),
        16_000,
        "Do not print a whole CI log. Save it with `gh run view <run id> --log-failed > "
        "/tmp/ci.log`, and search that file for the error.",
    ),
}


class OutputFlood(FrictionDetector):
    """Of a check, only passing calls count: the output of a failure is what was asked for."""

    name = "output-flood"
    needs = (Signal.COMMANDS, Signal.OUTPUT)
    pattern = Pattern(threshold=3, min_runs=3)

    def sightings(self, run: Run, trace: Trace) -> Iterator[Occurrence]:
        for index, call in trace.large:
            line = (call.command or "").removesuffix(" 2>&1")
            for name, known in _KNOWN.items():
                if (call.output_chars or 0) >= known.least_chars and known.command.fullmatch(line):
                    yield self._flood(trace, index, call, name)
        quiet: set[str] = set()
        for step in trace.doing:
            call, size = step.call, step.call.output_chars or len(step.call.output or "")
            flooding = size >= LARGE_CHARS and "|" not in (call.command or "")
            if not (flooding or " -" in step.line) or not _PLAIN.fullmatch(step.line):
                continue
            loud = _QUIET_FLAG.sub("", step.line)
            if flooding and step.role > Role.POLL and step.line not in _KNOWN and not step.failed:
                checks = bool(step.purpose) or " install" in step.job
                yield self._flood(trace, step.index, call, step.line, checks)
            elif loud != step.line and loud not in quiet and size < LARGE_CHARS / 4:
                quiet.add(loud)
                if not step.failed and core_of(call.command or "") == step.line:
                    yield self.sighting(call, loud, step.line, "", quiet=True)

    def _flood(
        self, trace: Trace, index: int, call: ToolCall, subject: str, checks: bool = True
    ) -> Occurrence:
        size, output = call.output_chars or 0, call.output or ""
        result = f"printed {size:,} characters"
        cost = trace.meter.carried(index, size)
        warns = "eslint" in output[:200] and _ONLY_WARNINGS.search(output) is not None
        return self.sighting(
            call, subject, call.command or "", result, cost, size=size, warns=warns, checks=checks
        )

    def groups(self, occurrences: Sequence[Occurrence]) -> Iterator[list[Occurrence]]:
        """The quiet forms are no sightings, so each flood only takes note of them."""
        floods: dict[object, list[Occurrence]] = defaultdict(list)
        quiet: dict[object, list[Occurrence]] = defaultdict(list)
        for each in occurrences:
            (quiet if "quiet" in each.details else floods)[each.project, each.cause].append(each)
        for key, group in floods.items():
            form, runs = commonest(each.action for each in quiet[key])
            group[-1].details.update(form=form, form_runs=runs)
            yield group

    def describe(self, group: list[Occurrence], history: History) -> dict[str, Any] | None:
        subject, runs = subject_of(group), count_runs(group)
        size = sorted(each.details["size"] for each in group)[len(group) // 2]
        tokens = sum(each.cost.tokens or 0 for each in group)
        basis = f"It put {wording.amount(tokens)} tokens into {count(runs, 'run')}"
        form, form_runs = (group[-1].details.get(key) for key in ("form", "form_runs"))
        shown = bool(form_runs and form_runs >= history.min_runs)
        if shown:
            text = f"Run {code(str(form))}, not {code(subject)}, which floods the context."
            basis += f", and the quiet form passed in {count(form_runs or 0, 'run')}"
        elif group[-1].details["checks"]:
            text = _advice(subject, group)
        else:
            return None  # Its output may be what it is run for.
        wide = runs >= _WIDE_SHARE * history.count_runs([group[0].project])
        worth_it = wide and (shown or tokens >= _LEAST_TOKENS)
        return {
            "title": f"{code(subject, 60)} prints about {round(size, -3):,} characters of output",
            "severity": self.severity(worth_it),
            "fix": Fix(text=text, basis=f"{basis}."),
        }


def _advice(line: str, group: list[Occurrence]) -> str:
    if line in _KNOWN:
        return _KNOWN[line].fix
    if all(each.details["warns"] for each in group[-3:]):
        quiet = f"{line} -- --quiet" if line.startswith("npm ") else f"{line} --quiet"
        return f"Run {code(quiet)}, which prints the errors and leaves out the old warnings."
    return (
        f"Run {code(f'set -o pipefail; {line} 2>&1 | tail -n 30')}: when it passes, only its last "
        "lines matter. Read more only if it fails."
    )
