"""What a repository can set in `.woodshed/settings.toml`."""

from typing import Annotated

from msgspec import Meta

from woodshed.core.records import Record


class Section(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table in a file that people write. A key that we do not know is a mistake."""


class DiagnoseSettings(Section, frozen=True, kw_only=True):
    min_runs: Annotated[int, Meta(ge=2, description="Distinct runs that a finding needs.")] = 2


class NotebookSettings(Section, frozen=True, kw_only=True):
    max_chars: Annotated[int, Meta(ge=0, description="The size of one profile's lessons.")] = 4000


class Settings(Section, frozen=True, kw_only=True):
    diagnose: DiagnoseSettings = DiagnoseSettings()
    notebook: NotebookSettings = NotebookSettings()
