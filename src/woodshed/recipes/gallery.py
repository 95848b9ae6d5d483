"""One HTML file with each held-out page before and after. It loads nothing and runs nothing."""

import base64
from dataclasses import dataclass, field
from importlib import resources

from woodshed.core.records import Record
from woodshed.core.tasks import Split
from woodshed.integrations.files import write_atomically
from woodshed.recipes.rehearsal import Member, Rehearsal, Scene

TITLE = "Gallery"


class Exhibit(Record, frozen=True, kw_only=True):
    css: str
    png: bytes
    """Empty if the page did not render."""
    score: float
    summary: str

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png).decode()}"


def hang(rehearsal: Rehearsal, scene: Scene, exhibit: Exhibit) -> None:
    """Keeps a page from an exam, for the gallery that is written when the run ends."""
    reply = scene.variables.get("reply", {})
    if reply.get("profile"):
        gallery = rehearsal.endings.setdefault(TITLE, _Gallery(rehearsal))
        assert isinstance(gallery, _Gallery)
        gallery.exhibits[reply["role"], reply["profile"], scene.exercise.id] = exhibit


@dataclass
class _Gallery:
    rehearsal: Rehearsal
    exhibits: dict[tuple[str, str, str], Exhibit] = field(default_factory=dict)
    """By role, profile digest and exercise."""

    def __call__(self) -> None:
        import jinja2

        rehearsal = self.rehearsal
        source = resources.files(__package__).joinpath("gallery.html").read_text(encoding="utf-8")
        template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
        roles = [(rehearsal.result(each), self._pairs(each)) for each in rehearsal.learners]
        page = template.render(name=rehearsal.recipe.name, run=rehearsal.run, roles=roles)
        path = rehearsal.folder / "gallery.html"
        write_atomically(path, page.encode(errors="replace"))
        rehearsal.save("wrote", files=rehearsal.run.files | {TITLE: str(path)})

    def _pairs(self, member: Member) -> list[tuple[str, Exhibit, Exhibit]]:
        pairs = []
        for exercise in self.rehearsal.recipe.split(Split.HELD_OUT):
            before, after = (
                self.exhibits.get((member.name, profile.digest, exercise.id))
                for profile in (member.live, member.candidate)
            )
            if before and after:
                pairs.append((member.role.asked(exercise), before, after))
        return pairs
