"""Seeded properties of the readers and of redaction. `FUZZ=N` tries N new cases of each."""

import copy
import os
import string

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.formats import FORMATS, as_text

from woodshed.core.redaction import redact
from woodshed.core.text import excerpt, printable
from woodshed.integrations import plugins
from woodshed.loop.diagnose.scanning import scan_new_run
from woodshed.loop.observe.discovery import Candidate
from woodshed.loop.observe.reading import Reader
from woodshed.store import events
from woodshed.store.transcripts import Bookmark

FUZZ = int(os.environ.get("FUZZ", 0))
seeded = settings(
    max_examples=FUZZ or 40,
    derandomize=not FUZZ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
STEPS = [("npm test", "Missing script", 1), ("pnpm vitest run", "12 passed", 0)]
ODD = [None, True, -1, 2**70, 1e308, -0.5, "", "\0", "\ud800", "0001-01-01T00:00:00+23:00", [], {}]
values = st.recursive(
    st.sampled_from(ODD) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=3,
)
every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=list(FORMATS))
SOURCES, DETECTORS = plugins.load_all("sources"), plugins.load_all("detectors")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def check_reading(path, content, caplog):
    """Whatever is read can be stored and read back, and no reader or detector trips."""
    path.write_bytes(content)
    reader = Reader(SOURCES, lambda run, found: scan_new_run(DETECTORS, run, found))
    for piece in reader.pieces(Candidate(path, len(content), 0, True), Bookmark()):
        assert not any("please report" in each for each in piece.problems)
        rows = piece.prepared.rows if piece.prepared else []
        assert len(events.unpack(f"[{','.join(row[-1] for row in rows)}]")) == len(rows)
        assert all("\0" not in (row[4] or "") and row[5] < 2**63 for row in rows)
    assert not caplog.records


@every_format
@seeded
@given(data=st.data())
def test_no_value_in_any_field_trips_a_reader(tmp_path, caplog, format, data):
    records = copy.deepcopy(format.build(STEPS))
    for _ in range(data.draw(st.integers(1, 3))):
        spots = list(places(records))
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        holder[key] = data.draw(st.text() if format.dump is as_text else values)
    text = format.dump(records)
    check_reading(tmp_path / "run.jsonl", text.encode(errors="backslashreplace"), caplog)


def test_a_huge_number_in_a_call_that_awaits_its_result(tmp_path, caplog):
    format = FORMATS["claude-code"]
    waiting = format.dump(format.build(STEPS)[:2])
    huge = waiting.replace('"command":', f'"timeout": {2**70}, "command":')

    assert huge != waiting
    check_reading(tmp_path / "run.jsonl", huge.encode(), caplog)


@every_format
@seeded
@given(start=st.floats(0, 1), length=st.integers(0, 40), noise=st.binary(max_size=8))
def test_no_damaged_bytes_trip_a_reader(tmp_path, caplog, format, start, length, noise):
    content = format.text(STEPS).encode()
    at = int(start * len(content))
    check_reading(tmp_path / "run.jsonl", content[:at] + noise + content[at + length :], caplog)


@seeded
@given(
    before=st.text(max_size=900),
    after=st.text(max_size=900),
    lead=st.sampled_from(["ghp_", "sk-", "Bearer ", "API_KEY=", "password: ", "--token "]),
    tail=st.text(string.ascii_letters + string.digits, min_size=24, max_size=60),
    limit=st.integers(20, 2000),
)
def test_a_secret_is_gone_whatever_surrounds_it(before, after, lead, tail, limit):
    secret = f"Zq7xK2mP{tail}"
    text = f"{before}\n{lead}{secret}\n{after}"

    assert secret not in redact(text)
    assert secret[:8] not in excerpt(text, limit)


@seeded
@given(text=st.text(max_size=3000), limit=st.integers(20, 2000))
def test_an_excerpt_is_bounded_and_printable(text, limit):
    kept = excerpt(text, limit)

    assert len(kept) <= limit + 5
    assert printable(kept) == kept
