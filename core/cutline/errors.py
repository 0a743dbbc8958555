"""The failures that a user is meant to read. Any other exception is a bug."""

from typing import NamedTuple


class Setting(NamedTuple):
    """A choice that would settle a failure, by its name in the library, and a value to try."""

    name: str
    value: str = ""


class CutlineError(Exception):
    """Its message is a whole sentence that names the cause and the remedy.

    The command line adds the option for each of `settings`. The window has controls for them.
    """

    def __init__(self, message: str = "", *settings: Setting) -> None:
        super().__init__(message)
        self.settings = settings


class InputError(CutlineError):
    """A file, spec or argument cannot be used. Nothing was changed."""


class Refused(CutlineError):
    """The answer is no: not allowed, not approved, stale, or failed verification."""


class Cancelled(CutlineError):
    """The user stopped a task. Nothing was changed."""


def require_reason(reason: str) -> str:
    """The reason as it is recorded."""
    if not reason.strip():
        raise InputError("Give a reason. It goes in the audit log beside your name.")
    return reason.strip()
