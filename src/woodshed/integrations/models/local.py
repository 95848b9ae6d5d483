"""The embedded model: weights from a model hub or a folder, run in this process."""

import gc
import json
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from woodshed.core.models import ModelError, Reply, Request

if TYPE_CHECKING:
    from woodshed.integrations.models.engine import Engine

TEXT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PACKAGES = ("torch", "transformers", "peft", "llguidance", "PIL")

# One reply already takes every core, so calls take turns.
_turn = threading.Lock()


def require_packages() -> None:
    if missing := [name for name in PACKAGES if find_spec(name) is None]:
        raise ModelError(
            f"The local model needs {', '.join(missing)}. In Woodshed's checkout, run "
            "pip install '.[local]'. `./scripts/woodshed demo` does that too."
        )


class LocalBackend:
    """`name` is a model's id on the hub, a folder of weights, or a folder with a peft adapter."""

    def __init__(self, name: str, environment: Mapping[str, str]) -> None:
        require_packages()
        self._source = str(Path(name).expanduser()) if name.startswith("~") else name
        self.name = f"local:{name or TEXT_MODEL}"

    def load(self) -> None:
        """Downloads and loads the weights now, instead of on the first request."""
        with _turn:
            self._engine(self._source or TEXT_MODEL)

    def complete(self, request: Request) -> Reply:
        sees = any(turn.images for turn in request.turns)
        with _turn:
            engine = self._engine(self._source or (VISION_MODEL if sees else TEXT_MODEL))
            return engine.complete(request)

    def complete_all(self, requests: Sequence[Request]) -> list[Reply]:
        with _turn:
            return self._engine(self._source or TEXT_MODEL).complete_all(requests)

    def _engine(self, source: str) -> "Engine":
        folder = Path(source)
        if source.startswith(("/", ".")) and not folder.is_dir():
            raise ModelError(f"There is no model folder at {source}.")
        # Training may write new weights into the same folder.
        stamp = tuple(each.stat().st_mtime_ns for each in sorted(folder.glob("*.safetensors")))
        return _load(str(folder.resolve()) if folder.is_dir() else source, stamp)


def unload() -> None:
    """Gives the memory back. The next request loads its weights again."""
    with _turn:
        _load.cache_clear()
        gc.collect()


@lru_cache(maxsize=3)
def _load(source: str, _stamp: tuple[int, ...]) -> "Engine":
    from woodshed.integrations.models.engine import Engine

    config = Path(source) / "adapter_config.json"
    try:
        if config.is_file():
            return Engine(json.loads(config.read_bytes())["base_model_name_or_path"], source)
        return Engine(source)
    except Exception as error:  # The hub, the formats and torch each have their own types.
        cause = str(error).strip().split("\n")[0]
        raise ModelError(f"Cannot load the local model {source}: {cause}") from error
