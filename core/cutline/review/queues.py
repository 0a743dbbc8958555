"""The queues that a project offers."""

import numpy as np

from cutline.arrays import Bools, Ints, components, places
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.review.grouping import LiveGroups
from cutline.review.log import IMPORTED, MATCH, NON_MATCH, UNSURE
from cutline.review.queue import Queue, judged, resolved
from cutline.review.review import Review
from cutline.review.state import DISPUTED, UNDECIDED, ReviewState
from cutline.runs.run import Run
from cutline.thresholds import Thresholds


def band_rows(run: Run, thresholds: Thresholds) -> Ints:
    """The rows with `reject` ≤ weight < `accept`, strongest first: early matches imply the most."""
    return np.arange(*map(run.pairs.first_at, (thresholds.reject, thresholds.accept)))[::-1]


def borderline(run: Run, thresholds: Thresholds) -> Queue:
    """The pairs between the thresholds, less those that earlier decisions imply."""
    return Queue.of_rows(run, band_rows(run, thresholds), "borderline", "Borderline pairs")


def by_entity(review: Review, run: Run, thresholds: Thresholds) -> Queue:
    """The same band, as one question for each two entities that it connects.

    First comes the question that is expected to add the most pairs to the result: the sum of the
    match probabilities between the two. Last come the entities that hold a borderline pair,
    largest first, to be confirmed or split.
    """
    state, pairs = review.state(run), run.pairs
    grouping = LiveGroups(run.entities(thresholds.accept, review.verdicts(run)).labels, state)
    labels, rows = grouping.labels(state), band_rows(run, thresholds)
    start = pairs.first_at(thresholds.reject)
    keys = pair_keys(labels[pairs.left[start:]], labels[pairs.right[start:]])
    subjects, first = np.unique(keys[rows - start], return_index=True)
    subject = places(keys, subjects)
    expected = np.bincount(subject + 1, run.probability[start:], len(subjects) + 1)[1:]
    inside = np.equal(*sides(subjects))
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
    state = review.state(run)
    left, right = state.outcomes.pairs(DISPUTED)
    if not own:
        mine = state.key[state.live & state.log.by(review.me)]
        others = ~np.isin(pair_keys(left, right), mine)
        left, right = left[others], right[others]
    return Queue(run, "disagreements", "Disagreements", left, right, resolved, adjudicates=True)


def unsure(review: Review, run: Run) -> Queue:
    """Pairs on which nobody has been sure, for another look."""
    state = review.state(run)
    left, right = state.outcomes.pairs(UNSURE)
    return Queue(run, "unsure", "Unsure pairs", left, right, judged(state.log.last_decision))


def changed(review: Review, run: Run) -> Queue:
    """Pairs whose verdicts lapsed because a record is no longer as the reviewer saw it."""

    def decided_again(state: ReviewState, left: Ints, right: Ints) -> Bools:
        return np.not_equal(state.outcome(left, right), UNDECIDED)

    state = review.state(run)
    keys = np.unique(state.key[~state.intact & ~state.log.undone & (state.left >= 0)])
    return Queue(run, "changed", "Changed records", *sides(keys), decided_again)


def second_opinions(review: Review, run: Run) -> Queue:
    """The chosen share of the pairs that others have judged, to be judged again blind.

    The salted fingerprints choose, so no first reviewer can tell which pairs will be checked.
    """
    me = review.me

    def seen_twice(state: ReviewState, left: Ints, right: Ints) -> Bools:
        log = state.log
        rows = state.intact & ~log.undone & (log.how <= IMPORTED)
        keys = state.key[rows]
        rows[rows] = np.isin(keys, pair_keys(left, right))
        keys, reviewer = state.key[rows], log.reviewer[rows]
        distinct, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        closed = keys[(reviewer != reviewer[first][pair]) | log.by(me)[rows]]
        return places(pair_keys(left, right), np.setdiff1d(distinct, closed)) < 0

    state = review.state(run)
    log, keys = state.log, np.empty(0, np.int64)
    if len(log):
        draw = (np.asarray(log.table["print_l"]) + np.asarray(log.table["print_r"])) % 2**32
        rows = state.live & (log.how <= IMPORTED) & ~log.by(me) & ~log.adjudicates
        rows &= draw < review.double_share * 2**32
        keys, first = np.unique(state.key[rows], return_index=True)
        keys = keys[np.argsort(draw[rows][first])]
    left, right = sides(keys)
    return Queue(run, "second", "Second opinions", left, right, seen_twice, blind=True)


def contradictions(review: Review, run: Run) -> Queue:
    """Non-matches between records that a chain of matches connects: A = B, B = C, A ≠ C."""

    def consistent(state: ReviewState, left: Ints, right: Ints) -> Bools:
        parted = state.group[left] != state.group[right]
        return np.asarray(parted | (state.outcome(left, right) != NON_MATCH))

    state = review.state(run)
    left, right = state.outcomes.pairs(NON_MATCH)
    inside = ~consistent(state, left, right)
    return Queue(
        run,
        "contradictions",
        "Contradictions",
        left[inside],
        right[inside],
        consistent,
        adjudicates=True,
        grouping=LiveGroups(np.arange(run.scored.size), state),
    )


def conflicts(review: Review, run: Run, accept: float) -> Queue:
    """Two records of one source that are linked together, where the cardinality allows one."""
    cardinality = run.model.spec.cardinality
    title = f"{'Many' if cardinality.many_to_one else 'One'}-to-one conflicts"
    if not cardinality.binds(run.records):
        return Queue.empty(run, "conflicts", title)
    state = review.state(run)
    accepted = run.pairs.take(slice(run.pairs.first_at(accept), None))
    open_ = state.implied(accepted.left, accepted.right) == UNDECIDED
    left, right = state.outcomes.pairs(MATCH)
    members, lowest = components(
        np.concatenate([left, accepted.left[open_]]), np.concatenate([right, accepted.right[open_]])
    )
    labels = np.arange(run.scored.size)
    labels[members] = lowest
    # Records are numbered source by source, so a group's rivals are neighbours once sorted.
    members = members[np.argsort(lowest, kind="stable")]
    members = members[cardinality.singles(run.records)[run.records.source_of(members)]]
    rivals = (np.diff(labels[members]) == 0) & (np.diff(run.records.source_of(members)) == 0)
    grouping = LiveGroups(labels, state)

    def parted(state: ReviewState, left: Ints, right: Ints) -> Bools:
        now = grouping.labels(state)
        return np.not_equal(now[left], now[right])

    return Queue(
        run,
        "conflicts",
        title,
        members[:-1][rivals],
        members[1:][rivals],
        parted,
        adjudicates=True,
        grouping=grouping,
    )
