"""The real models that `scripts/parts/models.sh` downloads."""

from importlib.util import find_spec

from support.parts import ROOT, need

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def need_model(name=SMALL):
    cached = ROOT / ".tools/huggingface/hub" / f"models--{name.replace('/', '--')}"
    present = find_spec("torch") and any(cached.glob("snapshots/*/model.safetensors"))
    need(present, f"{name} is not downloaded: run ./scripts/test")
    return name
