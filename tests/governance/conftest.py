from contextlib import closing

import pytest

from tests.support.signoff import Team


@pytest.fixture
def team(tmp_path):
    with closing(Team(tmp_path / "project")) as people:
        yield people
