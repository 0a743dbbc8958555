"""The projects that earlier versions wrote, unpacked for a test."""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from cutline.governance.identity import Identity
from cutline.project import Project

HERE = Path(__file__).parent
ARCHIVES = sorted(HERE.glob("format-*/*.tar.xz"))


def named(archive):
    return f"{archive.parent.name}-{archive.name.split('.')[0]}"


every_fixture = pytest.mark.parametrize("archive", ARCHIVES, ids=named)


@dataclass(frozen=True)
class OldProject:
    """`folder` holds `project`, its backup and audit log, and the entities that it released."""

    folder: Path

    @property
    def project(self):
        return self.folder / "project"

    @property
    def facts(self):
        """What the version that wrote the project made of it."""
        return json.loads((self.folder / "facts.json").read_text())

    def open(self, name="Demo methodologist"):
        return Project.open(self.project, Identity.demo(name))


def unpack(archive, folder):
    """`archive` is a path, or the name of a format-1 project."""
    path = HERE / "format-1" / f"{archive}.tar.xz" if isinstance(archive, str) else archive
    with tarfile.open(path) as opened:
        opened.extractall(folder, filter="data")
    return OldProject(folder)
