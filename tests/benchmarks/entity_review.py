"""Pairwise F1 against the number of decisions, by entity and pair by pair.

python -m tests.benchmarks.entity_review [--data DIR] [--size N] [--band REJECT ACCEPT]...

Reviewers are simulated from the truth and never err. Pair by pair, each pair of the band is one
decision. By entity, each question is one, and each record that must be moved is one more.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from cutline.engine.entities.verdicts import Verdicts
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.review import queues
from cutline.review.session import ReviewSession
from cutline.synthetic.people import people
from cutline.thresholds import Thresholds
from tests.benchmarks.accuracy import pair_counts, public_set

BANDS = [(-2.0, 3.0), (-4.0, 6.0), (-8.0, 10.0)]
POINTS = 8


def f1(run, truth, accept, verdicts):
    both, found, true = pair_counts(run.records, run.entities(accept, verdicts).labels, truth)
    return 2 * both / (found + true)


def by_pair(run, truth, reject, accept):
    """(decisions, F1) along the way."""
    pairs = run.pairs.take(queues.band_rows(run, Thresholds.of(accept, reject)))
    same = truth[pairs.left] == truth[pairs.right]
    for count in np.linspace(0, len(pairs), POINTS + 1).astype(int):
        verdicts = Verdicts(pairs.left[:count], pairs.right[:count], same[:count])
        yield count, f1(run, truth, accept, verdicts)


def answer(review_session, truth):
    """Arrange the groups in hand as the truth has them. Returns the records moved."""
    groups = review_session.groups
    shown = np.concatenate(groups)
    moved = sum(len(g) - np.unique(truth[g], return_counts=True)[1].max() for g in groups)
    review_session.arrange([shown[truth[shown] == entity] for entity in np.unique(truth[shown])])
    return int(moved)


def by_entity(project, truth, reject, accept):
    """(questions, decisions, F1) along the way, through the product's own queue and ledger."""
    review, run = project.review, project.runs.current
    review_session = ReviewSession(
        review, queues.by_entity(review, run, Thresholds.of(accept, reject)), claiming=False
    )
    review_session.advance()
    questions = moved = 0
    while review_session.position is not None:
        if questions % max(review_session.total // POINTS, 1) == 0:
            yield questions, questions + moved, f1(run, truth, accept, review.verdicts(run))
        moved, questions = moved + answer(review_session, truth), questions + 1
    yield questions, questions + moved, f1(run, truth, accept, review.verdicts(run))


def compare(project, truth, reject, accept):
    print(f"\nBand {reject:g} to {accept:g} bits\n  by      questions decisions      F1")
    for pairs, pair_f1 in by_pair(project.runs.current, truth, reject, accept):
        print(f"  pair    {pairs:>9,} {pairs:>9,} {pair_f1:>7.4f}", flush=True)
    for questions, decisions, entity_f1 in by_entity(project, truth, reject, accept):
        print(f"  entity  {questions:>9,} {decisions:>9,} {entity_f1:>7.4f}", flush=True)
    share = decisions / max(pairs, 1)
    print(f"  By entity: {share:.1%} of the decisions, F1 {entity_f1 - pair_f1:+.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds historical_50k")
    parser.add_argument("--size", type=int, default=5000, help="synthetic records, without --data")
    parser.add_argument("--band", nargs=2, type=float, action="append")
    options = parser.parse_args()
    if options.data:
        records, truth = public_set(options.data, "historical_50k")
    else:
        case = people(options.size, duplicates=0.7, mess=2.0)
        records, truth = case.records(), np.asarray(case.entities)
    reviewer = Identity.generate("Simulated reviewer")
    with tempfile.TemporaryDirectory() as scratch:
        linked = Path(scratch) / "linked"
        with Project.create(linked, reviewer) as project:
            project.runs.link(records)
        for number, band in enumerate(options.band or BANDS):
            copy = shutil.copytree(linked, Path(scratch) / str(number))
            with Project.open(copy, reviewer) as project:
                compare(project, truth, *band)


if __name__ == "__main__":
    main()
