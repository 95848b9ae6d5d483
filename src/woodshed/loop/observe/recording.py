"""Lets an agent of your own log its runs."""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from woodshed.core.errors import UsageError
from woodshed.core.events import (
    Action,
    Actor,
    Event,
    Message,
    ModelCall,
    Note,
    Status,
    ToolCall,
    Usage,
)
from woodshed.core.machine import Machine
from woodshed.core.records import fingerprint, now
from woodshed.core.runs import Feedback, Judge, Run, run_id
from woodshed.core.text import excerpt, one_line
from woodshed.integrations import git
from woodshed.loop.observe import summaries
from woodshed.loop.observe.ingest import Ingest
from woodshed.store import feedback, journal, runs
from woodshed.store.database import Store


def record_events(store: Store, machine: Machine, run: Run, events: Sequence[Event]) -> None:
    with store.write() as db:
        if Ingest(machine, git.checkout_of).add(db, [run], events):
            journal.add(db, machine.user, "run.recorded", run.id)
            summaries.refresh(db, runs.find(db, run.id))


@dataclass
class Result:
    """What a call came to. Fill it in inside the `with` block."""

    output: str | None = None
    exit_code: int | None = None
    failed: bool = False


class Recorder:
    """One run. Each event is redacted and stored at once, so a crash loses none.

    ```python
    with Workspace() as workspace, workspace.record("my-agent") as run:
        run.user("Fix the build")
        with run.call("shell", command="make") as result:
            result.output, result.exit_code = "No rule to make target", 2
        run.feedback("tests", 0)
    ```
    """

    def __init__(
        self, store: Store, machine: Machine, agent: str, thread: str | None = None
    ) -> None:
        source, native_id = one_line(excerpt(agent, 100)), thread or uuid.uuid4().hex
        if not source:
            raise UsageError("Give the agent a name.")
        self.id = run_id(source, native_id)
        self._run = Run(id=self.id, source=source, native_id=native_id, folder=str(machine.cwd))
        self._store, self._user = store, machine.user
        self._ingest = Ingest(machine, git.checkout_of)

    def user(self, text: str) -> None:
        self._add(Message, actor=Actor.USER, text=text)

    def agent(self, text: str) -> None:
        self._add(Message, text=text)

    def model_call(self, model: str, **tokens: int) -> None:
        """Takes `input_tokens`, `output_tokens`, `cache_read_tokens`, `cache_write_tokens`."""
        self._add(ModelCall, model=model, usage=Usage(**tokens))

    @contextmanager
    def call(
        self, tool: str, *, command: str | None = None, **arguments: object
    ) -> Iterator[Result]:
        """Times a tool call. An exception is logged as its failure, and raised again."""
        result, at, start, status = Result(), now(), time.monotonic(), None
        try:
            yield result
        except Exception as error:
            status = Status.TIMEOUT if isinstance(error, TimeoutError) else Status.FAILURE
            result.output = f"{type(error).__name__}: {error}"
            raise
        except BaseException:
            status = Status.INTERRUPTED
            raise
        finally:
            failed = result.failed or result.exit_code
            self._add(
                ToolCall,
                at=at,
                seconds=round(time.monotonic() - start, 3),
                status=status or (Status.FAILURE if failed else Status.SUCCESS),
                tool=tool,
                action=Action.SHELL if command else Action.OTHER,
                command=command,
                arguments=_plain(arguments),
                output=result.output,
                exit_code=result.exit_code,
            )

    def note(self, topic: str, text: str = "", **data: object) -> None:
        self._add(Note, topic=topic, text=text, data=_plain(data))

    def value(self, name: str, amount: float = 1, unit: str | None = None) -> None:
        """Something that the run was worth, such as `value("time saved", 20, "minutes")`."""
        self.note("value", name, amount=amount, unit=unit)

    def feedback(
        self, name: str, score: float, *, judge: str = "check", comment: str | None = None
    ) -> None:
        """A score from 0 to 1, given by a `check`, a `person` or a `model`."""
        if not 0 <= score <= 1:
            raise UsageError(f"A score goes from 0 to 1, not {score}.")
        if judge not in list(Judge):
            raise UsageError(f"The judge is a check, a person or a model, not {judge!r}.")
        event = self._add(Note, topic="feedback", text=name, data={"score": float(score)})
        given = Feedback(
            id=fingerprint(event.id, name, length=16),
            judge=Judge(judge),
            name=one_line(excerpt(name, 100)),
            score=float(score),
            raw=str(score),
            at=event.at,
            run=self.id,
            event=event.id,
            comment=comment and excerpt(comment, 20_000),
        )
        with self._store.write() as db:
            feedback.put(db, [given])

    def close(self) -> Run | None:
        """The run's summary. None if nothing was logged."""
        with self._store.write() as db:
            if (run := runs.get(db, self.id)) is None:
                return None
            journal.add(db, self._user, "run.recorded", self.id)
            return summaries.refresh(db, run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add(self, kind: type[Event], **fields: Any) -> Event:
        common: dict[str, Any] = {"id": uuid.uuid4().hex[:16], "run": self.id, "at": now()}
        event = kind(**common | fields)
        try:  # An event that cannot be read back would break every later command.
            event = msgspec.convert(msgspec.to_builtins(event, enc_hook=str), kind)
        except msgspec.ValidationError as error:
            raise UsageError(f"This event cannot be logged: {error}.") from error
        with self._store.write() as db:
            self._ingest.add(db, [self._run], [event])
        return event


def _plain(values: dict[str, object]) -> Any:
    return msgspec.to_builtins(values, str_keys=True, enc_hook=str)
