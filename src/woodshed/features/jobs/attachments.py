"""Sends a job's settings, tasks and adapters through the store, for workers that share no disk."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from woodshed.core.components.adapter import Adapter
from woodshed.core.models import ModelError
from woodshed.core.records import Record, fingerprint
from woodshed.core.settings import Settings
from woodshed.core.tasks import File, Task
from woodshed.features.jobs.kinds import Order
from woodshed.features.jobs.tables import blobs
from woodshed.integrations.files import write_atomically
from woodshed.integrations.models import adapters
from woodshed.integrations.tasks import seeds
from woodshed.store.database import Store, Transaction


class _Manifest(Record, frozen=True, kw_only=True):
    settings: Settings
    adapters: tuple[Adapter, ...]


def send(store: Store, settings: Settings, order: Order[Any], far: bool) -> tuple[str, ...]:
    """The keys of what was stored. Going `far`, commits' files and weights go too, once each."""
    needed = tuple(filter(None, map(adapters.adapter_of, order.profiles))) if far else ()
    for adapter in needed:
        _keep(store, f"adapter-{adapter.sha256}", partial(_weights, adapter, store.folder))
    contents = [msgspec.json.encode(_Manifest(settings=settings, adapters=needed))]
    for task in order.tasks:
        if far and task.seed.commit:
            _keep(store, f"commit-{task.seed.commit}", partial(seeds.pack, task))
            task = replace(task, seed=replace(task.seed, repository=None, snapshot=None))
        contents.append(msgspec.msgpack.encode(task))
    keys = tuple(fingerprint(content, length=32) for content in contents)
    with store.write() as db:
        for key, content in zip(keys, contents, strict=True):
            blobs.put(db, key, content)
    return keys


def _keep(store: Store, key: str, pack: Callable[[], bytes]) -> None:
    with store.read() as db:
        if blobs.has(db, key):
            return
    packed = pack()
    with store.write() as db:
        blobs.put(db, key, packed)


def _weights(adapter: Adapter, data: Path) -> bytes:
    paths = (each for each in adapters.folder_of(adapter, data).iterdir() if each.is_file())
    return msgspec.msgpack.encode([File(path=e.name, content=e.read_bytes()) for e in paths])


def _unpack_weights(db: Transaction, adapter: Adapter, data: Path) -> None:
    """Each file appears whole. Whoever loads them checks their digest."""
    try:
        adapters.folder_of(adapter, data)
    except ModelError:
        packed = blobs.get(db, f"adapter-{adapter.sha256}")
        folder = data / adapters.FOLDER / Path(adapter.folder).name
        folder.mkdir(parents=True, exist_ok=True)
        for file in msgspec.msgpack.decode(packed, type=list[File]):
            write_atomically(folder / file.path, file.content)


def receive(store: Store, keys: Sequence[str]) -> tuple[Settings, list[Task]]:
    with store.read() as db:

        @cache
        def files_at(commit: str) -> tuple[File, ...] | None:
            return seeds.unpack(blobs.get(db, f"commit-{commit}")).seed.snapshot

        def whole(task: Task) -> Task:
            seed = task.seed
            if seed.commit is None or seed.repository or seed.snapshot is not None:
                return task
            return replace(task, seed=replace(seed, snapshot=files_at(seed.commit)))

        first, *packed = (blobs.get(db, key) for key in keys)
        manifest = msgspec.json.decode(first, type=_Manifest)
        for adapter in manifest.adapters:
            _unpack_weights(db, adapter, store.folder)
        tasks = [whole(msgspec.msgpack.decode(each, type=Task)) for each in packed]
    return manifest.settings, tasks
