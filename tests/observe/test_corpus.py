import json

import pytest
from support.parts import CORPUS, needs_corpus

pytestmark = needs_corpus

FOLDERS = sorted(
    f"{client}/{path.name}"
    for client in ("claude-code", "codex")
    for path in CORPUS.glob(f"{client}/*")
)


@pytest.mark.parametrize("folder", FOLDERS)
def test_counts_equal_the_independent_ones_and_a_second_read_changes_nothing(cli, folder):
    expected = json.loads((CORPUS / "expected.json").read_text())["sources"][folder]
    del expected["no_result"], expected["bad_lines"]

    assert cli("observe", CORPUS / folder, "--json").json["skipped"] == []
    stats = cli("runs", "stats", "--json").json

    assert {name: stats[name] for name in expected} == expected
    assert cli("observe", CORPUS / folder, "--json").json["runs"] == 0
    assert cli("runs", "stats", "--json").json == stats
