"""A fix as a person types it, and the component that it comes to."""

from pathlib import PurePosixPath

import msgspec
from msgspec.structs import asdict, force_setattr, replace

from woodshed.core.components import (
    Check,
    Component,
    ComponentKind,
    Edit,
    Guard,
    Hint,
    Lesson,
    Plan,
)
from woodshed.core.components.plan import Step
from woodshed.core.errors import UsageError
from woodshed.core.findings import Finding
from woodshed.core.guards import shape_of
from woodshed.core.profiles import PERSONAL
from woodshed.core.records import Record
from woodshed.core.redaction import MARK, redact
from woodshed.core.text import CODE_SPAN, code, one_line, printable

PROJECT = "project"
MAX_CHARS = 4000

_K = ComponentKind
WRITABLE = (_K.LESSON, _K.GUARD, _K.HINT, _K.CHECK)
"""A person can write these from nothing, and turn one into another."""
FIELDS = {
    _K.LESSON: (),
    _K.GUARD: ("avoid", "use", "error", "folders"),
    _K.HINT: ("error", "commands"),
    _K.CHECK: ("commands", "after"),
    _K.EDIT: (),
    _K.PLAN: ("steps",),
}
"""What each kind takes beside `text`, `kind` and `to`."""


class FixForm(Record, frozen=True, kw_only=True):
    """A field that is None stays as it was."""

    text: str | None = None
    """What the agent reads. For an edit, the new lines; for a plan, when it applies."""
    kind: ComponentKind | None = None
    to: str | None = None
    """`project`, `personal`, or for a lesson a Markdown file from the repository's root."""
    avoid: str | None = None
    use: str | None = None
    error: str | None = None
    folders: tuple[str, ...] | None = None
    commands: tuple[str, ...] | None = None
    after: tuple[str, ...] | None = None
    steps: tuple[str, ...] | None = None
    """Each is a command in backticks, or the agent's own work in words."""

    def __post_init__(self) -> None:
        if self.kind is not None:
            force_setattr(self, "kind", ComponentKind(self.kind))  # Callers may give a string.

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def over(self, earlier: "FixForm") -> "FixForm":
        return replace(earlier, **self.given)


def form_of(component: Component, profile: str) -> FixForm:
    form = FixForm(kind=component.kind, to=PERSONAL if profile == PERSONAL else PROJECT)
    match component:
        case Lesson():
            return replace(form, text=component.text, to=component.file or form.to)
        case Guard() | Hint() | Check():
            held = {name: getattr(component, name) for name in FIELDS[component.kind]}
            return replace(form, text=component.text, **held)
        case Edit():
            return replace(form, text=component.new)
        case Plan():
            return replace(form, text=component.when, steps=tuple(map(_typed, component.steps)))
    raise UsageError(f"A fix of the kind {component.kind} cannot be reworded. Reject it instead.")


def suggestion(kind: ComponentKind, finding: Finding | None, old: Component | None) -> FixForm:
    """For a new fix or another kind: what the finding and the `old` fix already tell."""
    if kind not in WRITABLE or (old and old.kind not in WRITABLE):
        raise UsageError("You can write a lesson, guard, hint or check, and turn one into another.")
    fix = finding.fix if finding else None
    seen = finding.evidence[0] if finding and finding.evidence and finding.is_problem else None
    text = getattr(old, "text", "") or (fix.text if fix else "")
    avoid = getattr(old, "avoid", "") or (fix and fix.avoid) or ""
    use = getattr(old, "use", "") or (fix and fix.use) or ""
    error = getattr(old, "error", "") or (one_line(seen.result, 200) if seen else "")
    if isinstance(old, Guard) and old.use:
        text = f"Run {code(use)}, not {code(avoid)}. {old.text}".strip()
    known = {"avoid": avoid, "use": use, "error": error}
    held = {name: known.get(name, ()) for name in FIELDS[kind]}
    return replace(FixForm(kind=kind), text="" if kind is _K.GUARD and use else text, **held)


def component_of(form: FixForm, component_id: str, old: Component | None) -> Component:
    """`old` gives what no form holds, such as the clients that get it."""
    kind = form.kind or _K.LESSON
    _check(form, kind)
    text, agents = one_line(form.text or ""), old.agents if old else ()
    error, commands = one_line(form.error or ""), _lines(form.commands)
    if isinstance(old, Edit):
        return replace(old, new=printable(form.text or "").strip("\n"))
    if isinstance(old, Plan):
        steps = tuple(_step(each, old) for each in _lines(form.steps))
        return replace(old, when=_needed(text, "text", kind), steps=steps or old.steps)
    if kind is _K.GUARD:
        avoid, use = _command(_needed(form.avoid, "avoid", kind)), _bare(form.use or "")
        if shape_of(avoid) == shape_of(use):
            raise UsageError("The guard would stop the very command that it recommends.")
        base = old if isinstance(old, Guard) else Guard(id=component_id, avoid="", use="", error="")
        folders = tuple(map(_inside, _lines(form.folders)))
        return replace(
            base, agents=agents, avoid=avoid, use=use, error=error, folders=folders, text=text
        )
    text, commands = _needed(text, "text", kind), tuple(map(_command, commands))
    if kind is _K.HINT:
        error = _needed(error, "error", kind)
        return Hint(id=component_id, agents=agents, error=error, text=text, commands=commands)
    if kind is _K.CHECK:
        check = old if isinstance(old, Check) else Check(id=component_id, agents=agents, text="")
        return replace(check, text=text, commands=commands, after=_lines(form.after))
    file = None if form.to in (None, PROJECT, PERSONAL) else _inside(form.to or "")
    return Lesson(id=component_id, agents=agents, text=text, file=file)


def _check(form: FixForm, kind: ComponentKind) -> None:
    for name, value in form.given.items():
        if value and name not in ("text", "kind", "to", *FIELDS[kind]):
            raise UsageError(f"A fix of the kind {kind} has no `{name}`.")
    if len(msgspec.json.encode(form)) > MAX_CHARS * (10 if kind in (_K.EDIT, _K.PLAN) else 1):
        raise UsageError(f"That is too long for a fix. Keep it under {MAX_CHARS:,} characters.")
    for value in form.given.values():
        for typed in value if isinstance(value, tuple) else (str(value),):
            if redact(typed).count(MARK) > typed.count(MARK):
                raise UsageError("That holds what looks like a secret. Name its variable instead.")
    to_a_file = kind is _K.LESSON and str(form.to).lower().endswith((".md", ".mdc"))
    if form.to not in (None, PROJECT, PERSONAL) and not to_a_file:
        raise UsageError(
            "A fix goes to `project` or `personal`, and a lesson also to a Markdown file. "
            f"{form.to!r} is none of these."
        )
    if kind is _K.EDIT and form.to == PERSONAL:
        raise UsageError("An edit stays with the file that it changes.")


def _needed(value: str | None, name: str, kind: ComponentKind) -> str:
    if not (line := one_line(value or "")):
        raise UsageError(f"A {kind} needs `{name}`. Give it with --{name}.")
    return line


def _bare(command: str) -> str:
    """People type three dots for `…`, and put commands in backticks."""
    span = CODE_SPAN.fullmatch(line := one_line(command))
    words = (span[2] if span else line).split(" ")
    return " ".join("…" if word == "..." else word for word in words)


def _command(typed: str) -> str:
    shape = shape_of(line := _bare(typed))
    if not shape or shape[0] == "…":
        raise UsageError(f"{code(line)} is not one plain command, so no hook could recognise it.")
    return line


def _inside(name: str) -> str:
    path = PurePosixPath(name.strip().replace("\\", "/"))
    if path.is_absolute() or {"..", ".git", "~"} & set(path.parts) or ":" in name:
        raise UsageError(f"{name!r} must be a path from the repository's root.")
    return str(path)


def _lines(values: tuple[str, ...] | None) -> tuple[str, ...]:
    return tuple(filter(None, map(one_line, values or ())))


def _typed(step: Step) -> str:
    return code(step.command, MAX_CHARS) if step.command else one_line(step.name)


def _step(typed: str, plan: Plan) -> Step:
    """One that was left as it was keeps its conditions."""
    span = CODE_SPAN.fullmatch(typed)
    command = span[2] if span and span[1] not in span[2] else None
    new = Step(name=command or typed, command=command)
    return next((each for each in plan.steps if _typed(each) == typed), new)
