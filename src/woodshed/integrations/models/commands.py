"""A program of the user's as the model, so that their agent's login is the only one needed."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from woodshed.core import usage_limits
from woodshed.core.errors import UsageError
from woodshed.core.events import Usage
from woodshed.core.models import (
    ModelError,
    RateLimitError,
    Reply,
    Request,
    TransientError,
    image_format,
    with_form,
)
from woodshed.core.records import now
from woodshed.core.text import excerpt, one_line

_SYSTEM = "Answer the message directly. You have no tools and need none."
_LOGGED_OUT = ("401", "login", "log in", "logged in", "api key", "unauthorized")


class CommandBackend:
    """`name` is a command that reads the prompt on standard input and prints the reply."""

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        try:
            words = shlex.split(name, posix=os.name != "nt")
        except ValueError as error:
            raise UsageError(f"The model's command cannot be read: {error}.") from error
        if not words:
            raise UsageError("Name the command too, as in `command:llm -m NAME`.")
        self.name = f"command:{words[0]}"  # Its arguments may hold a key.
        self._command = [_find(words[0], environment), *words[1:]]
        self._environment = environment

    def complete(self, request: Request) -> Reply:
        if any(turn.images for turn in request.turns):
            raise ModelError(f"{self.name} cannot be shown images.")
        # The current folder stays, since the user's arguments may name files in it.
        done = _run(self._command, _as_text(request), None, self._environment, request.seconds)
        if done.returncode:
            raise _failure(self.name, done.stderr or done.stdout or f"status {done.returncode}")
        return Reply(text=done.stdout)


class ClaudeCodeBackend:
    """With no tools, hooks or servers, since prompts quote transcripts. It keeps no transcript."""

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        self.name = f"claude-code:{name}".rstrip(":")
        self._environment = {**environment, "CLAUDE_CODE_MAX_RETRIES": "0"}
        self._command = [
            *(_find("claude", environment), "--print", "--verbose", "--no-session-persistence"),
            *("--input-format", "stream-json", "--output-format", "stream-json"),
            *("--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--settings", '{"disableAllHooks": true}', "--system-prompt", _SYSTEM),
            *([f"--model={name}"] if name else []),
        ]

    def complete(self, request: Request) -> Reply:
        content: list[object] = [
            {
                "type": "image",
                "source": {
                    "type": "base64",
                    "media_type": f"image/{image_format(image)}",
                    "data": b64encode(image).decode(),
                },
            }
            for turn in request.turns
            for image in turn.images
        ]
        content.append({"type": "text", "text": _inert(_as_text(request))})
        line = json.dumps({"type": "user", "message": {"role": "user", "content": content}})
        with _empty_folder() as folder:
            done = _run(self._command, line + "\n", folder, self._environment, request.seconds)
        records = _records(done.stdout)
        result = records.get("result", {})
        if done.returncode or result.get("is_error") or not result:
            said = result.get("result") or done.stderr or "it printed no result"
            limit = records.get("rate_limit_event", {}).get("rate_limit_info") or {}
            reached = json.dumps(limit) if limit.get("status") == "rejected" else ""
            raise _failure(self.name, said, reached)
        used = result.get("usage") or {}
        usage = Usage(
            input_tokens=used.get("input_tokens"),
            output_tokens=used.get("output_tokens"),
            cache_read_tokens=used.get("cache_read_input_tokens"),
            cache_write_tokens=used.get("cache_creation_input_tokens"),
        )
        return Reply(
            text=result.get("result") or "", usage=usage, cost_usd=result.get("total_cost_usd")
        )


class CodexBackend:
    """In an empty folder, read-only and with its shell off. It keeps no transcript."""

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        self.name = f"codex:{name}".rstrip(":")
        self._environment = environment
        self._command = [
            *(_find("codex", environment), "exec", "--json", "--ephemeral"),
            *("--skip-git-repo-check", "--sandbox", "read-only", "-c", 'web_search="disabled"'),
            *("-c", "features.shell_tool=false", "-c", "features.hooks=false"),
            *([f"--model={name}"] if name else []),
        ]

    def complete(self, request: Request) -> Reply:
        with _empty_folder() as folder:
            answer, images = folder / "reply.txt", []
            for number, image in enumerate(i for turn in request.turns for i in turn.images):
                path = folder / f"{number}.{image_format(image)}"
                path.write_bytes(image)
                images.append(f"--image={path}")
            command = [*self._command, *images, "--output-last-message", str(answer), "-"]
            prompt = f"{_SYSTEM}\n\n{_as_text(request)}"
            done = _run(command, prompt, folder, self._environment, request.seconds)
            text = answer.read_text("utf-8", "replace") if answer.is_file() else ""
        records = _records(done.stdout)
        if done.returncode or "turn.completed" not in records:
            said = records.get("error", {}).get("message") or done.stderr
            raise _failure(self.name, said or "it printed no result")
        used = records["turn.completed"].get("usage") or {}
        read, cached = used.get("input_tokens"), used.get("cached_input_tokens")
        usage = Usage(
            input_tokens=read and read - (cached or 0),
            output_tokens=used.get("output_tokens"),
            cache_read_tokens=cached,
        )
        return Reply(text=text, usage=usage)


def _find(program: str, environment: Mapping[str, str]) -> str:
    found = shutil.which(
        Path(program).expanduser() if program[:1] == "~" else program, path=environment.get("PATH")
    )
    if not found:
        raise ModelError(f"The model needs the program `{program}`, which is not on the PATH.")
    return str(Path(found).absolute())


def _as_text(request: Request) -> str:
    turns = with_form(request)
    if len(turns) == 1:
        return turns[0].text
    listed = json.dumps([{"role": t.role, "text": t.text} for t in turns], ensure_ascii=False)
    return f"Write the assistant's next message in this conversation, and nothing else.\n{listed}"


def _inert(text: str) -> str:
    """Claude Code takes a leading `/` for a command, and attaches a file named as `@path`."""
    return re.sub(r"(?<!\S)(?=@\S)|\A(?=\s*[/!])", "\N{WORD JOINER}", text)


@contextmanager
def _empty_folder() -> Iterator[Path]:
    """So that no project's instructions or settings reach the client."""
    with tempfile.TemporaryDirectory(prefix="woodshed-model-", ignore_cleanup_errors=True) as name:
        yield Path(name)


def _run(
    command: Sequence[str],
    prompt: str,
    folder: Path | None,
    environment: Mapping[str, str],
    seconds: float,
) -> "subprocess.CompletedProcess[str]":
    try:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
    except OSError as error:
        raise ModelError(f"Cannot start {command[0]}: {error.strerror}.") from error
    with process:
        try:
            out, err = process.communicate(prompt, timeout=seconds)
        except BaseException as error:
            _stop(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise TransientError(f"no reply within {seconds:g} seconds") from None
            raise
    return subprocess.CompletedProcess(command, process.returncode, out, err)


def _stop(process: "subprocess.Popen[str]") -> None:
    """With its children: clients are launchers around the real program."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _records(output: str) -> dict[str, dict[str, Any]]:
    """The last JSON line of each type."""
    records = {}
    for line in output.split("\n"):
        with suppress(ValueError, TypeError, KeyError):
            record = json.loads(line)
            records[record["type"]] = record
    return records


def _failure(name: str, said: str, details: str = "") -> ModelError:
    wait = usage_limits.seconds_left(f"{details} {said}", now())
    said = one_line(excerpt(said, 400)).rstrip(".")
    if usage_limits.is_limit(said):
        return RateLimitError(said, wait)
    if any(clue in said.lower() for clue in _LOGGED_OUT):
        return ModelError(f"{name} is not logged in: {said}.")
    return TransientError(said)
