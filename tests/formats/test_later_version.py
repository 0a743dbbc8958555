import json
import subprocess
import sys

import numpy as np
import pytest

from cutline.engine.entities.grouping import find_entities
from tests.formats.later_version import VALUES
from tests.formats.support import HERE, unpack


def test_other_sentences_defaults_and_constants_leave_the_kept_projects_whole(tmp_path):
    command = [sys.executable, "-m", "tests.formats.later_version", tmp_path]
    done = subprocess.run(command, cwd=HERE.parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    changed = json.loads(done.stdout)
    assert changed.keys() >= {".".join(key) for key in VALUES}
    assert changed["sentences"] > 200 and changed["weighed differently"]


@pytest.mark.parametrize(
    "change", [{"cohesion": 0.16}, {"faint": 5.0}, {"passes": 1}, {"hashes": 4}, {}], ids=str
)
def test_the_kept_projects_would_notice_another_grouping(change, tmp_path, monkeypatch):
    """The empty change stands for another random generator."""
    with unpack("imported", tmp_path).open() as project:
        result = project.register.rebuilt(project.register.find())
        run, released = result.run, result.entities.labels
    if not change:
        monkeypatch.setattr(np.random, "PCG64", np.random.PCG64DXSM)
    model = run.model.model_copy(update={"grouping": run.model.grouping.model_copy(update=change)})
    other = find_entities(run.records, model, run.pairs, result.accept, result.verdicts)
    assert not np.array_equal(other.labels, released)
