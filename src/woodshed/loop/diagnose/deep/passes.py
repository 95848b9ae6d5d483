"""Remembers which runs a reader has read, and which of its claims were refused."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from woodshed.core.records import fingerprint, now
from woodshed.core.remarks import Pass
from woodshed.core.text import excerpt, one_line
from woodshed.core.toolsets import ToolReply
from woodshed.store import remarks
from woodshed.store.database import Store


@dataclass
class Passes:
    store: Store
    projects: tuple[str, ...]
    reader: str

    def last(self) -> Pass:
        """An empty one, if there has been none."""
        with self.store.read() as db:
            if found := remarks.of_kind(db, Pass, self.projects):
                return found[0]
        project = self.projects[0]
        return Pass(id=fingerprint("pass", project), project=project, reader=self.reader, at=now())

    def save(self, state: Pass) -> None:
        with self.store.write() as db:
            remarks.put(db, replace(state, reader=self.reader, at=now()))

    def note_reply(self, claim: Mapping[str, Any], reply: ToolReply) -> None:
        """A mended claim keeps its title or its matchers, and takes its refusal back."""
        last = self.last()
        title = one_line(excerpt(str(claim.get("title", "")), 400), 160)
        match = fingerprint(str(claim.get("match")))
        refused = {
            key: said for key, said in last.refused.items() if key != match and said[0] != title
        }
        refused |= {match: (title, one_line(reply.text, 300))} if reply.failed else {}
        if refused != last.refused:
            self.save(replace(last, refused=refused))
