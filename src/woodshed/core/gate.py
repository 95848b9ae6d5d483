"""The one gate. Nothing is approved or goes live unless these pure functions allow it."""

from collections.abc import Mapping

from woodshed.core.autonomy import may_apply_itself
from woodshed.core.components import ComponentKind
from woodshed.core.components.capsule import Capsule
from woodshed.core.errors import RefusedError
from woodshed.core.proposals import (
    Author,
    Checks,
    Choice,
    Decision,
    Proof,
    Proposal,
    ProposalStatus,
    moved,
)

_NEED_CHECKS = {ComponentKind.TOOL, ComponentKind.ADAPTER, ComponentKind.CAPSULE}

# Amp comes first because it also sets Claude Code's variable.
_AGENT_MARKS = {
    "AMP_CURRENT_THREAD_ID": "amp",
    "AMP_THREAD_ID": "amp",
    "CLAUDECODE": "claude-code",
    "CLAUDE_CODE_CHILD_SESSION": "claude-code",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CODEX_CI": "codex",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
    "CURSOR_AGENT": "cursor",
    "WOODSHED_AGENT": "woodshed",
    "AI_AGENT": "an agent",
}


def calling_agent(environment: Mapping[str, str]) -> tuple[str, str] | None:
    """The agent whose shell we are in, and the variable that shows it."""
    if environment.get("AGENT") == "amp":
        return "amp", "AGENT"
    marks = ((agent, name) for name, agent in _AGENT_MARKS.items() if environment.get(name))
    return next(marks, None)


def without_editor_mark(environment: Mapping[str, str]) -> dict[str, str]:
    """For a command typed at a terminal. Claude Code's editor extensions set CLAUDECODE in those.

    An agent's own shell has no terminal, and has one of the other marks as well.
    """
    in_session = environment.get("CLAUDE_CODE_SESSION_ID")
    return {name: each for name, each in environment.items() if name != "CLAUDECODE" or in_session}


def require_person(environment: Mapping[str, str]) -> None:
    """Prevents accidents. An agent on the same account could unset the variable."""
    if caller := calling_agent(environment):
        raise RefusedError(
            f"Only a person can decide, and {caller[0]} is calling ({caller[1]} is set). "
            "Ask your user to run this command in a terminal of their own."
        )


def _capsule_by_person(proposal: Proposal) -> Capsule | None:
    added = proposal.change.add
    return added if isinstance(added, Capsule) and proposal.author is Author.PERSON else None


def is_enrolment(proposal: Proposal) -> bool:
    """It grants nothing. Undoing it does, so only a person may."""
    capsule = _capsule_by_person(proposal)
    return capsule is not None and not capsule.unlocked


def needs_regression(proposal: Proposal) -> bool:
    if is_enrolment(proposal):
        return False
    return proposal.change.kind in _NEED_CHECKS or proposal.author is Author.AGENT


def check_evidence(proposal: Proposal) -> None:
    name = f"Proposal {proposal.id}"
    if proposal.evidence in (Proof.REGRESSED, Proof.INVALID):
        raise RefusedError(f"{name} cannot go live: its latest trial was {proposal.evidence}.")
    if proposal.checks is Checks.FAILED:
        raise RefusedError(f"{name} cannot go live: it failed its checks.")
    if proposal.regression is Checks.FAILED:
        raise RefusedError(f"{name} cannot go live: it broke the regression tasks.")


def check_approval(proposal: Proposal, decision: Decision) -> None:
    name = f"Proposal {proposal.id}"
    if decision.digest != proposal.digest:
        raise RefusedError(f"{name} changed after it was shown. Review it again.")
    check_evidence(proposal)
    if decision.automatic and not may_apply_itself(proposal):
        raise RefusedError(f"{name} is no proven, low-risk lesson, so a person must decide.")
    if not needs_regression(proposal):
        return
    adds_power = proposal.change.add is not None and proposal.change.kind in _NEED_CHECKS
    # In an override, a person's word stands in for the unlock rule, which is a capsule's check.
    overrides = (capsule := _capsule_by_person(proposal)) and capsule.expires_at
    if adds_power and not overrides and proposal.checks is not Checks.PASSED:
        raise RefusedError(f"{name} must pass its checks first.")
    if proposal.regression is Checks.NOT_RUN:
        raise RefusedError(
            f"{name} must face the regression tasks first: "
            f"`woodshed prove {proposal.id} --regression-only`."
        )
    if proposal.regression is Checks.EMPTY and not decision.without_regression:
        raise RefusedError(
            f"{name} needs the regression tasks, and there are none. "
            "To approve it all the same, add --without-regression."
        )


def check_apply(proposal: Proposal) -> None:
    """Checks the approval again, since a trial may have ended after it was given."""
    moved(proposal, ProposalStatus.APPLIED)
    approvals = [each for each in proposal.decisions if each.choice is Choice.APPROVE]
    if not approvals:
        raise RefusedError(f"Nobody has approved proposal {proposal.id}.")
    check_approval(proposal, approvals[-1])
