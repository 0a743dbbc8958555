import pytest

from cutline.governance.identity import Identity
from cutline.project import Project
from tests.support.reviewing import colleague, separate_pairs


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", Identity.generate("First analyst")) as project:
        yield project


@pytest.fixture
def run(project):
    return separate_pairs(project, 60)


@pytest.fixture
def other(project, run):
    with colleague(project, "Second analyst") as other:
        yield other
