"""What is kept of a long text."""

import pytest
from support.transcripts import Claude

from woodshed.core.events import Message, ToolCall


def stored(workspace, kind):
    workspace.observe()
    [run] = workspace.runs.list()
    return [event for event in workspace.runs.events(run.id) if isinstance(event, kind)]


@pytest.mark.parametrize(("command", "status"), [("make", 2), ("make 2>&1 | tail -900", 0)])
def test_the_error_in_the_middle_of_a_long_output_is_kept(workspace, logs, command, status):
    noise = "".join(f"src/{n}.c:1: warning: error: is unused\n" for n in range(300))
    errors = "".join(f"src/{n}.c:9: error: unknown type\n" for n in range(300))
    cause = "story.yarn : error : Failed to create importer with password=hunter2hunter2"
    Claude().bash(command, f"{noise}{errors}{cause}\n{noise}2 failed", status).save(logs)

    [call] = stored(workspace, ToolCall)

    assert "story.yarn : error : Failed to create importer with password=[redacted]" in call.output
    assert "src/0.c:9: error: unknown type" in call.output
    assert call.output.endswith("2 failed") and len(call.output) <= 4000


def test_errors_in_a_file_that_was_printed_are_not_picked_out(workspace, logs):
    source = "pass\n" * 900
    Claude().bash("cat app.log | head -5000", f"{source}error: old\n{source}").save(logs)

    assert "error" not in stored(workspace, ToolCall)[0].output


def test_a_long_request_without_spaces_keeps_its_ends(workspace, logs):
    Claude().user("请重写结算流程。" + "每个订单都要先核对库存。" * 400 + "谢谢").save(logs)

    [kept] = [each.text for each in stored(workspace, Message)]

    assert kept.startswith("请重写结算流程。") and kept.endswith("谢谢")
