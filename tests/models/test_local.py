"""The embedded model, with real weights."""

import io
from typing import Annotated, Literal

import pytest
from msgspec import Meta
from support.local_models import need_model

from woodshed.core.models import Model, ModelError, Turn
from woodshed.core.records import Record
from woodshed.integrations.models.local import VISION_MODEL, LocalBackend

pytestmark = pytest.mark.slow


class City(Record, frozen=True, kw_only=True):
    name: Annotated[str, Meta(max_length=12)]
    size: Literal["zork", "blip"]


def local(name, **options):
    return Model(LocalBackend(name, {}), attempts=1, **options)


def test_a_schema_binds_the_reply_and_a_cached_prefix_changes_nothing():
    log = []
    model = local(need_model(), log=log.append)
    first = model.ask("Name the capital of France.", City, max_tokens=40)
    assert first.size in ("zork", "blip")
    odds = model.choose("The capital of Spain is which city?", ["Madrid", "Blue cheese"])
    assert odds.probabilities["Madrid"] > 0.9
    assert model.ask("Name the capital of France.", City, max_tokens=40) == first
    assert log[-1].reply.usage.input_tokens == 1 < log[-1].reply.usage.cache_read_tokens


def test_what_the_model_cannot_do_is_named(tmp_path):
    model = local(need_model())
    with pytest.raises(ModelError, match=r"and .* reads 8,192"):
        model.write("word " * 9000)
    with pytest.raises(ModelError, match="cannot see images"):
        model.write([Turn(text="Look.", images=(b"picture",))])
    with pytest.raises(ModelError, match="no reply within"):
        local(need_model(), seconds=0.001).write("Tell a long story.")
    with pytest.raises(ModelError, match="no model folder"):
        local(str(tmp_path / "absent")).write("Hello")


def test_an_adapter_folder_changes_the_model(tmp_path):
    name = need_model()
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    config = LoraConfig(r=4, lora_alpha=64, target_modules=["v_proj"], init_lora_weights=False)
    base = AutoModelForCausalLM.from_pretrained(name, local_files_only=True)
    get_peft_model(base, config).save_pretrained(tmp_path / "lora", save_embedding_layers=False)
    plain, adapted = (
        local(each).choose("Is snow white?", ["Yes", "No"]).probabilities["Yes"]
        for each in (name, str(tmp_path / "lora"))
    )
    assert adapted != pytest.approx(plain, abs=1e-4)


def test_an_image_goes_to_a_model_that_sees():
    need_model(VISION_MODEL)
    from PIL import Image

    def redness(colour):
        picture = io.BytesIO()
        Image.new("RGB", (64, 64), colour).save(picture, "PNG")
        turn = Turn(text="Is this image red? Answer Yes or No.", images=(picture.getvalue(),))
        return local("").choose([turn], ["Yes", "No"]).probabilities["Yes"]

    assert redness("red") > redness("blue") + 0.1
