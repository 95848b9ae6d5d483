"""Words the cure that the runs agree on."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile

from woodshed.core.causes.catalogue import SHELL_PREFIX
from woodshed.core.findings import Fix, Occurrence, RecoveryKind
from woodshed.core.guards import OPEN
from woodshed.core.signatures import ErrorType
from woodshed.core.text import code, count
from woodshed.loop.diagnose.evidence import count_runs
from woodshed.loop.diagnose.failures import variants
from woodshed.loop.diagnose.failures.causes import portable
from woodshed.loop.diagnose.failures.templates import (
    Words,
    carried_over,
    first_command,
    runnable,
    template,
)
from woodshed.loop.diagnose.failures.votes import Agreement

_E, _K = ErrorType, RecoveryKind
_OUTSIDE = re.compile(r"""(?:^|[\s="':])(?:~/|\$HOME|/(?:root|opt|usr|nix|tmp)/|[A-Z]:\\)""")
_DIALECT = re.compile(r"illegal option|invalid option --|invalid command code")
_CANNOT_START = (_E.COMMAND_NOT_FOUND, _E.PERMISSION)
_SAMPLE = 20


def subject_of(occurrences: Sequence[Occurrence]) -> str:
    """The commonest command, as far as it is the same in every run, or the tool."""
    if "tool" in occurrences[-1].details:
        return str(occurrences[-1].details["tool"])
    words = _usual_command(occurrences)
    # A word after an open one may be the value of a flag that was spelt in several ways.
    loose = any(
        left == OPEN and right != OPEN and (right[0] != "-" or right == "--")
        for left, right in pairwise(words)
    )
    return runnable(words[: words.index(OPEN) + 1] if loose else words)


def _usual_command(occurrences: Sequence[Occurrence]) -> Words:
    shell_calls = [each for each in occurrences if "tool" not in each.details][-_SAMPLE:]
    commands = [first_command(portable(each.action)) for each in reversed(shell_calls)]
    usual = Counter(each.name[:2] for each in commands).most_common(1)[0][0]
    alike = [each for each in commands if each.name[:2] == usual]
    words = template(alike if len(alike) > 1 else commands)
    return words if len(" ".join(words)) <= 80 else (*alike[0].name, OPEN)


def message_of(occurrences: Sequence[Occurrence]) -> str:
    """The commonest line that holds the error, up to the end of its first sentence."""
    said = (str(each.details.get("message") or each.result) for each in reversed(occurrences))
    message = Counter(said).most_common(1)[0][0]
    if re.match(r"\S*sh:|\(eval\)", message):
        message = re.sub(f"^{SHELL_PREFIX}", "", message)
    message = re.sub(r" from '[^']*'?$", "", message.removeprefix("E "))
    return portable(re.split(r"(?<=[a-z]{3})[.,;] (?=[A-Z]|see\b)", message)[0].rstrip("."))


def fixes_of(occurrences: Sequence[Occurrence], agreement: Agreement) -> list[Fix]:
    """The wordings to back-test, the firmest first. None where the cure cannot be told whole."""
    recovery, subject = agreement.recovery, subject_of(occurrences)
    error = code(message_of([each for each, _ in agreement.pairs]), 100)
    use, avoid = portable(recovery.text), subject
    match recovery.kind:
        case _K.VARIANT:
            return _variant_fixes(occurrences, agreement, error)
        case _K.PREREQUISITE:
            installs = occurrences[0].cause[0] in (_E.COMMAND_NOT_FOUND, _E.MISSING_MODULE)
            lead = "In a fresh checkout, run" if installs else "Run"
            text = f"{lead} {code(use)} before {code(avoid)}, which otherwise fails with {error}."
        case _K.FOLDER:
            place = "the repository's root" if use == "." else code(use)
            text = f"Run {code(avoid)} from {place}; elsewhere it fails with {error}."
        case _K.PATH:
            avoid = portable(recovery.replaces or avoid)
            text = f"Use {code(use)}, not {code(avoid)}, which does not exist."
        case _K.ARGUMENT:
            text = _argument_text(avoid, agreement, error)
    return [_fix(text, avoid, use, occurrences, agreement, recovery.kind)]


def _fix(
    text: str,
    avoid: str,
    use: str,
    occurrences: Sequence[Occurrence],
    agreement: Agreement,
    kind: RecoveryKind,
) -> Fix:
    by_client = agreement.recovery.kind is _K.ARGUMENT
    renamed = kind is _K.VARIANT and variants.same_program(first_command(avoid), first_command(use))
    return Fix(
        text=text,
        basis=f"It worked after the failure in {agreement.runs} of "
        f"{count(count_runs(occurrences), 'run')}.",
        exact=True,
        kind=kind,
        avoid=avoid,
        use=use,
        personal=renamed or bool(_OUTSIDE.search(use) or _DIALECT.search(text)),
        agents=tuple(sorted({each.source for each in occurrences})) if by_client else (),
    )


def _variant_fixes(
    occurrences: Sequence[Occurrence], agreement: Agreement, error: str
) -> list[Fix]:
    pairs, cause = agreement.pairs[:_SAMPLE], occurrences[0].cause
    failed = [first_command(portable(each.action)) for each, _ in pairs]
    worked = [first_command(portable(recovery.text)) for _, recovery in pairs]
    launcher = variants.launcher(failed[0], worked[0])
    avoid: Words
    use: Words | None
    if launcher and any(cause[:2] == (kind, failed[0].program) for kind in _CANNOT_START):
        # A program that cannot start cannot start whatever it is given.
        avoid, use = (failed[0].words[0], OPEN), (*launcher, OPEN)
    else:
        # Other flags for one job say nothing of the program's other jobs and scripts.
        job = failed[0].name if failed[0].name == worked[0].name else failed[0].name[:1]
        seen = (
            (each.root, first_command(portable(each.action))) for each in occurrences[-_SAMPLE:]
        )
        alike = [(run, each) for run, each in seen if each.name[: len(job)] == job]
        if agreement.runs == 1 and len(job) > 1 and len({run for run, _ in alike}) < 2:
            return []
        avoid = template(failed if agreement.runs > 1 else [*failed, *(each for _, each in alike)])
        use = carried_over(avoid, failed[0], worked, agreement.runs > 1)
    if use is None or use == avoid or _needs_a_value(avoid, use):
        return []
    shapes = " ".join(avoid), " ".join(use), occurrences, agreement
    texts = _variant_texts(avoid, use, error)
    return [_fix(text, *shapes, kind) for text, kind in texts]


def _needs_a_value(avoid: Words, use: Words) -> bool:
    """The cure has a gap that the failed command has nothing to fill with."""
    after_new_flag = any(
        right == OPEN and left[0] == "-" and left not in avoid and at < len(use) - 2
        for at, (left, right) in enumerate(pairwise(use))
    )
    other_job = use[0] == avoid[0] and use[1:2] != avoid[1:2] and len(use) == 3 < len(avoid)
    return after_new_flag or (other_job and use[-1] == OPEN and use[1][0] != "-")


def _variant_texts(avoid: Words, use: Words, error: str) -> list[tuple[str, RecoveryKind]]:
    dropped = [word for word in avoid if word not in use and word != OPEN]
    added = [word for word in use if word not in avoid and word != OPEN]
    old, new = runnable(avoid), runnable(use)
    base = code(" ".join(takewhile(lambda word: word != OPEN and word[0] != "-", avoid)))
    if dropped and all(word.startswith("-") for word in (*dropped, *added)):
        flags = code(" ".join(dropped))
        if added:
            text = f"Give {base} {code(' '.join(added))}, not {flags}, which fails with {error}."
        else:
            text = f"Leave {flags} out of {base}: with it, the command fails with {error}."
        return [(text, _K.VARIANT)]
    if not added:
        return []
    if not set(added) <= set(new.split()):
        new = " ".join(word for word in use if word != OPEN)
    texts = [(f"Run {code(new)}, not {code(old)}, which fails with {error}.", _K.VARIANT)]
    if not dropped and all(re.match(r"\w+=", word) for word in added):
        # A variable does no harm where it is not needed, so it need not claim to be needed always.
        text = (
            f"Set {code(' '.join(added))} for {code(old)}, which can otherwise fail with {error}."
        )
        texts.append((text, _K.ARGUMENT))
    return texts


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
