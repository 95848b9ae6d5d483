import itertools
import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from woodshed.core.errors import WoodshedError
from woodshed.core.placements import FileState, JsonEntry, OwnFile, TomlTable, json_text

ENTRIES = [
    JsonEntry(path="s", keys=("hooks", "Stop"), value='{"command": "é"}', in_list=True),
    JsonEntry(path="s", keys=("hooks", "Stop"), value='"second"', in_list=True),
    JsonEntry(path="s", keys=("env", "LIMIT"), value="5"),
]
FILES = [
    None,
    b"",
    b"{}",
    b"{ }\n",
    b'{"hooks":{"Stop":[ ]},"env":{"LIMIT": 1.0e3}}',
    b'{"hooks": {"Stop": ["second"]}}',
    b'\xef\xbb\xbf{\r\n\t"hooks": {\r\n\t},\r\n\t"name": "caf\xe9"\r\n}',
    b'// mine\n{\n  "url": "http://x", // why\n  "hooks": {"Stop": [1,],},\n  "z": 1 // last\n}\n',
    b"{\n  // nothing yet\n}\n",
]


def install(placements, content):
    state, live = FileState(content=content), []
    for each in placements:
        live.append(each.noting(state, live))
        state = live[-1].add(state)
        assert live[-1].add(state) == state
    return state, live


def check_round_trip(content):
    full, live = install(ENTRIES, content)
    data = json_text.parse(full.content.decode(errors="replace")).value
    assert data["env"]["LIMIT"] == 5
    assert data["hooks"]["Stop"].count("second") == 1
    assert {"command": "é"} in data["hooks"]["Stop"]
    for order in itertools.permutations(live):
        state = full
        for each in order:
            state = each.remove(state)
        assert state.content == content


@pytest.mark.parametrize("content", FILES)
def test_json_entries_roll_back_in_any_order_to_the_same_bytes(content):
    check_round_trip(content)


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "a": st.text(),
            "hooks": st.fixed_dictionaries({}, optional={"Stop": st.lists(st.integers())}),
            "env": st.dictionaries(st.sampled_from(["LIMIT", "//"]), st.text()),
        },
    ),
    st.sampled_from([None, 0, 4, "\t"]),
)
def test_any_json_comes_back(data, indent):
    check_round_trip(json.dumps(data, indent=indent).encode())


def test_what_a_client_wrote_meanwhile_survives():
    state, live = install(ENTRIES[:1], None)
    rewritten = json.dumps(json.loads(state.content) | {"theme": "dark"}).encode()
    assert json.loads(live[0].remove(FileState(content=rewritten)).content) == {"theme": "dark"}


@pytest.mark.parametrize("content", [b'{"a": ', b"[]", b'{"hooks": 3}', "{}".encode("utf-16")])
def test_a_file_that_we_cannot_edit_is_named(content):
    with pytest.raises(WoodshedError, match=r"\bs\b"):
        ENTRIES[0].add(FileState(content=content))


def test_a_file_in_our_way_is_asked_about_and_comes_back():
    state, (ours,) = install([OwnFile(path="f", text="a\nb\n")], b"theirs")
    assert ours.hand_edit(FileState(content=b"theirs")) == "theirs"
    assert ours.hand_edit(FileState(content=b"a\r\nb\r\n")) is None
    assert ours.remove(state).content == b"theirs"


@pytest.mark.parametrize("content", [None, b"", b'model = "m"', b"[a]\r\nb = 1\r\n"])
def test_toml_tables_roll_back_in_any_order(content):
    full, live = install([TomlTable(path="c", name=f"m.{n}", body="x = 1") for n in "ab"], content)
    assert tomllib.loads(full.content.decode())["m"] == {"a": {"x": 1}, "b": {"x": 1}}
    for first, second in itertools.permutations(live):
        assert second.remove(first.remove(full)).content == content
