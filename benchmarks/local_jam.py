"""A jam between real local models, from creation to a proposal, and a rematch once it is applied.

python benchmarks/local_jam.py
"""

import tempfile
from pathlib import Path

from msgspec.structs import replace

from woodshed import Workspace
from woodshed.cli.views.jams import show_growth, show_result
from woodshed.features.jams import presets
from woodshed.features.jams.records import Taught, Template

SMALL, LARGER = (f"local:HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M"))

# The same chore for other branches. The model has to put `main` in their place.
EXAMPLES = tuple(
    Taught(
        request=request.format(branch),
        solution=f"git branch --merged {branch} | grep -vw {branch} | xargs git branch -d",
    )
    for request, branch in (
        ("Delete the local branches that were merged into develop.", "develop"),
        ("Remove local git branches already merged into trunk, and keep the rest.", "trunk"),
        ("Delete every git branch that is already merged into release.", "release"),
    )
)

ROSTER = (
    Template(name="taught-360m", agent="builtin", model=LARGER, examples=EXAMPLES),
    Template(name="taught-135m", agent="builtin", model=SMALL, examples=EXAMPLES),
    Template(name="untaught-135m", agent="builtin", model=SMALL),
)


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(folder, data=Path(folder, "data")) as workspace,
    ):
        jams, proposals = workspace.jams, workspace.proposals
        jams.create(
            "tidy", ROSTER, definition=replace(presets.bundled()["git-cleanup"], max_steps=1)
        )
        result = jams.run("tidy")
        for each in result.submissions:
            print(f"{each.profile}: {each.status}, {each.approach}")
        show_result(result)
        for proposal in map(proposals.get, result.proposals):
            print(f"\n{proposal.diff}")
            if proposal.profile == "untaught-135m" and proposal.change.kind == "example":
                proposals.approve(proposal.id)
                proposals.apply(proposal.id)
                jams.run("tidy", profiles=[proposal.profile], challenge="", review=False)
        show_growth(jams.growth("untaught-135m"))
        return 0 if result.proposals else 1


if __name__ == "__main__":
    raise SystemExit(main())
