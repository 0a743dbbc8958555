"""Small projects whose pairs and weights a test states, for tests of review."""

import numpy as np
import pyarrow as pa

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.records.records import Records, Source
from cutline.spec.spec import Spec


def records(names, ids=None, sources=None, **columns):
    ids = pa.array(ids or [f"r{number}" for number in range(len(names))])
    sources = tuple(Source(*source) for source in sources or [("people", len(names))])
    return Records(sources, ids, pa.table({"name": pa.array(names, pa.string()), **columns}), "id")


def adopt(project, data, weights, **spec):
    """A run from `{(left, right): weight}`."""
    left, right = np.array(list(weights), np.int32).T
    pairs = Pairs(left.copy(), right.copy(), np.array(list(weights.values()), float))
    return project.runs.adopt(data, Model(spec=Spec(**spec)), pairs, method="stated by a test")


def separate_pairs(project, count):
    """A run in which record 2n pairs with 2n + 1, the first pair being the heaviest."""
    data = records([f"name {number}" for number in range(2 * count)])
    return adopt(project, data, {(2 * n, 2 * n + 1): 1 - n / count for n in range(count)})


def families(project, weights=None):
    """Two censuses. Ann (0) may have moved with Bo (1), or stayed with Cy (2). Di (3) has left."""
    data = records(
        ["Ann", "Bo", "Cy", "Di", "Anne", "Bo", "Cy", "Annie", "Di"],
        sources=[("then", 4), ("now", 5)],
        address=["1 Elm St"] * 4 + ["9 Oak Rd"] * 2 + ["1 Elm St"] * 2 + ["4 Ash Ln"],
    )
    return adopt(project, data, weights or {(0, 4): 1, (0, 7): 3, (1, 5): 9, (2, 6): 8, (3, 8): 7})


def colleague(project, name, role="analyst"):
    """The same project, opened by somebody new."""
    identity = Identity.generate(name)
    project.governance.grant(identity.public_key, name, role)
    return Project.open(project.folder, identity)


def live_verdicts(project, **options):
    project.store.refresh()
    verdicts = project.review.verdicts(project.runs.current, **options)
    pairs = zip(verdicts.left.tolist(), verdicts.right.tolist(), strict=True)
    return dict(zip(pairs, verdicts.is_match.tolist(), strict=True))


def pairs_of(queue):
    return list(zip(queue.left.tolist(), queue.right.tolist(), strict=True))
