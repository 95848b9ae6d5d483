"""One HTML file with each held-out page before and after. It loads nothing and runs nothing."""

import base64
from dataclasses import dataclass, field
from importlib import resources

from woodshed.core.records import Record
from woodshed.core.tasks import Split
from woodshed.features.recipes.state import Exchange, Member, RecipeState
from woodshed.integrations.files import write_atomically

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


def hang(state: RecipeState, exchange: Exchange, exhibit: Exhibit) -> None:
    """Keeps a page from an exam, for the gallery that is written when the run ends."""
    reply = exchange.variables.get("reply", {})
    if reply.get("profile"):
        gallery = state.endings.setdefault(TITLE, _Gallery(state))
        assert isinstance(gallery, _Gallery)
        gallery.exhibits[reply["role"], reply["profile"], exchange.exercise.id] = exhibit


@dataclass
class _Gallery:
    state: RecipeState
    exhibits: dict[tuple[str, str, str], Exhibit] = field(default_factory=dict)
    """By role, profile digest and exercise."""

    def __call__(self) -> None:
        import jinja2

        state = self.state
        source = resources.files(__package__).joinpath("gallery.html").read_text(encoding="utf-8")
        template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
        roles = [(state.result(each), self._pairs(each)) for each in state.learners]
        page = template.render(name=state.recipe.name, run=state.run, roles=roles)
        path = state.folder / "gallery.html"
        write_atomically(path, page.encode(errors="replace"))
        state.save("wrote", files=state.run.files | {TITLE: str(path)})

    def _pairs(self, member: Member) -> list[tuple[str, Exhibit, Exhibit]]:
        pairs = []
        for exercise in self.state.recipe.split(Split.HELD_OUT):
            before, after = (
                self.exhibits.get((member.name, profile.digest, exercise.id))
                for profile in (member.live, member.candidate)
            )
            if before and after:
                pairs.append((member.role.asked(exercise), before, after))
        return pairs
