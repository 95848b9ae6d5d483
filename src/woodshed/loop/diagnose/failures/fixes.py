"""Words the fix that the runs agree on."""

import re
from collections.abc import Sequence

from woodshed.core.findings import Fix, Occurrence, RecoveryKind
from woodshed.core.signatures import ErrorType
from woodshed.core.text import code, count
from woodshed.loop.diagnose.attempts import BACKTICKS
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.failures.causes import GLOB
from woodshed.loop.diagnose.failures.templates import first_command, template
from woodshed.loop.diagnose.failures.variants import same_program
from woodshed.loop.diagnose.failures.votes import Agreement

_K = RecoveryKind
_OUTSIDE = re.compile(r"""(?:^|[\s="':])(?:~/|\$HOME|/(?:home|Users|root|opt|usr|nix)/|[A-Z]:\\)""")
_DIALECT = re.compile(r"illegal option|invalid option --|invalid command code")

_SHELL_RULES = {
    BACKTICKS: (
        "Backticks inside double quotes get run by the shell",
        "Never put backticks inside a double-quoted shell argument: the shell runs them. "
        "Use single quotes, or pass the text in a file or a `<<'EOF'` heredoc.",
    ),
    GLOB: (
        "zsh stops the whole command at a glob that matches nothing",
        "Quote arguments that hold `*`, `?` or `[` and are meant for the program, URLs too: "
        "zsh takes them for globs, and stops with `no matches found`.",
    ),
}


def shell_rule(cause: tuple[str, ...]) -> tuple[str, Fix] | None:
    """The title and remedy of a fault that follows from how shells work."""
    if cause[0] != ErrorType.SHELL_SYNTAX or cause[1] not in _SHELL_RULES or len(cause) > 2:
        return None
    title, text = _SHELL_RULES[cause[1]]
    basis = "This is how the shell treats such a command, whatever the program."
    return title, Fix(text=text, basis=basis, personal=cause[1] == GLOB)


def subject_of(occurrences: Sequence[Occurrence]) -> str:
    """The command, with what varied left open, or the tool."""
    newest = occurrences[-1]
    if "tool" in newest.details:
        return str(newest.details["tool"])
    shell_calls = [each for each in occurrences if "tool" not in each.details]
    return template([first_command(each.action) for each in reversed(shell_calls[-20:])])


def message_of(occurrences: Sequence[Occurrence]) -> str:
    newest = occurrences[-1]
    message = str(newest.details.get("message") or newest.result)
    message = re.sub(r"^(?:\S*sh|\(eval\))(?::\d+|: line \d+|: \d+)?: ", "", message)
    message = message.removeprefix("E ")
    return re.split(r"(?<=[a-z]{3})[.,;] (?=[A-Z]|see\b)", message)[0].rstrip(".")


def fix_of(occurrences: Sequence[Occurrence], agreement: Agreement) -> Fix:
    recovery, avoid = agreement.recovery, subject_of(occurrences)
    error = code(message_of(occurrences), 90)
    tool = "tool" in occurrences[-1].details
    use, personal = recovery.text, False
    match recovery.kind:
        case _K.VARIANT:
            avoid, use = _pair(occurrences, agreement)
            text = f"Run {code(use)}, not {code(avoid)}, which fails with {error}."
            renamed = same_program(first_command(avoid), first_command(use))
            personal = renamed or bool(_DIALECT.search(error))
        case _K.PREREQUISITE if tool:
            text = f"Call {code(use)} on a file before {code(avoid)}, or that fails with {error}."
        case _K.PREREQUISITE:
            use = template([first_command(each.text) for _, each in agreement.pairs[:20]])
            text = f"Run {code(use)} before {code(avoid)}, which otherwise fails with {error}."
        case _K.FOLDER:
            place = "the repository's root" if use == "." else code(use)
            text = f"Run {code(avoid)} from {place}; elsewhere it fails with {error}."
        case _K.PATH:
            avoid = recovery.replaces or avoid
            text = f"Use {code(use)}, not {code(avoid)}, which does not exist."
        case _K.ARGUMENT:
            text = _argument_text(avoid, agreement, error)
    by_client = (tool and recovery.kind is not _K.PATH) or recovery.kind is _K.ARGUMENT
    in_many_projects = len({each.project for each in occurrences}) > 1
    return Fix(
        text=text,
        basis=f"It worked after the failure in {agreement.runs} of "
        f"{count(count_runs(occurrences), 'run')}.",
        exact=not (tool and recovery.kind is _K.PREREQUISITE),
        kind=recovery.kind,
        avoid=avoid,
        use=use,
        personal=personal
        or bool(_OUTSIDE.search(use))
        or (by_client and tool and in_many_projects),
        agents=tuple(sorted({each.source for each in occurrences})) if by_client else (),
    )


def _pair(occurrences: Sequence[Occurrence], agreement: Agreement) -> tuple[str, str]:
    """The failing and the working command, left open in the same places."""
    pairs = agreement.pairs[:20]
    others = [each for each in occurrences[-20:] if "tool" not in each.details]
    failed = [first_command(each.action) for each in [pairs[0][0], *others]]
    worked = [first_command(recovery.text) for _, recovery in pairs]
    own = frozenset(
        word for word in worked[0].words if word.startswith("-") and word not in failed[0].words
    )
    # An operand that the working command took over varies as much as it does in the failed ones.
    carried = [
        first_command(
            " ".join(
                w
                for w in (*worked[0].assignments, *worked[0].words)
                if w in each.words or w not in failed[0].words or w == worked[0].words[0]
            )
        )
        for each in failed
    ]
    return template(failed), template([*worked, *carried], own)


def _argument_text(subject: str, agreement: Agreement, error: str) -> str:
    recovery = agreement.recovery
    name, new, old = code(recovery.key[0]), code(recovery.text), recovery.replaces
    if old and recovery.text.endswith(old):
        return (
            f"Give {code(subject)} the full {name}, prefix included: {new}, not {code(old)}, "
            f"which fails with {error}."
        )
    if not recovery.text:
        return f"Call {code(subject)} without {name}, which fails with {error}."
    return f"Call {code(subject)} with {name} set to {new}, or it fails with {error}."
