"""`improve --deep`: a pass by the user's own agent, or by a configured model."""

import shutil
from collections.abc import Sequence

from msgspec.structs import replace

from woodshed.context import Context
from woodshed.context.models import configured_model, open_model
from woodshed.core import prices, wording
from woodshed.core.callbacks import Confirm, Tell
from woodshed.core.errors import UsageError
from woodshed.core.models import Backend, ModelError
from woodshed.core.records import Record
from woodshed.core.remarks import Tally
from woodshed.core.reports import Report
from woodshed.loop.diagnose.deep import conversation
from woodshed.loop.diagnose.deep.brief import tokens_in
from woodshed.workspace import improvement
from woodshed.workspace.deep import Deep, projects_here

_CLIENTS = {"claude-code": "claude", "codex": "codex"}
_RECIPIENTS = {
    "claude-code": "Claude Code, on your own login",
    "codex": "Codex, on your own login",
}
_USUAL_ROUNDS = 4
_ANSWER_TOKENS = 12_000
_USUAL_REPLY_TOKENS = 5000
_FRONTIER_RATES = 5e-6, 25e-6
"""For a client, which chooses its own model: dollars for a token in, and for one out."""


class DeepPass(Record, frozen=True, kw_only=True):
    report: Report
    tally: Tally
    model: str
    calls: int = 0
    tokens: int = 0
    dollars: float | None = None
    stopped: str | None = None
    """Why it ended early. What was accepted until then is kept."""


class DeepJob:
    """Reads the one project that a report covers."""

    def __init__(self, context: Context, report: Report, *, again: bool = False) -> None:
        known = projects_here(context)
        self._projects = known if known and set(report.projects) <= set(known) else report.projects
        if report.sample or not report.projects:
            raise UsageError("There is no history for a model to read.")
        if self._projects != known and len(self._projects) > 1:
            raise UsageError(
                "A model reads one project at a time. Run this in its folder, or give --project."
            )
        self._context = context
        self._report = report
        self.brief = self._deep("a model").brief(again=again)
        """None if an earlier pass has read every run."""

    def run(
        self,
        model: str | Backend | None = None,
        *,
        confirm: Confirm,
        tell: Tell = lambda _line: None,
    ) -> DeepPass | None:
        """None, with nothing sent, if there is nothing new or `confirm` says no."""
        if self.brief is None:
            return None
        opened = open_model(self._context, model or self._default_model(), purpose="deep")
        if not confirm(self._question(opened.name, tokens_in(self.brief))):
            return None
        deep, stopped = self._deep(opened.name), None
        try:
            conversation.converse(opened, self.brief, deep.call, tell)
        except (ModelError, KeyboardInterrupt) as error:
            stopped = str(error) or "It was interrupted."
        tally = deep.tally() if stopped else deep.finish()
        report = improvement.report(self._context, self._projects)
        return DeepPass(
            report=replace(report, observation=self._report.observation),
            tally=tally,
            model=opened.name,
            calls=opened.budget.calls,
            tokens=opened.budget.tokens,
            dollars=opened.budget.usd or None,
            stopped=stopped,
        )

    def _deep(self, reader: str) -> Deep:
        return Deep(self._context, reader, conversation.HOW_TO_CALL, self._projects)

    def _default_model(self) -> str:
        """Else a client that already knows this history, so that no new party sees it."""
        if name := configured_model(self._context):
            return name
        path = self._context.machine.environment.get("PATH")
        installed = [name for name, program in _CLIENTS.items() if shutil.which(program, path=path)]
        if not installed:
            raise UsageError(
                "--deep needs Claude Code or Codex on the PATH, or a model: give --model, or set "
                "WOODSHED_MODEL."
            )
        return _first_of(installed, self._report.sources)

    def _question(self, model: str, tokens: int) -> str:
        kind, _, name = model.partition(":")
        rounds = range(_USUAL_ROUNDS)
        sent = sum(tokens + each * (_ANSWER_TOKENS + _USUAL_REPLY_TOKENS) for each in rounds)
        listed = prices.rates(name)
        rates = (listed.input, listed.output) if listed else _FRONTIER_RATES
        dollars = wording.money(sent * rates[0] + _USUAL_ROUNDS * _USUAL_REPLY_TOKENS * rates[1])
        priced = f", about {dollars} at list prices" if listed or kind in _CLIENTS else ""
        limits = self._context.settings.model
        return (
            f"This sends to {_RECIPIENTS.get(kind, model)}: a brief of about "
            f"{wording.amount(tokens)} tokens, and the runs and committed files that it asks "
            "for.\nThey hold prompts, commands, output and source, with known kinds of secret "
            "redacted. --dry-run prints the brief.\n"
            f"Likely use: {wording.amount(sent)} tokens{priced}. It stops after "
            f"{conversation.ROUNDS} rounds, {wording.amount(limits.max_tokens)} tokens or, where "
            f"the model reports its cost, {wording.money(limits.max_usd)}.\nGo on?"
        )


def _first_of(installed: Sequence[str], used: Sequence[str]) -> str:
    return next((name for name in installed if name in used), installed[0])
