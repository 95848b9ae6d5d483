"""One LoRA training from its plan to its folder. The plan is on disk first, so it can resume."""

import json
import random
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from woodshed.core.components.adapter import Adapter, Manifest
from woodshed.core.interactions import Interaction
from woodshed.core.recipe_runs import Teaching
from woodshed.core.records import Record, fingerprint
from woodshed.core.training import Sample, Trained, TrainingError, TrainingJob, request_digest
from woodshed.integrations.files import write_atomically
from woodshed.integrations.models import adapters
from woodshed.recipes import buffer
from woodshed.recipes.rehearsal import Member, Rehearsal

GENERAL = Path(__file__).parent / "bundled" / "data" / "general.jsonl"
_PLAN = "course.json"


class Course(Record, frozen=True, kw_only=True):
    profile: str
    teaching: Teaching
    job: TrainingJob
    manifest: Manifest


def plan(
    rehearsal: Rehearsal,
    member: Member,
    teaching: Teaching,
    examples: Sequence[Interaction],
    afresh: bool,
) -> Course:
    parent = None if afresh else adapters.adapter_of(member.candidate)
    earlier = parent.manifest if parent else Manifest()
    settings = rehearsal.recipe.training
    seed = rehearsal.seed(member.name, len(earlier.interactions))
    general = _general(rehearsal, member, round(settings.general * len(examples)), seed)
    again = _earlier(rehearsal, member, earlier, len(examples), seed)
    samples = (*(each.sample for each in (*examples, *again) if each.sample), *general)
    requests = (request_digest(each.prompt[-1].text) for each in samples)
    job = TrainingJob(
        base_model=adapters.base_of(member.model) or member.model,
        samples=samples,
        parent=str(adapters.folder_of(parent, rehearsal.venue.store.folder)) if parent else None,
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
    return Course(profile=member.live.name, teaching=teaching, job=job, manifest=manifest)


def take(rehearsal: Rehearsal, member: Member, course: Course) -> tuple[Adapter, Trained]:
    venue, key = rehearsal.venue, fingerprint(course)
    trainer, draft = venue.find_trainer(), _drafts(rehearsal) / key
    try:
        write_atomically(draft / _PLAN, msgspec.json.encode(course))
        trained = trainer.train(
            course.job, draft, lambda step: venue.audience.trained(member.name, step)
        )
        (draft / "manifest.json").write_bytes(msgspec.json.encode(course.manifest))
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
        base_model=course.job.base_model,
        folder=folder.name,
        sha256=digest,
        manifest=course.manifest,
    )
    return adapter, trained


def unfinished(rehearsal: Rehearsal, member: Member) -> Iterator[Course]:
    base = adapters.base_of(member.model)
    for path in sorted(_drafts(rehearsal).glob(f"*/{_PLAN}")):
        try:
            course = msgspec.json.decode(path.read_bytes(), type=Course)
        except (OSError, msgspec.DecodeError):
            continue
        if (course.profile, course.job.base_model) == (member.live.name, base):
            yield course


def _drafts(rehearsal: Rehearsal) -> Path:
    return rehearsal.venue.store.folder / adapters.FOLDER / "unfinished"


def _earlier(
    rehearsal: Rehearsal, member: Member, manifest: Manifest, count: int, seed: int
) -> list[Interaction]:
    """Some that the adapter has been taught. Without them, each training undoes the last."""
    known = buffer.usable(rehearsal, member, buffer.everything(rehearsal, member))
    taught = [each for each in known if each.id in manifest.interactions]
    return random.Random(seed).sample(taught, min(count, len(taught)))


def _general(rehearsal: Rehearsal, member: Member, count: int, seed: int) -> list[Sample]:
    """Everyday requests under the role's own instructions, so that it keeps answering those."""
    barred = buffer.reserved(rehearsal, member)
    pairs = (json.loads(line) for line in GENERAL.read_text(encoding="utf-8").splitlines())
    samples = [
        Sample(prompt=member.bare(request), reply=reply, general=True)
        for request, reply in pairs
        if request_digest(request) not in barred
    ]
    return random.Random(seed).sample(samples, min(count, len(samples)))
