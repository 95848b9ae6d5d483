"""Spreads pure work over the cores."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from woodshed.core.errors import WoodshedError

_MAX_PROCESSES = 4
"""One process writes the store, and it cannot keep up with more."""

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], worthwhile: bool
) -> Iterator[Result]:
    """Like `map`, but a few items ahead in other processes, if that is `worthwhile` and safe.

    Items and results are pickled. `work` is inherited, and must not touch the store.
    """
    processes = _processes() if worthwhile else 1
    if processes < 2:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start, (work,))
    except OSError:  # Some containers have no semaphores.
        yield from map(work, items)
        return
    ahead: deque[Future[Result]] = deque()
    try:
        for item in items:
            ahead.append(pool.submit(_call, item))
            if len(ahead) > 2 * processes:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    except BrokenExecutor as error:
        raise WoodshedError(
            "A reading process was killed, perhaps for want of memory. "
            "Nothing is lost: run the command again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _processes() -> int:
    # Spawning would run a caller's main script again, and forking is safe only without threads.
    if sys.platform == "linux" and threading.active_count() == 1:
        return min(len(os.sched_getaffinity(0)), _MAX_PROCESSES)
    return 1


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # Or a collection would copy every inherited page, and close inherited files.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _work(item)
