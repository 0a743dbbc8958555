"""The queues that a project offers."""

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.review.graph import components, places
from cutline.review.grouping import Grouping
from cutline.review.log import IMPORTED, MATCH, NON_MATCH, UNSURE
from cutline.review.partition import is_one_to_one
from cutline.review.queue import Queue, judged, resolved
from cutline.review.review import Review
from cutline.review.standing import DISPUTED, UNDECIDED, Standing
from cutline.runs.run import Run
from cutline.scoring.pairs import pair_keys


def band_rows(run: Run, reject: float, accept: float) -> Ints:
    """The rows with `reject` ≤ weight < `accept`, strongest first: early matches imply the most."""
    return np.arange(run.pairs.first_at(reject), run.pairs.first_at(accept))[::-1]


def borderline(run: Run, reject: float, accept: float) -> Queue:
    """The pairs between the thresholds, less those that earlier decisions imply."""
    return Queue.of_rows(run, band_rows(run, reject, accept), "borderline", "Borderline pairs")


def by_entity(review: Review, run: Run, reject: float, accept: float) -> Queue:
    """The same band, as one question for each two entities that it connects.

    First comes the question that is expected to add the most pairs to the result: the sum of the
    match probabilities between the two. Last come the entities that hold a borderline pair,
    largest first, to be confirmed or split.
    """
    standing, pairs = review.standing(run), run.pairs
    grouping = Grouping(run.entities(accept, review.verdicts(run)).labels, standing)
    labels, rows = grouping.labels(standing), band_rows(run, reject, accept)
    start = pairs.first_at(reject)
    keys = pair_keys(labels[pairs.left[start:]], labels[pairs.right[start:]])
    subjects, first = np.unique(keys[rows - start], return_index=True)
    subject = places(keys, subjects)
    expected = np.bincount(subject + 1, run.probability[start:], len(subjects) + 1)[1:]
    inside = (subjects >> 32) == (subjects & 0xFFFFFFFF)
    # The other pairs wait at the back: they become questions if a group is split.
    rows = np.concatenate([rows[first[np.lexsort((-expected, inside))]], np.delete(rows, first)])
    return Queue(
        run,
        "entities",
        "Borderline entities",
        run.pairs.left[rows],
        run.pairs.right[rows],
        grouping.answered,
        grouping=grouping,
        questions=len(subjects),
    )


def listed(review: Review, run: Run, left: Ints, right: Ints, title: str) -> Queue:
    """Any pairs, each asked once even if it was decided before."""
    left, right = np.minimum(left, right), np.maximum(left, right)
    return Queue(run, "listed", title, left, right, judged(review.log().last_decision))


def disagreements(review: Review, run: Run, *, own: bool = True) -> Queue:
    """Pairs that one reviewer matched and another did not. `own` includes this user's disputes."""
    standing = review.standing(run)
    left, right = standing.outcomes.pairs(DISPUTED)
    if not own:
        mine = standing.key[standing.live & standing.log.by(review.me)]
        others = ~np.isin(pair_keys(left, right), mine)
        left, right = left[others], right[others]
    return Queue(run, "disagreements", "Disagreements", left, right, resolved, adjudicates=True)


def unsure(review: Review, run: Run) -> Queue:
    """Pairs on which nobody has been sure, for another look."""
    standing = review.standing(run)
    left, right = standing.outcomes.pairs(UNSURE)
    return Queue(run, "unsure", "Unsure pairs", left, right, judged(standing.log.last_decision))


def changed(review: Review, run: Run) -> Queue:
    """Pairs whose verdicts lapsed because a record is no longer as the reviewer saw it."""

    def decided_again(standing: Standing, left: Ints, right: Ints) -> Bools:
        return np.not_equal(standing.outcome(left, right), UNDECIDED)

    standing = review.standing(run)
    keys = np.unique(standing.key[~standing.intact & ~standing.log.undone & (standing.left >= 0)])
    return Queue(run, "changed", "Changed records", keys >> 32, keys & 0xFFFFFFFF, decided_again)


def second_opinions(review: Review, run: Run) -> Queue:
    """The chosen share of the pairs that others have judged, to be judged again blind.

    The salted fingerprints choose, so no first reviewer can tell which pairs will be checked.
    """
    me = review.me

    def seen_twice(standing: Standing, left: Ints, right: Ints) -> Bools:
        log = standing.log
        rows = standing.intact & ~log.undone & (log.how <= IMPORTED)
        keys = standing.key[rows]
        rows[rows] = np.isin(keys, pair_keys(left, right))
        keys, reviewer = standing.key[rows], log.reviewer[rows]
        distinct, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        closed = keys[(reviewer != reviewer[first][pair]) | log.by(me)[rows]]
        return places(pair_keys(left, right), np.setdiff1d(distinct, closed)) < 0

    standing = review.standing(run)
    log, keys = standing.log, np.empty(0, np.int64)
    if len(log):
        draw = (np.asarray(log.table["print_l"]) + np.asarray(log.table["print_r"])) % 2**32
        rows = standing.live & (log.how <= IMPORTED) & ~log.by(me) & ~log.adjudicates
        rows &= draw < review.double_share * 2**32
        keys, first = np.unique(standing.key[rows], return_index=True)
        keys = keys[np.argsort(draw[rows][first])]
    left, right = keys >> 32, keys & 0xFFFFFFFF
    return Queue(run, "double", "Second opinions", left, right, seen_twice, blind=True)


def contradictions(review: Review, run: Run) -> Queue:
    """Non-matches between records that a chain of matches connects: A = B, B = C, A ≠ C."""

    def consistent(standing: Standing, left: Ints, right: Ints) -> Bools:
        parted = standing.group[left] != standing.group[right]
        return np.asarray(parted | (standing.outcome(left, right) != NON_MATCH))

    standing = review.standing(run)
    left, right = standing.outcomes.pairs(NON_MATCH)
    inside = ~consistent(standing, left, right)
    return Queue(
        run,
        "contradictions",
        "Contradictions",
        left[inside],
        right[inside],
        consistent,
        adjudicates=True,
        grouping=Grouping(np.arange(run.scored.size), standing),
    )


def conflicts(review: Review, run: Run, accept: float) -> Queue:
    """In a one-to-one job, two records of one source that are both linked to the same record."""
    if not is_one_to_one(run):
        return Queue.of_rows(run, np.empty(0, np.int64), "conflicts", "One-to-one conflicts")
    standing = review.standing(run)
    accepted = run.pairs.take(slice(run.pairs.first_at(accept), None))
    open_ = standing.implied(accepted.left, accepted.right) == UNDECIDED
    left, right = standing.outcomes.pairs(MATCH)
    members, lowest = components(
        np.concatenate([left, accepted.left[open_]]), np.concatenate([right, accepted.right[open_]])
    )
    labels = np.arange(run.scored.size)
    labels[members] = lowest
    # Records are numbered source by source, so a group's rivals are neighbours once sorted.
    members = members[np.argsort(lowest, kind="stable")]
    rivals = (np.diff(labels[members]) == 0) & (np.diff(run.records.source_of(members)) == 0)
    grouping = Grouping(labels, standing)

    def parted(standing: Standing, left: Ints, right: Ints) -> Bools:
        now = grouping.labels(standing)
        return np.not_equal(now[left], now[right])

    return Queue(
        run,
        "conflicts",
        "One-to-one conflicts",
        members[:-1][rivals],
        members[1:][rivals],
        parted,
        adjudicates=True,
        grouping=grouping,
    )
