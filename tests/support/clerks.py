"""Reviewers who answer exported queues from the truth, and may slip."""

import numpy as np
import pyarrow as pa

from cutline.queues import Queues
from cutline.runs.tables import pair_columns


def waiting(project, name):
    """The open pairs of a queue."""
    queue = Queues(project.governance, project.review, project.quality).named(name)
    asked = queue.open(project.review.state(queue.run))
    return queue.left[asked], queue.right[asked]


def import_verdicts(project, left, right, is_match, reviewer=""):
    columns = pair_columns(project.runs.current.records, left, right)
    said = np.where(np.broadcast_to(is_match, len(left)), "match", "non-match")
    return project.imports.decisions(pa.table(columns | {"decision": said}).to_pandas(), reviewer)


def work(project, name, entities, slip=0.0, seed=0):
    """Answer a queue until it is empty, and count the verdicts."""
    count, random = 0, np.random.default_rng(seed)
    while len((pairs := waiting(project, name))[0]):
        left, right = pairs
        is_match = (entities[left] == entities[right]) ^ (random.random(len(left)) < slip)
        imported = import_verdicts(project, left, right, is_match).count
        assert imported == len(left)
        count += imported
    return count
