"""Fellegi-Sunter record linkage with clerical review and signed thresholds.

`link` links tables and returns frames. A `Project` adds review, sign-off and releases.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cutline.errors import Cancelled, CutlineError, InputError, Refused
from cutline.version import __version__

if TYPE_CHECKING:
    from cutline.governance.identity import Identity
    from cutline.linkage import Linkage, link
    from cutline.project import Project
    from cutline.records.reading import ReadOptions
    from cutline.spec.spec import Spec
    from cutline.thresholds import Thresholds

__all__ = [
    "Cancelled",
    "CutlineError",
    "Identity",
    "InputError",
    "Linkage",
    "Project",
    "ReadOptions",
    "Refused",
    "Spec",
    "Thresholds",
    "__version__",
    "link",
]

_HOMES = {
    "Identity": "governance.identity",
    "Linkage": "linkage",
    "link": "linkage",
    "Project": "project",
    "ReadOptions": "records.reading",
    "Spec": "spec.spec",
    "Thresholds": "thresholds",
}
"""Imported on first use, so that a command loads only what it needs."""


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    return getattr(import_module(f"cutline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
