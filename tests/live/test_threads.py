"""A thread is named as its client names it."""

import subprocess
import sys

THREAD = "T-0b1c2d3e-aaaa-bbbb-cccc-0123456789ab"


def test_a_command_joins_a_thread_that_is_then_found_by_mention_or_url(cli, repo):
    command = [sys.executable, "-m", "woodshed", "exec", "--thread", f"@{THREAD}", "--"]
    said = subprocess.check_output([*command, "printenv", "AMP_THREAD_URL"], text=True).strip()

    assert said == f"https://ampcode.com/threads/{THREAD}"
    for reference in (f"@{THREAD}", THREAD, f"{said}/#message-3"):
        assert cli("runs", "thread", reference, "--json").json["run"]["native_id"] == THREAD
    assert "No run has" in cli("runs", "show", "@T-other", status=1).err
    assert "is no thread" in cli("exec", "--thread", "nope", "true", status=2).err
