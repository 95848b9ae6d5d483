"""One LoRA training from its plan to its folder. The plan is on disk first, so it can resume."""

import json
import random
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from woodshed.core.components.adapter import Adapter, Manifest
from woodshed.core.records import Record, fingerprint
from woodshed.core.training import Sample, Trained, TrainingError, TrainingJob, request_digest
from woodshed.features.recipes import buffer
from woodshed.features.recipes.interactions import Interaction
from woodshed.features.recipes.records import Teaching
from woodshed.features.recipes.state import Member, RecipeState
from woodshed.integrations.files import write_atomically
from woodshed.integrations.models import adapters

GENERAL = Path(__file__).parent / "bundled" / "data" / "general.jsonl"
_PLAN = "course.json"
"""Earlier releases left unfinished trainings under this name."""


class TrainingPlan(Record, frozen=True, kw_only=True):
    profile: str
    teaching: Teaching
    job: TrainingJob
    manifest: Manifest


def plan(
    state: RecipeState,
    member: Member,
    teaching: Teaching,
    examples: Sequence[Interaction],
    afresh: bool,
) -> TrainingPlan:
    parent = None if afresh else adapters.adapter_of(member.candidate)
    earlier = parent.manifest if parent else Manifest()
    settings = state.recipe.training
    seed = state.seed(member.name, len(earlier.interactions))
    general = _general(state, member, round(settings.general * len(examples)), seed)
    again = _earlier(state, member, earlier, len(examples), seed)
    samples = (*(each.sample for each in (*examples, *again) if each.sample), *general)
    requests = (request_digest(each.prompt[-1].text) for each in samples)
    job = TrainingJob(
        base_model=adapters.base_of(member.model) or member.model,
        samples=samples,
        parent=str(adapters.folder_of(parent, state.services.store.folder)) if parent else None,
        learning_rate=teaching.learning_rate or settings.learning_rate[0],
        epochs=teaching.epochs or settings.epochs[0],
        rank=settings.rank,
        batch_size=settings.batch_size,
        seed=seed,
    )
    manifest = Manifest(
        interactions=tuple(dict.fromkeys((*earlier.interactions, *teaching.selected))),
        general=earlier.general + len(general),
        requests=tuple(sorted({*earlier.requests, *requests})),
    )
    return TrainingPlan(profile=member.live.name, teaching=teaching, job=job, manifest=manifest)


def train(
    state: RecipeState, member: Member, training_plan: TrainingPlan
) -> tuple[Adapter, Trained]:
    services, key = state.services, fingerprint(training_plan)
    trainer, draft = services.find_trainer(), _drafts(state) / key
    try:
        write_atomically(draft / _PLAN, msgspec.json.encode(training_plan))
        trained = trainer.train(
            training_plan.job, draft, lambda step: services.audience.trained(member.name, step)
        )
        (draft / "manifest.json").write_bytes(msgspec.json.encode(training_plan.manifest))
        digest = adapters.digest_of(draft)
        folder = draft.rename(draft.parent.parent / fingerprint(key, digest))
        (folder / _PLAN).unlink()
    except TrainingError:
        shutil.rmtree(draft, ignore_errors=True)  # Resumed, it would fail the same way.
        raise
    except OSError as error:
        raise TrainingError(f"Cannot write the adapter in {draft}: {error.strerror}.") from error
    adapter = Adapter(
        id="adapter",
        agents=("builtin",),
        base_model=training_plan.job.base_model,
        folder=folder.name,
        sha256=digest,
        manifest=training_plan.manifest,
    )
    return adapter, trained


def unfinished(state: RecipeState, member: Member) -> Iterator[TrainingPlan]:
    base = adapters.base_of(member.model)
    for path in sorted(_drafts(state).glob(f"*/{_PLAN}")):
        try:
            training_plan = msgspec.json.decode(path.read_bytes(), type=TrainingPlan)
        except (OSError, msgspec.DecodeError):
            continue
        if (training_plan.profile, training_plan.job.base_model) == (member.live.name, base):
            yield training_plan


def _drafts(state: RecipeState) -> Path:
    return state.services.store.folder / adapters.FOLDER / "unfinished"


def _earlier(
    state: RecipeState, member: Member, manifest: Manifest, count: int, seed: int
) -> list[Interaction]:
    """Some that the adapter has been taught. Without them, each training undoes the last."""
    known = buffer.usable(state, member, buffer.everything(state, member))
    taught = [each for each in known if each.id in manifest.interactions]
    return random.Random(seed).sample(taught, min(count, len(taught)))


def _general(state: RecipeState, member: Member, count: int, seed: int) -> list[Sample]:
    """Everyday requests under the role's own instructions, so that it keeps answering those."""
    barred = buffer.reserved(state, member)
    pairs = (json.loads(line) for line in GENERAL.read_text(encoding="utf-8").splitlines())
    samples = [
        Sample(prompt=member.bare(request), reply=reply, general=True)
        for request, reply in pairs
        if request_digest(request) not in barred
    ]
    return random.Random(seed).sample(samples, min(count, len(samples)))
