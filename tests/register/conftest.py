from contextlib import closing

import pytest

from tests.support.register import Keeper


@pytest.fixture
def keeper(tmp_path):
    """Its first release is of entities 1 to 4, and 100 more that never change."""
    with closing(Keeper(tmp_path / "project")) as team:
        team.extract("ab cde f gh")
        assert team.ids() == {"a": 1, "b": 1, "c": 2, "d": 2, "e": 2, "f": 3, "g": 4, "h": 4}
        yield team
