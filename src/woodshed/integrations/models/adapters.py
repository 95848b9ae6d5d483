"""Finds a profile's adapter on disk, and the model that plays with it."""

import hashlib
from pathlib import Path

from woodshed.core.components.adapter import Adapter
from woodshed.core.models import ModelError
from woodshed.core.profiles import Profile
from woodshed.integrations.models.local import TEXT_MODEL

FOLDER = "adapters"
_FILES = ("adapter_config.json", "adapter_model.safetensors")


def adapter_of(profile: Profile) -> Adapter | None:
    return next((each for each in profile.components if isinstance(each, Adapter)), None)


def base_of(model: str) -> str | None:
    """The weights behind a model's name. None where they are not on this machine to train."""
    kind, _, source = (each.strip() for each in model.partition(":"))
    if kind.lower() != "local":
        return None
    folder = Path(source).expanduser()
    return str(folder.resolve()) if source and folder.is_dir() else source or TEXT_MODEL


def digest_of(folder: Path) -> str:
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in _FILES)).hexdigest()


def folder_of(adapter: Adapter, data: Path) -> Path:
    """Only if it still holds the weights that were tested."""
    folder = data.resolve() / FOLDER / adapter.folder
    try:
        intact = digest_of(folder) == adapter.sha256
    except OSError as error:
        raise ModelError(f"Cannot read the adapter in {folder}: {error.strerror}.") from error
    if not intact:
        raise ModelError(f"The adapter in {folder} has changed since it was trained.")
    return folder


def adapted(model: str, profile: Profile, data: Path) -> str:
    """The name of `model` with the profile's adapter, if it has one."""
    adapter = adapter_of(profile)
    if adapter is None:
        return model
    if base_of(model) != adapter.base_model:
        raise ModelError(
            f"The adapter of {profile.name} fits local:{adapter.base_model}, and not {model}."
        )
    return f"local:{folder_of(adapter, data)}"
