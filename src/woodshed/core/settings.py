"""What a repository can set in `.woodshed/settings.toml`."""

from typing import Annotated

from msgspec import Meta

from woodshed.core.records import Record
from woodshed.core.trackers import TrackerSettings


class Section(Record, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table in a file that people write. A key that we do not know is a mistake."""


class DiagnoseSettings(Section, frozen=True, kw_only=True):
    min_runs: Annotated[int, Meta(ge=2, description="Distinct runs that a finding needs.")] = 2


class NotebookSettings(Section, frozen=True, kw_only=True):
    max_chars: Annotated[int, Meta(ge=0, description="The size of one profile's lessons.")] = 4000


class ModelSettings(Section, frozen=True, kw_only=True):
    name: Annotated[str, Meta(description="The model that explains, drafts and judges.")] = ""
    timeout_seconds: Annotated[float, Meta(gt=0, description="For one reply.")] = 300.0
    max_calls: Annotated[int, Meta(ge=0, description="For one job.")] = 500
    max_tokens: Annotated[int, Meta(ge=0, description="For one job.")] = 2_000_000
    max_usd: Annotated[float, Meta(ge=0, description="For one job, where prices are known.")] = 5.0


class PracticeSettings(Section, frozen=True, kw_only=True):
    setup: Annotated[
        str | None, Meta(description="Installs the dependencies, once for each lock file.")
    ] = None
    toolchain: Annotated[
        tuple[str, ...], Meta(description="More folders to show the sandbox, read-only.")
    ] = ()


class ProofSettings(Section, frozen=True, kw_only=True):
    max_runs: Annotated[int, Meta(ge=2, description="For one trial, both arms together.")] = 90
    parallel: Annotated[int, Meta(ge=1, description="Practice runs at a time.")] = 2
    regression_steps: Annotated[int, Meta(ge=1, description="For one regression task.")] = 20


class JobSettings(Section, frozen=True, kw_only=True):
    max_runs: Annotated[int, Meta(ge=0, description="Practice runs, for one job.")] = 200
    max_tokens: Annotated[int, Meta(ge=0, description="For one job.")] = 10_000_000
    max_minutes: Annotated[float, Meta(gt=0, description="For one try at a job.")] = 240.0
    day_runs: Annotated[int, Meta(ge=0, description="For a project's jobs in a UTC day.")] = 500
    day_tokens: Annotated[int, Meta(ge=0, description="Likewise.")] = 25_000_000


class Settings(Section, frozen=True, kw_only=True):
    diagnose: DiagnoseSettings = DiagnoseSettings()
    jobs: JobSettings = JobSettings()
    model: ModelSettings = ModelSettings()
    notebook: NotebookSettings = NotebookSettings()
    practice: PracticeSettings = PracticeSettings()
    proof: ProofSettings = ProofSettings()
    tracker: TrackerSettings = TrackerSettings()
