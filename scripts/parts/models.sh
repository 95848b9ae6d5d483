#!/bin/sh
# Downloads the small models that the tests run, unless they are there already.
set -eu
cd "$(dirname -- "$0")/../.."

HF_HOME="$PWD/.tools/huggingface" HF_HUB_DISABLE_PROGRESS_BARS=1 python - <<'END'
from huggingface_hub import snapshot_download, try_to_load_from_cache

for name in ("SmolLM2-135M-Instruct", "SmolLM2-360M-Instruct", "SmolVLM-256M-Instruct"):
    model = f"HuggingFaceTB/{name}"
    needed = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    if not all(isinstance(try_to_load_from_cache(model, each), str) for each in needed):
        wanted = ["*.json", "*.jinja", "*.txt", "model.safetensors"]
        snapshot_download(model, allow_patterns=wanted, ignore_patterns=["*/*"])
END
