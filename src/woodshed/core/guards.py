"""Tells whether a command line meets a guard. The hook and the back-test both decide here.

It runs before every shell call of an agent, so it has no parser to load. Where it cannot be sure
what a line will run, it stops reading, and the line goes through.
"""

import re
from functools import lru_cache

from woodshed.core.shell_tokens import tokens

OPEN = "…"
NUMBER = "<n>"
INSIST = "# woodshed: insist"
BLOCKED = "Woodshed stopped this command"

_MAX_CHARS = 50_000
_LAST_START = 450
"""The store searches only the start of a line, so a later command could not be back-tested."""
_UNREAD = "$(…)"
# After these, a command may run elsewhere, under a condition, or with other programs at hand.
_CHANGE_THE_RULES = frozenset(
    "source . export alias eval nvm conda pyenv if for while until case function {".split()
)
_WRAPPERS = ("time", "command", "exec", "nohup")
_SHELLS = ("sh", "bash", "zsh", "dash")
_MOVES = ("cd", "pushd", "chdir", "set-location", "push-location", "sl")
_OPTIONS_WITH_A_VALUE = ("-s", "-k", "--signal", "--kill-after", "-u", "--unset", "-n")
# These variables choose which program runs, or where it finds its parts.
_CHOOSERS = ("PATH", "_HOME", "ROOT", "_DIR", "VIRTUAL_ENV", "_VERSION", "TOOLCHAIN")


def advice(avoid: str, use: str, error: str) -> str:
    """Without an error, the command is not one that fails, but one that a person has ruled out."""
    why = f"is known to fail here, with: {error}" if error else "is against a rule here."
    way_out = "you are sure that it will work now" if error else "the user has asked for it"
    return (
        f"{BLOCKED}: `{avoid}` {why}\n"
        + (f"Run `{use}` instead.\n" if use else "")
        + f"If {way_out}, run it again with `{INSIST}` at the end."
    )


def _may_meet(script: str, avoid: list[str]) -> bool:
    """A quick no for nearly every line."""
    return all(word in script for word in avoid if word.isalnum())


def folders_met(script: str, avoid: list[str], unless: list[str]) -> list[list[str]]:
    """For each command of the script that meets the guard, the `cd`s that came before it."""
    met, moves = [], []
    for words in commands(script) if _may_meet(script, avoid) else ():
        if words[0].lower() in _MOVES:
            moves.append(words[-1] if len(words) > 1 else "~")
            continue
        forms = _unwrapped(words, {word.partition("=")[0] for word in unless if "=" in word})
        if any(fits(form, unless) for form in forms):
            continue
        if any(fits(form, avoid) for form in forms):
            met.append(moves.copy())
        elif inner := _inner_script(forms[-1]):
            met += [[*moves, *more] for more in folders_met(inner, avoid, unless)]
    return met


def _unwrapped(words: list[str], cures: set[str]) -> list[list[str]]:
    """The command as written, then without each `timeout`, `env` or assignment before it.

    An assignment that may be the cure stays, and so the command goes through.
    """
    forms = [words]
    while len(words) > 1:
        name, assigned, _ = words[0].partition("=")
        program, rest = words[0].rpartition("/")[2], words[1:]
        if assigned and name.isidentifier():
            if name in cures or name.endswith(_CHOOSERS):
                break
        elif program in ("timeout", "gtimeout", "env", "nice", *_WRAPPERS):
            while rest and rest[0].startswith("-"):
                if program not in ("timeout", "gtimeout") and rest[0] not in ("-u", "-n", "--"):
                    return forms  # Such as `env -C web` or `command -v`.
                rest = rest[2 if rest[0] in _OPTIONS_WITH_A_VALUE else 1 :]
            rest = rest[1:] if program.endswith("timeout") else rest
        else:
            break
        if words := rest:
            forms.append(words)
    return forms


def _inner_script(words: list[str]) -> str | None:
    """That of `bash -c SCRIPT`."""
    if len(words) < 3 or words[0].rpartition("/")[2] not in _SHELLS:
        return None
    options = " ".join(words[1:-1])
    return words[-1] if re.fullmatch(r"(?:-[elux]*(?:o pipefail)? )*-[elux]*c", options) else None


@lru_cache(maxsize=1)
def commands(script: str) -> list[list[str]]:
    """The words of each command that will plainly run, and that has no fallback."""
    found: list[list[str]] = []
    words: list[str] = []
    last_line = fallback = False
    for token in tokens(script + "\n" if len(script) < _MAX_CHARS else ""):
        if not words and token.start() > _LAST_START:
            break
        # A substitution starts its quoting afresh, so only the words before it are sure.
        if token["unclear"] or "$(" in (token["word"] or ""):
            if words and not fallback and "||" not in script[token.start() :]:
                found.append([*words, _UNREAD])
            break
        last_line = last_line or bool(token["heredoc"])
        if token["word"] and (words or token["word"] not in _WRAPPERS):
            words.append(_unquote(token["word"]))
        elif token["end"] and words:
            if words[0] in _CHANGE_THE_RULES:
                break
            if not fallback and token["end"] != "||":
                found.append(words)
            words, fallback = [], token["end"] == "||"
        if last_line and token["end"] == "\n":
            break
    return found


def fits(words: list[str], shape: list[str]) -> bool:
    """In a shape, `…` stands for any words or for the rest of one, and `<n>` for a number."""
    reached = {0}
    for wanted in shape:
        if wanted == OPEN:
            reached = set(range(min(reached), len(words) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(words) and _is(words[at], wanted)}
        if not reached:
            return False
    return len(words) in reached


def _is(word: str, wanted: str) -> bool:
    if NUMBER in wanted:
        return re.fullmatch(r"\d+".join(map(re.escape, wanted.split(NUMBER))), word) is not None
    return word.startswith(wanted[:-1]) if wanted.endswith(OPEN) else word == wanted


def shape_of(template: str) -> list[str]:
    """Empty unless the template is one plain command."""
    found = commands(template.replace(NUMBER, "\0"))
    plain = len(found) == 1 and _UNREAD not in found[0]
    return [word.replace("\0", NUMBER) for word in found[0]] if plain else []


def _unquote(word: str) -> str:
    if not {"'", '"', "\\"} & set(word):
        return word
    import shlex

    return "".join(shlex.split(word))
