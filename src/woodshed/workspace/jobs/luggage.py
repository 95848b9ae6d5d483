"""Sends a job's settings and tasks through the store, for workers that share no disk."""

from collections.abc import Sequence
from functools import cache

import msgspec
from msgspec.structs import replace

from woodshed.core.records import fingerprint
from woodshed.core.settings import Settings
from woodshed.core.tasks import File, Task
from woodshed.integrations.tasks import seeds
from woodshed.store import blobs
from woodshed.store.database import Store


def send(store: Store, settings: Settings, tasks: Sequence[Task], far: bool) -> tuple[str, ...]:
    """The keys of what was stored. Going `far`, each commit's files are stored too, once."""
    contents = [msgspec.json.encode(settings)]
    for task in tasks:
        if far and task.seed.commit:
            _keep_commit(store, task)
            task = replace(task, seed=replace(task.seed, repository=None, snapshot=None))
        contents.append(msgspec.msgpack.encode(task))
    keys = tuple(fingerprint(content, length=32) for content in contents)
    with store.write() as db:
        for key, content in zip(keys, contents, strict=True):
            blobs.put(db, key, content)
    return keys


def _keep_commit(store: Store, task: Task) -> None:
    key = f"commit-{task.seed.commit}"
    with store.read() as db:
        if blobs.has(db, key):
            return
    packed = seeds.pack(task)
    with store.write() as db:
        blobs.put(db, key, packed)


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

        settings, *packed = (blobs.get(db, key) for key in keys)
        tasks = [whole(msgspec.msgpack.decode(each, type=Task)) for each in packed]
    return msgspec.json.decode(settings, type=Settings), tasks
