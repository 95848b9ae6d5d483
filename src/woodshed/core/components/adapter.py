"""An adapter: LoRA weights for one base model, and the list of all that they were trained on."""

from woodshed.core.components.base import BaseComponent
from woodshed.core.needs import Need
from woodshed.core.records import Record, fingerprint
from woodshed.core.text import count


class Manifest(Record, frozen=True, kw_only=True):
    """Covers the adapters that this one continued, too."""

    interactions: tuple[str, ...] = ()
    """Their ids in the profile's buffer."""
    general: int = 0
    """How many general examples were mixed in."""
    requests: tuple[str, ...] = ()
    """The `request_digest` of every request, general ones included."""


class Adapter(BaseComponent, frozen=True, kw_only=True, tag="adapter"):
    base_model: str
    folder: str
    """Its name under `adapters/` in the data folder."""
    sha256: str
    """Of the weights and their config. A decision binds to this, and loading checks it."""
    manifest: Manifest

    def describe(self) -> str:
        data = count(len(self.manifest.interactions), "example")
        return (
            f"LoRA adapter for {self.base_model}\n"
            f"adapters/{self.folder}, sha256 {self.sha256[:16]}\n"
            f"Trained on {data} and {self.manifest.general} general ones, "
            f"manifest {fingerprint(self.manifest)}"
        )

    def needs(self) -> tuple[Need, ...]:
        return ()
