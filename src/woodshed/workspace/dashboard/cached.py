"""Caches a result that is slow to work out, and renews it in the background."""

import logging
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

_PATIENCE_SECONDS = 0.02
_log = logging.getLogger(__name__)


class Cached(Generic[T]):
    def __init__(self, inputs: Callable[[], object], work_out: Callable[[], T]) -> None:
        """`inputs` is quick, and differs whenever `work_out` might."""
        self._inputs, self._work_out = inputs, work_out
        self._lock = threading.Lock()
        self._renewal: threading.Thread | None = None
        self._held: tuple[object, T] | None = None

    def latest(self) -> T:
        """Current or not. Only the first call waits."""
        with self._lock:
            if self._held is None:
                self._held = self._inputs(), self._work_out()
            return self._held[1]

    def renewed(self) -> tuple[T, bool]:
        """With whether it is current. It waits a moment at most, and the work goes on."""
        self.latest()
        inputs = self._inputs()
        if self._held and self._held[0] != inputs:
            self._start().join(_PATIENCE_SECONDS)
        assert self._held
        made_from, value = self._held
        return value, made_from == inputs

    def _start(self) -> threading.Thread:
        with self._lock:
            if not (self._renewal and self._renewal.is_alive()):
                self._renewal = threading.Thread(target=self._renew, daemon=True)
                self._renewal.start()
            return self._renewal

    def _renew(self) -> None:
        try:
            self._held = self._inputs(), self._work_out()
        except Exception:
            _log.exception("The figures could not be renewed")
