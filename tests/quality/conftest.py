import shutil

import numpy as np
import pytest

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.synthetic.people import people

DATA = people(6000, 2)
TRUTH = np.asarray(DATA.entities)


@pytest.fixture(scope="session")
def _register(tmp_path_factory):
    folder, identity = tmp_path_factory.mktemp("register") / "project", Identity.generate("Ann")
    with Project.create(folder, identity) as project:
        project.runs.link(DATA.records())
    return folder, identity


@pytest.fixture
def register(_register, tmp_path):
    """`DATA`, linked. It has several times more kept pairs than the tests' samples take."""
    folder, identity = _register
    with Project.open(shutil.copytree(folder, tmp_path / "register"), identity) as project:
        yield project
