"""What every source must do, whatever its format. A new one adds a row to `FORMATS`."""

import codecs
import copy
import json
from importlib import metadata

import pytest
import zstandard
from support.formats import FORMATS, REQUEST, as_document, as_lines, as_text

from woodshed import Workspace
from woodshed.core.events import Message, ToolCall
from woodshed.integrations import plugins

SECRET = "ghp_" + "a1B2" * 9
STEPS = [
    ("ls", "app.py", 0),
    ("npm test", f"caf\u00e9\u2028Missing script {SECRET}", 1),
    ("pnpm vitest run", "12 passed", 0),
]

every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=list(FORMATS))


@pytest.fixture
def path(tmp_path):
    """No format may need its usual name."""
    return tmp_path / "full.jsonl"


@pytest.fixture
def workspace():
    with Workspace() as opened:
        yield opened


def counts(workspace):
    stats = workspace.runs.stats()
    return stats.runs, stats.tool_calls, stats.failed_calls, stats.input_tokens, stats.output_tokens


def whole(format):
    tokens = {"claude-code": (3600, 150), "codex": (None, None)}.get(format.source, (180, 60))
    return (1, 3, 1, *tokens)


def claims(path, head):
    return [each.name for each in plugins.load_all("sources") if each.recognises(path, head)]


def read(workspace, path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return workspace.observe([path])


def test_every_transcript_source_is_in_the_suite():
    entries = metadata.distribution("woodshed").entry_points.select(group="woodshed.sources")
    ours = {each.name for each in entries if ".integrations.agents." in each.module}
    # Cursor's transcripts hold no results, and its database is no text. It has tests of its own.
    assert ours == {each.source for each in FORMATS.values()} | {"cursor"}


@every_format
def test_one_source_alone_recognises_it(format, path):
    data = format.build(STEPS)
    texts = [format.dump(data)]
    if format.dump is as_document:
        texts += [json.dumps(data), json.dumps(data, indent="\t", sort_keys=True)]
    for text in texts:
        assert claims(path, text.encode()) == [format.source]


@every_format
def test_read_twice_and_from_a_copy_it_counts_once(format, workspace, path, tmp_path):
    assert read(workspace, path, format.text(STEPS)).skipped == ()
    assert counts(workspace) == whole(format)
    [run] = workspace.runs.list()
    events = workspace.runs.events(run.id)
    assert next(each.text for each in events if isinstance(each, Message)) == REQUEST
    [failed] = [each for each in events if isinstance(each, ToolCall) and each.failed]
    assert "caf\u00e9\u2028Missing script" in failed.output
    assert failed.command == (None if format.source == "aider" else "npm test")

    assert read(workspace, path, format.text(STEPS)).runs == 0
    assert read(workspace, tmp_path / "copy", format.text(STEPS)).runs == 0
    assert counts(workspace) == whole(format)
    assert not any(SECRET.encode() in each.read_bytes() for each in tmp_path.glob("data/*.db*"))


@every_format
def test_what_is_exported_of_it_is_not_taken_for_the_original(format, workspace, path, tmp_path):
    read(workspace, path, format.text(STEPS))
    for name, source in {"out.jsonl": "woodshed", "out.json": "atif"}.items():
        workspace.data.export(tmp_path / name)
        assert claims(tmp_path / name, (tmp_path / name).read_bytes()) == [source]
        assert workspace.observe([tmp_path / name]).runs == 0


@every_format
def test_appended_to(format, workspace, path):
    for done in (1, 2, 3):
        assert read(workspace, path, format.text(STEPS[:done])).skipped == ()
        assert counts(workspace)[:2] == (1, done)
    assert counts(workspace) == whole(format)


@every_format
def test_cut_mid_line_and_then_finished(format, workspace, path):
    content = format.text(STEPS).encode()
    cut = read(workspace, path, content[: content.rindex(b"Missing script")])
    assert "unfinished" in cut.skipped[0].reason
    if format.dump is not as_document:
        assert counts(workspace)[1] >= 1

    assert read(workspace, path, content).skipped == ()
    assert counts(workspace) == whole(format)


@every_format
def test_unknown_records_and_fields_are_ignored(format, workspace, path):
    unknown = {"type": "hologram", "kind": "hologram", "role": "hologram", "payload": {"x": [1]}}

    def extended(value):
        if isinstance(value, list):
            return [*map(extended, value), unknown]
        if isinstance(value, dict):
            return {key: extended(item) for key, item in value.items()} | {"zzz_new": None}
        return value

    data = format.build(STEPS)
    if format.dump is as_text:
        data = [*data[:4], "> Beamed up 3 holograms  ", *data[4:]]
    elif format.dump is as_lines:
        data = [unknown, data[0], unknown, *extended(data[1:])]
    else:
        data = extended(data)

    assert read(workspace, path, format.dump(data)).skipped == ()
    assert counts(workspace) == whole(format)


@every_format
def test_saved_again_another_way(format, workspace, path):
    content = format.text(STEPS).encode()
    windows = codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n")
    assert read(workspace, path, windows).skipped == ()
    assert counts(workspace) == whole(format)

    for again in (content, content.rstrip(b"\n"), zstandard.compress(content)):
        seen = read(workspace, path, again)
        assert (seen.runs, seen.skipped) == (0, ())


@every_format
@pytest.mark.parametrize("bad", [b"\xff", b"\\udcb2"], ids=["invalid UTF-8", "lone surrogate"])
def test_a_bad_character_costs_nothing(format, workspace, path, bad):
    content = format.text(STEPS).encode().replace(b"Missing", b"Miss" + bad)
    assert read(workspace, path, content).skipped == ()
    assert counts(workspace) == whole(format)


@every_format
def test_no_value_of_the_wrong_type_breaks_the_reader(format, path):
    def places(value, trail=()):
        inside = {dict: dict.items, list: enumerate}.get(type(value), lambda _: ())(value)
        for key, item in inside:
            yield (*trail, key)
            yield from places(item, (*trail, key))

    source, data = plugins.factory("sources", format.source)(), format.build(STEPS[1:2])
    for *trail, last in places(data):
        for wrong in (None, 1e300, "x", [{"x": {}}]):
            holder = damaged = copy.deepcopy(data)
            for key in trail:
                holder = holder[key]
            holder[last] = wrong
            path.write_text(format.dump(damaged), "utf-8")
            if source.recognises(path, path.read_bytes()):
                for batch in source.read(path, None):
                    assert {each.run for each in batch.events} <= {run.id for run in batch.runs}
