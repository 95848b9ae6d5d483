"""Real training: the real tokenizer and loop, on the small model or on two layers of its kind."""

import json
from pathlib import Path

import msgspec
import pytest
from support.local_models import need_model
from support.sandboxes import small_task, use_sandbox

from woodshed.context import models
from woodshed.context.practice import open_runner
from woodshed.core.errors import WoodshedError
from woodshed.core.models import Model, Turn
from woodshed.core.training import Sample, TrainingJob
from woodshed.features.recipes.api import Silence
from woodshed.integrations.models import choice, local
from woodshed.integrations.models.adapters import adapted
from woodshed.integrations.trainers.choice import PeftTrainer
from woodshed.store import runs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Random weights, for what needs a real loop and no knowledge."""
    name = need_model()
    import transformers
    from support.parts import ROOT

    [source] = (ROOT / ".tools/huggingface/hub").glob(f"*{name.split('/')[1]}/snapshots/*")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=49152, num_hidden_layers=2, **sizes)
    folder = tmp_path_factory.mktemp("tiny")
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(source).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def real(team, monkeypatch):
    scripted = models.backend_named

    def named(name, environment):
        return (choice.backend_named if name.startswith("local") else scripted)(name, environment)

    monkeypatch.setattr(models, "backend_named", named)
    yield team
    local.unload()


def _roles(model):
    pupil = {"type": "student", "model": f"local:{model}", "maxTokens": 6, "instructions": "Hi."}
    return {"pupil": pupil, "coach": "teacher"}


def test_a_real_adapter_learns_and_the_builtin_agent_loads_it(real, coached, monkeypatch):
    real.teacher(decision={"method": "lora", "learningRate": 5, "epochs": 900}, says="Zorblat")
    asked = "Password?", "Code word?", "Secret?", "Say the word.", "The magic word?", "Passphrase?"
    exercises = [
        {"prompt": each, "expect": "^Zorblat", "split": "practice" if n < 4 else "held-out"}
        for n, each in enumerate(asked)
    ]
    bounds = {"learningRate": [0.001, 0.003], "epochs": [2, 10], "general": 0}
    training = bounds | {"thresholds": {"conversation": 4}}
    run = real.run(coached, _roles(need_model()), exercises=exercises, training=training, round=4)
    [role], [teaching] = run.roles, run.teachings
    assert (role.method, role.before, role.after) == ("lora", 0, 1)
    assert (teaching.learning_rate, teaching.epochs, len(teaching.bounded)) == (0.003, 10, 2)
    assert teaching.trained.losses[-1] < teaching.trained.losses[0] / 4

    workspace, [proposed] = real.workspace, role.proposals
    assert "--without-regression" in proposed.refusal
    workspace.proposals.approve(proposed.id, without_regression=True)
    workspace.proposals.apply(proposed.id)
    profile = workspace.profiles.get(role.profile)
    assert set(profile.components[0].manifest.interactions) == {e.id for e in real.examples()}

    use_sandbox("bubblewrap", monkeypatch)
    monkeypatch.setattr(Model, "ask", lambda self, prompt, kind, **_: kind(command="", done=True))
    with open_runner(workspace.context, lambda _: False) as runner:
        attempt = runner.run(profile, small_task())
    with workspace.context.store.read() as db:
        assert runs.get(db, attempt.run).context["model"] == f"local:{proposed.folder}"
    with Path(proposed.folder, "adapter_config.json").open("a") as config:
        config.write(" ")
    with pytest.raises(WoodshedError, match="has changed since"):
        adapted(profile.model, profile, workspace.context.store.folder)


def test_only_the_reply_is_trained_on_whatever_the_padding(tiny):
    import torch

    from woodshed.integrations.trainers import lora

    network, tokenizer = lora.load(TrainingJob(base_model=tiny, samples=()))
    short, long = (
        lora.encode(tokenizer, Sample(prompt=(Turn(text=ask),), reply=reply), 99)
        for ask, reply in (("Hi", "Yes"), ("A much longer <|im_end|> request", "And a long reply"))
    )
    assert tokenizer.decode(short.reply) == "Yes<|im_end|>"
    assert tokenizer.decode(long.prompt).count("<|im_end|>") == 2
    total = 0
    for each in (short, long):
        labels = torch.tensor([[-100] * len(each.prompt) + each.reply])
        loss = network(input_ids=torch.tensor([each.prompt + each.reply]), labels=labels).loss
        total += loss.item() * len(each.reply)
    expected = total / (len(short.reply) + len(long.reply))
    assert lora.reply_loss(network, [short, long]).item() == pytest.approx(expected, abs=1e-4)

    general = short._replace(general=True)
    assert lora.reply_loss(network, [general]).item() == pytest.approx(0, abs=1e-6)
    for weight in (each for each in network.parameters() if each.requires_grad):
        torch.nn.init.normal_(weight)
    assert lora.reply_loss(network, [general]).item() > 1e-4


def test_batched_replies_are_those_given_one_by_one(tiny):
    model = Model(local.LocalBackend(tiny, {}))
    prompts = {"Hi": 2, "A longer request than that": 5, "Hi there": 4}
    requests = [model.request(text, max_tokens=limit) for text, limit in prompts.items()]
    assert model.write_all(requests) == [model.backend.complete(e).text.strip() for e in requests]


class _Interrupts(Silence):
    def trained(self, role, step):
        if step.step == 2:
            raise KeyboardInterrupt


def test_an_interrupted_training_resumes_and_ends_as_it_would_have(
    real, coached, tiny, monkeypatch
):
    from woodshed.integrations.trainers import lora

    monkeypatch.setattr(lora, "CHECKPOINT_SECONDS", 0)
    real.teacher(decision={"method": "lora", "epochs": 4})
    path, data = real.write(coached, _roles(tiny)), real.workspace.context.store.folder
    with pytest.raises(KeyboardInterrupt):
        real.workspace.recipes.run(path, audience=_Interrupts())
    assert not any(each.taught for each in real.examples())
    [plan] = data.glob("adapters/unfinished/*/course.json")
    job = json.loads(plan.read_text())["job"]
    assert len(job["samples"]) == 3  # One general example for the two of its own.

    run = real.workspace.recipes.run(path, chat=[])
    straight = PeftTrainer().train(msgspec.convert(job, TrainingJob), data / "straight", id)
    [teaching], [proposed] = run.teachings, run.roles[0].proposals
    assert (teaching.trained.resumed_at, teaching.trained.losses) == (2, straight.losses)
    [folder] = (each for each in data.glob("adapters/*") if str(each) == proposed.folder)
    weights = "adapter_model.safetensors"
    assert (folder / weights).read_bytes() == (data / "straight" / weights).read_bytes()
    assert {e.name for e in folder.iterdir()} == {weights, "adapter_config.json", "manifest.json"}


def test_a_failed_training_loses_nothing_and_tuning_continues(real, coached, tiny, monkeypatch):
    from woodshed.integrations.trainers import lora

    jobs, load = [], lora.load

    def load_but_once(job):
        jobs.append(job)
        if len(jobs) == 1:
            raise MemoryError
        return load(job)

    monkeypatch.setattr(lora, "load", load_but_once)
    real.teacher(decision={"method": "lora"})
    whole = {"command": "genome/train", "condition": "messageCount === 5"}
    run = real.run([*coached, whole], _roles(tiny), practice=5)
    assert [(len(e.selected), e.done) for e in run.teachings] == [
        (2, False),
        (3, True),
        (2, True),
        (5, True),
    ]
    assert "MemoryError" in run.teachings[0].error
    assert [job.parent is not None for job in jobs] == [False, False, True, False]
