from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from cutline.errors import InputError
from cutline.review import queues
from cutline.review.agreement import agreement, work
from cutline.review.log import VERDICTS
from cutline.review.queue import Queue
from cutline.review.sitting import BATCH, Sitting
from cutline.store import clock
from tests.support.reviewing import adopt, pairs_of, records, standing_verdicts


def sit(project, queue=None):
    project.store.refresh()
    queue = queues.borderline(project.runs.current, -2, 3) if queue is None else queue
    sitting = Sitting(project.review, queue)
    sitting.advance()
    return sitting


def test_skip_undo_and_resume(project, run):
    sitting = sit(project)
    sitting.decide("match")
    sitting.skip()
    sitting.decide("non-match")
    assert (sitting.pair, sitting.remaining, sitting.skipped) == ((6, 7), 58, 1)
    sitting.undo()
    assert (sitting.pair, sitting.remaining) == ((4, 5), 59)
    assert standing_verdicts(project) == {(0, 1): True}
    assert sit(project).pair == (2, 3)


def test_what_decisions_imply_is_not_asked(project):
    weights = {(0, 1): 2.5, (1, 2): 2, (0, 2): 1.5, (2, 3): 1, (0, 3): 0.5}
    adopt(project, records(list("abcd")), weights)
    sitting, asked = sit(project), []
    for verdict in ("match", "match", "non-match"):
        asked.append(sitting.pair)
        sitting.decide(verdict)
    assert (asked, sitting.position, sitting.remaining) == ([(0, 1), (1, 2), (2, 3)], None, 0)
    sitting.undo()
    assert sitting.remaining == 2


def test_a_sample_asks_about_pairs_that_were_only_implied_or_bulk(project, run):
    project.review.decide(run, np.array([0, 2]), np.array([1, 3]), "match", how="bulk")
    project.review.decide(run, 4, 5, "match")
    rows = run.rows_of(np.array([0, 2, 4]), np.array([1, 3, 5]))
    sitting = sit(project, Queue.of_rows(run, rows, "sample", "Sample", blind=True))
    assert sitting.open.tolist() == [True, True, False]
    with pytest.raises(InputError, match="one by one"):
        sitting.decide_in_bulk(np.array([0]), "match")


def test_concurrent_reviewers_never_do_the_same_pair(project, run, other):
    def review_all(each):
        sitting = sit(each)
        while sitting.position is not None:
            sitting.decide("match")

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(review_all, (project, other)))
    assert len(standing_verdicts(project)) == len(project.review.log()) == 60


def test_a_claim_made_unseen_is_noticed_inside_the_write_lock(project, run, other):
    late = Sitting(other.review, queues.borderline(run, -2, 3))
    sit(project)
    late.advance()
    assert late.position == BATCH


def test_a_claim_can_be_released_and_expires(project, run, other, monkeypatch):
    first = sit(project)
    assert sit(other).position == BATCH
    first.release()
    assert sit(other).position == 0
    assert sit(project).position == BATCH
    later = clock.now() + timedelta(minutes=31)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert sit(project).position == 0


def test_a_reviewer_with_nothing_left_to_ask_holds_nothing(project, run):
    sitting = sit(project, Queue.of_rows(run, np.arange(2), "two", "Two pairs"))
    sitting.skip()
    assert len(project.review.claims.mine(run)) == 2
    sitting.decide("match")
    assert project.review.claims.active(run) == []


def test_bulk_leaves_out_what_a_colleague_holds(project, run, other):
    sit(other)
    assert sit(project).decide_in_bulk(np.arange(60), "non-match") == 60 - BATCH


def test_the_question_in_hand_stays_when_a_colleague_answers_it(project, run, other):
    sitting = sit(project)
    other.review.decide(run, 0, 1, "match")
    project.store.refresh()
    sitting.catch_up()
    assert (sitting.pair, sitting.remaining) == ((0, 1), 59)


def test_an_unsure_adjudicator_leaves_the_dispute(project, run, other):
    project.review.decide(run, 0, 1, "match")
    other.review.decide(run, 0, 1, "non-match")
    project.store.refresh()
    sitting = sit(project, queues.disagreements(project.review, run))
    sitting.decide("unsure")
    assert (sitting.position, sitting.skipped, standing_verdicts(project)) == (None, 1, {})
    sitting.revisit()
    sitting.decide("match")
    assert standing_verdicts(project) == {(0, 1): True}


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
    sitting, second = sit(other, queue), {}
    while sitting.position is not None:
        pair = sitting.pair
        second[pair] = first[pair] if random.random() < 0.6 else VERDICTS[random.integers(3)]
        sitting.decide(second[pair])
    assert list(second) == pairs_of(queue)
    for pair in second:
        project.review.decide(run, *pair, "match", adjudicates=True)
    standing = project.review.standing(run)
    expected = cohen_kappa_score([first[pair] for pair in second], list(second.values()))
    assert agreement(standing).kappa == pytest.approx(expected)
    mine, theirs = work(standing)
    assert (mine.seconds, theirs.decisions) == (4, len(second))
    assert theirs.agreement.kappa == pytest.approx(expected)
