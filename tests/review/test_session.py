from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from cutline.errors import InputError
from cutline.review import queues
from cutline.review.agreement import agreement, work
from cutline.review.batch import BATCH
from cutline.review.log import VERDICTS
from cutline.review.queue import Queue, judged
from cutline.review.session import ReviewSession
from cutline.store import clock
from cutline.thresholds import Thresholds
from tests.support.reviewing import adopt, live_verdicts, pairs_of, records


def begin(project, queue=None):
    project.store.refresh()
    queue = (
        queues.borderline(project.runs.current, Thresholds.of(3, -2)) if queue is None else queue
    )
    review_session = ReviewSession(project.review, queue)
    review_session.advance()
    return review_session


def test_skip_undo_and_resume(project, run):
    review_session = begin(project)
    review_session.decide("match")
    review_session.skip()
    review_session.decide("non-match")
    assert (review_session.pair, review_session.remaining, review_session.skipped) == (
        (6, 7),
        58,
        1,
    )
    review_session.undo()
    assert (review_session.pair, review_session.remaining) == ((4, 5), 59)
    assert live_verdicts(project) == {(0, 1): True}
    assert begin(project).pair == (2, 3)


def test_what_decisions_imply_is_not_asked(project):
    weights = {(0, 1): 2.5, (1, 2): 2, (0, 2): 1.5, (2, 3): 1, (0, 3): 0.5}
    adopt(project, records(list("abcd")), weights)
    review_session, asked = begin(project), []
    for verdict in ("match", "match", "non-match"):
        asked.append(review_session.pair)
        review_session.decide(verdict)
    assert (asked, review_session.position, review_session.remaining) == (
        [(0, 1), (1, 2), (2, 3)],
        None,
        0,
    )
    review_session.undo()
    assert review_session.remaining == 2


def test_a_sample_asks_about_pairs_that_were_only_implied_or_bulk(project, run):
    project.review.decide(run, np.array([0, 2]), np.array([1, 3]), "match", how="bulk")
    project.review.decide(run, 4, 5, "match")
    pairs = np.array([0, 2, 4]), np.array([1, 3, 5])
    review_session = begin(project, Queue(run, "sample", "Sample", *pairs, judged(0), blind=True))
    assert review_session.open.tolist() == [True, True, False]
    with pytest.raises(InputError, match="one by one"):
        review_session.decide_in_bulk(np.array([0]), "match")


def test_concurrent_reviewers_never_do_the_same_pair(project, run, other):
    def review_all(each):
        review_session = begin(each)
        while review_session.position is not None:
            review_session.decide("match")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(review_all, (project, other)))
    assert len(live_verdicts(project)) == len(project.review.log()) == 60


def test_a_claim_made_unseen_is_noticed_inside_the_write_lock(project, run, other):
    late = ReviewSession(other.review, queues.borderline(run, Thresholds.of(3, -2)))
    begin(project)
    late.advance()
    assert late.position == BATCH


def test_a_claim_can_be_released_and_expires(project, run, other, monkeypatch):
    first = begin(project)
    assert begin(other).position == BATCH
    first.release()
    assert begin(other).position == 0
    assert begin(project).position == BATCH
    later = clock.now() + timedelta(minutes=31)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert begin(project).position == 0


def test_a_reviewer_with_nothing_left_to_ask_holds_nothing(project, run):
    review_session = begin(project, Queue.of_rows(run, np.arange(2), "two", "Two pairs"))
    review_session.skip()
    assert len(project.review.claims.mine(run)) == 2
    review_session.decide("match")
    assert project.review.claims.active(run) == []


def test_bulk_leaves_out_what_a_colleague_holds(project, run, other):
    begin(other)
    assert begin(project).decide_in_bulk(np.arange(60), "non-match") == 60 - BATCH


def test_the_question_in_hand_stays_when_a_colleague_answers_it(project, run, other):
    review_session = begin(project)
    other.review.decide(run, 0, 1, "match")
    project.store.refresh()
    review_session.catch_up()
    assert (review_session.pair, review_session.remaining) == ((0, 1), 59)


def test_an_unsure_adjudicator_leaves_the_dispute(project, run, other):
    project.review.decide(run, 0, 1, "match")
    other.review.decide(run, 0, 1, "non-match")
    project.store.refresh()
    review_session = begin(project, queues.disagreements(project.review, run))
    review_session.decide("unsure")
    assert (review_session.position, review_session.skipped, live_verdicts(project)) == (
        None,
        1,
        {},
    )
    review_session.revisit()
    review_session.decide("match")
    assert live_verdicts(project) == {(0, 1): True}


def test_second_opinions_are_a_blind_share_and_give_kappa(project, run, other):
    random = np.random.default_rng(0)
    first = {(2 * n, 2 * n + 1): VERDICTS[random.integers(3)] for n in range(60)}
    for pair, verdict in first.items():
        project.review.decide(run, *pair, verdict, seconds=4)
    assert not len(queues.second_opinions(project.review, run))
    project.review.set_double_share(0.5)
    other.store.refresh()
    queue = queues.second_opinions(other.review, run)
    assert queue.blind and 10 < len(queue) < 50
    assert not len(queues.second_opinions(project.review, run))
    review_session, second = begin(other, queue), {}
    while review_session.position is not None:
        pair = review_session.pair
        second[pair] = first[pair] if random.random() < 0.6 else VERDICTS[random.integers(3)]
        review_session.decide(second[pair])
    assert list(second) == pairs_of(queue)
    for pair in second:
        project.review.decide(run, *pair, "match", adjudicates=True)
    state = project.review.state(run)
    expected = cohen_kappa_score([first[pair] for pair in second], list(second.values()))
    assert agreement(state).kappa == pytest.approx(expected)
    mine, theirs = work(state)
    assert (mine.seconds, theirs.decisions) == (4, len(second))
    assert theirs.agreement.kappa == pytest.approx(expected)
