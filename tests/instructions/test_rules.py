"""What is read from a line. Where it is hedged or only describes, nothing is."""

import pytest

from woodshed.core.instructions import rules
from woodshed.core.instructions.commands import PROGRAMS
from woodshed.core.instructions.statements import statements_in


def told(text):
    found = (rule for said in statements_in(text) for rule in rules.read(said, PROGRAMS)[0])
    return list(map(summary, found))


def summary(rule):
    match rule:
        case rules.Offer():
            return f"{'maybe' if rule.has_condition else 'offer'} {rule.command.text}"
        case rules.Duty():
            commands = " | ".join(each.text for each in rule.commands)
            return " ".join((commands, "before", rule.gate, *rule.after))
        case rules.Ban():
            return f"ban {rule.command.text}" + (
                f" for {rule.instead.text}" if rule.instead else ""
            )
        case rules.CommitFlag():
            return f"commit {'with' if rule.wanted else 'without'} {rule.flag}"
        case rules.Untouchable():
            return f"keep out of {rule.pattern}"
    return "conventional"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("- Run `make lint` before every commit.", ["make lint before committing"]),
        ("Always run `cargo fmt` after editing `.rs`.", ["cargo fmt before finishing *.rs"]),
        ("Before pushing, run `tox` or `nox`.", ["tox | nox before pushing"]),
        (
            "## Before you commit\n\nCI will fail if you skip these:\n\n```sh\nmake fmt\n```",
            ["make fmt before committing"],
        ),
        ("Run `make lint` before committing if you changed much.", ["maybe make lint"]),
        ("Run `make api` after API changes.", ["maybe make api"]),
        ("Use pnpm, not npm.", ["ban npm for pnpm"]),
        ("**Never** use `pip install`. Use `uv add`.", ["ban pip install for uv add"]),
        ("Never use npm. Don't use `yarn`.", ["ban npm", "ban yarn"]),
        ("Never run `git push` unless the user asks.", []),
        ("Do not run `make clean` on the shared runner.", []),
        ("- ❌ Don't `git commit --no-verify` past hooks.", ["commit without --no-verify"]),
        ("Always use `-s` when committing.", ["commit with -s"]),
        ("Never edit `dist/` by hand.", ["keep out of dist/"]),
        ("We follow conventional commits for commit messages.", ["conventional"]),
        ("| Job | Command |\n|---|---|\n| Tests | `go test ./...` |", ["offer go test ./..."]),
        ("- Rewinds via `git reset --hard`", []),
        ("## 禁止\n\n```sh\ngit push --force\n```", []),
        ("## コマンド\n\n```sh\nnpm test  # テスト\n```", ["offer npm test"]),
        ("```python\nmake = 1\n```", []),
    ],
)
def test_a_line_gives_only_the_rules_that_it_plainly_states(text, wanted):
    assert told(text) == wanted
