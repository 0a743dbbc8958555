"""A small project with scored pairs and several people, for tests of governance."""

from datetime import timedelta

import numpy as np
import pyarrow as pa

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.records.records import Records, Source
from cutline.spec.spec import Spec
from cutline.store import clock

SIZE = 400


def adopt_pairs(project, *, seed=0, shift=0.0, version=0, doubts=()):
    """Import 200 separate pairs weighing −10 to 20 bits. Another `version` is another model."""
    rng = np.random.default_rng(seed)
    table = pa.table(
        {
            "region": np.repeat(rng.choice(["North", "South"], SIZE // 2), 2),
            "staff": np.repeat(rng.integers(1, 9, SIZE // 2), 2).astype(str),
        }
    )
    ids = pa.array([f"r{number}" for number in range(SIZE)])
    records = Records((Source("firms", SIZE),), ids, table, "id")
    left = np.arange(0, SIZE, 2, dtype=np.int32)
    pairs = Pairs(left, left + 1, np.sort(rng.uniform(-10, 20, SIZE // 2)) + shift)
    model = Model(spec=Spec(seed=version, clustering="components"), doubts=doubts)
    return project.runs.adopt(records, model, pairs, method="imported")


class Team:
    """An owner who proposes, and whoever joins. Each has the project open as themselves."""

    def __init__(self, folder):
        self.folder = folder
        self.projects = []
        self.owner = Project.create(folder, Identity.generate("Owner"))
        self.projects.append(self.owner)
        adopt_pairs(self.owner)
        self.approver = self.join("Approver", "approver")

    def open(self, identity):
        self.projects.append(Project.open(self.folder, identity))
        return self.projects[-1]

    def join(self, name, *roles):
        identity = Identity.generate(name)
        self.owner.governance.grant(identity.public_key, name, *roles)
        return self.open(identity)

    def sign_off(self, accept=3.0, reject=None):
        self.owner.signoff.propose(accept, reject, reason="It suits the purpose")
        approval = self.approver.signoff.approve(reason="Checked", acknowledge=True)
        self.owner.store.refresh()
        return approval

    def status(self):
        self.owner.store.refresh()
        return self.owner.governance.status()

    def close(self):
        for project in self.projects:
            project.close()


def key_of(project):
    return project.governance.identity.public_key


def pass_time(monkeypatch, days):
    before = clock.now
    monkeypatch.setattr(clock, "now", lambda: before() + timedelta(days=days))


def decide_between(project, low, high, verdict):
    """One verdict on every pair from `low` up to `high` bits. Returns how many there are."""
    project.store.refresh()
    run = project.runs.current
    pairs = run.pairs.take(slice(run.pairs.first_at(low), run.pairs.first_at(high)))
    project.review.decide(run, pairs.left, pairs.right, verdict, how="bulk")
    return len(pairs)
