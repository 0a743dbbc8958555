"""The failures that a user is meant to read. Any other exception is a bug."""


class CutlineError(Exception):
    """Its message is a whole sentence that names the cause and the remedy."""


class InputError(CutlineError):
    """A file, spec or argument cannot be used. Nothing was changed."""


class Refused(CutlineError):
    """The answer is no: not allowed, not approved, stale, or failed verification."""


class Cancelled(CutlineError):
    """The user stopped a task. Nothing was changed."""
