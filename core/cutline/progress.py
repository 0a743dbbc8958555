"""How long work reports on itself and learns that it should stop."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the current step and its finished share. It raises `Cancelled` to stop the work."""


def silent(step: str, share: float) -> None:
    """Progress that nobody watches."""
