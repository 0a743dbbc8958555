"""A simulated reviewer for the Teach queue."""

import numpy as np

from tests.support.engine import pair_counts


def answer(project, truth, slips=0.0, rng=None):
    """Answer every open question from the truth, but for a share of slips. Gives their number."""
    queue = project.teaching.queue()
    rows = queue.open(project.review.state(queue.run))
    left, right = queue.left[rows], queue.right[rows]
    is_match = truth[left] == truth[right]
    if slips:
        is_match ^= rng.random(len(left)) < slips
    if len(left):
        verdicts = np.where(is_match, "match", "non-match").tolist()
        project.review.decide(queue.run, left, right, verdicts, how="imported", queue=queue.name)
    return len(left)


def f1_of(project, truth, *, decisions=True):
    run = project.runs.current
    entities = run.entities(run.suggested, project.review.verdicts(run) if decisions else None)
    both, found, true = pair_counts(run.records, entities.labels, truth)
    return 2 * both / (found + true) if found + true else 1.0
