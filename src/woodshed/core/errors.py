"""Faults of ours or of the input. An agent's failure is data, never an exception."""


class WoodshedError(Exception):
    """The message says what failed and what to do next."""


class UsageError(WoodshedError):
    """The request itself makes no sense."""


class NotFoundError(WoodshedError):
    """No record, or more than one, matches an id."""


class RefusedError(WoodshedError):
    """A rule of the gate, or a question answered with no, stopped a change."""


class StoreError(WoodshedError):
    """The database failed. The same request may work later."""
