"""Users' files, as they save them and as disks fail."""

import resource

import pytest

from woodshed.core.errors import WoodshedError
from woodshed.integrations.documents import load_toml, read_text
from woodshed.integrations.files import write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "a.toml"
    path.write_bytes('# Café\r\nname = "Zoë"\r\n'.encode(encoding))
    assert load_toml(path, dict) == {"name": "Zoë"}


def test_an_old_code_page_is_named_in_settings_and_passed_over_in_prose(tmp_path):
    path = tmp_path / "a.toml"
    path.write_bytes('\nname = "Zoë"\n'.encode("cp1252"))
    with pytest.raises(WoodshedError, match="not UTF-8, at line 2"):
        load_toml(path, dict)
    assert read_text(path).startswith('\nname = "Zo')


def test_settings_nested_too_deeply_are_named(cli, repo):
    (repo / ".woodshed").mkdir(exist_ok=True)
    (repo / ".woodshed/settings.toml").write_text("a = " + "[" * 5000 + "]" * 5000)
    assert "settings.toml is nested too deeply" in cli("diagnose", status=1).err


@pytest.mark.parametrize("after", [b"new" * 9, b"n"])
def test_a_hard_link_follows_a_write_and_survives_a_failed_one(tmp_path, after):
    path, link = tmp_path / "a.md", tmp_path / "b.md"
    path.write_bytes(before := b"old" * 3_000_000)
    link.hardlink_to(path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 10, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            write_atomically(path, b"x" * (len(before) + 100))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert link.read_bytes() == before
    write_atomically(path, after)
    assert link.read_bytes() == after
