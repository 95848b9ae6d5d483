"""The findings and proposals, as the API lists them. They are read again after any change."""

from dataclasses import dataclass, field
from functools import cached_property

from woodshed.core.findings import Finding, for_report
from woodshed.core.projects import Scope, in_scope
from woodshed.core.proposals import Proposal, settled_findings


@dataclass(frozen=True)
class Lists:
    open: list[Finding]
    closed: list[Finding]
    proposals: list[Proposal]
    _narrowed: dict[Scope, "Lists"] = field(default_factory=dict)

    def within(self, scope: Scope) -> "Lists":
        if scope not in self._narrowed:
            self._narrowed[scope] = Lists(
                [each for each in self.open if in_scope(each.projects, scope)],
                [each for each in self.closed if in_scope(each.projects, scope)],
                [each for each in self.proposals if in_scope(each.projects, scope)],
            )
        return self._narrowed[scope]

    @cached_property
    def waiting(self) -> list[Proposal]:
        return [each for each in self.proposals if each.waiting]

    @cached_property
    def problems(self) -> list[Finding]:
        """Those of the report."""
        settled = settled_findings(self.proposals)
        return [each for each in for_report(self.open) if each.id not in settled]

    def fixes_of(self, finding: Finding) -> list[Proposal]:
        return [each for each in self.proposals if each.finding == finding.id]

    def citing(self, run_id: str) -> list[Finding]:
        return self._citations.get(run_id, [])

    def mentioning(self, words: list[str]) -> set[str]:
        """The ids of the findings whose title, fix or evidence has every word."""
        found = list(self._texts.items())
        for word in map(str.casefold, words):
            found = [(key, text) for key, text in found if word in text]
        return {key for key, _ in found}

    @cached_property
    def _citations(self) -> dict[str, list[Finding]]:
        found: dict[str, list[Finding]] = {}
        for finding in (*self.open, *self.closed):
            for run in {e.run for e in finding.evidence} | {e.run for e in finding.threads}:
                found.setdefault(run, []).append(finding)
        return found

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {each.id: _text(each) for each in (*self.open, *self.closed)}


def _text(finding: Finding) -> str:
    fix = finding.fix.text if finding.fix else ""
    seen = (f"{each.action} {each.result}" for each in finding.evidence)
    return " ".join([finding.id, finding.title, finding.detector, fix, *seen]).casefold()
