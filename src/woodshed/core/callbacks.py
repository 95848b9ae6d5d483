"""How the API asks its caller a question, and tells it of progress."""

from collections.abc import Callable

Confirm = Callable[[str], bool]
"""Gets a question, and returns whether the person agrees."""
Tell = Callable[[str], None]
"""Gets one line of progress."""


def say_no(_question: str) -> bool:
    return False


def tell_nobody(_progress: str) -> None:
    return None
