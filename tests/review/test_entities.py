import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cutline.arrays import components
from cutline.errors import InputError
from cutline.review import queues
from cutline.review.session import ReviewSession
from cutline.thresholds import Thresholds
from tests.support.reviewing import adopt, live_verdicts, pairs_of, records


def begin(project, queue):
    review_session = ReviewSession(project.review, queue)
    review_session.advance()
    return review_session


def shown(review_session):
    return [group.tolist() for group in review_session.groups]


def entities(project, accept=3):
    run = project.runs.current
    labels = run.entities(accept, project.review.verdicts(run)).labels
    return [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]


@pytest.fixture
def review_session(project):
    """Entities 0-1-2 and 3-4 with six borderline pairs between them, and a borderline 5-6."""
    weights = dict.fromkeys([(0, 1), (0, 2), (1, 2), (3, 4)], 9.0)
    weights |= {(a, b): 1.0 for a in (0, 1, 2) for b in (3, 4)} | {(5, 6): 2.0}
    run = adopt(project, records(list("abcdefg")), weights)
    return begin(project, queues.by_entity(project.review, run, Thresholds.of(3, -2)))


def test_two_entities_are_one_question_and_the_largest_comes_first(project, review_session):
    assert (review_session.total, shown(review_session)) == (2, [[0, 1, 2], [3, 4]])
    review_session.arrange([np.arange(5)])
    assert (review_session.remaining, shown(review_session)) == (1, [[5], [6]])
    assert entities(project) == [[0, 1, 2, 3, 4], [5], [6]]


def test_a_moved_record_ends_where_it_was_put_and_undo_moves_it_back(project, review_session):
    review_session.arrange([np.array([0, 1]), np.array([2, 3, 4])])
    assert entities(project) == [[0, 1], [2, 3, 4], [5], [6]]
    assert shown(review_session) == [[5], [6]]
    review_session.undo()
    assert (live_verdicts(project), review_session.remaining) == ({}, 2)
    assert shown(review_session) == [[0, 1, 2], [3, 4]]


@pytest.mark.parametrize(
    "act", [ReviewSession.skip, lambda review_session: review_session.decide("unsure")]
)
def test_the_same_two_entities_are_not_asked_through_another_pair(review_session, act):
    act(review_session)
    review_session.arrange(review_session.groups)
    assert review_session.position is None


def test_a_contradiction_is_settled_by_splitting(project, run, other):
    project.review.decide(run, 0, 1, "match")
    other.review.decide(run, 1, 2, "match")
    project.review.decide(run, 0, 2, "non-match")
    review_session = begin(project, queues.contradictions(project.review, run))
    assert shown(review_session) == [[0, 1, 2]]
    review_session.arrange([np.array([0, 1]), np.array([2])])
    assert live_verdicts(project) == {(0, 1): True, (1, 2): False, (0, 2): False}
    assert not len(queues.contradictions(project.review, run))


def test_a_one_to_one_conflict_must_be_parted(project):
    data = records(list("abcde"), sources=[("register", 2), ("survey", 3)])
    run = adopt(project, data, {(0, 2): 9, (0, 3): 8, (1, 4): 9}, one_to_one=True)
    review_session = begin(project, queues.conflicts(project.review, run, 3))
    assert (pairs_of(review_session.queue), shown(review_session)) == ([(2, 3)], [[0, 2, 3]])
    with pytest.raises(InputError, match="one to one"):
        review_session.arrange(review_session.groups)
    review_session.arrange([np.array([0, 3]), np.array([2])])
    assert review_session.position is None
    assert entities(project) == [[0, 3], [1, 4], [2]]
    assert not len(queues.conflicts(project.review, run, 3))


def test_many_to_one_conflicts_are_only_among_the_single_source(project):
    data = records(list("abcdef"), sources=[("register", 3), ("slips", 3)])
    weights = {(0, 3): 9, (0, 4): 8, (1, 5): 9, (2, 5): 8}
    run = adopt(project, data, weights, many_to_one="slips")
    assert entities(project) == [[0, 3, 4], [1, 5], [2]]
    review_session = begin(project, queues.conflicts(project.review, run, 3))
    assert pairs_of(review_session.queue) == [(1, 2)]
    with pytest.raises(InputError, match="many to one"):
        review_session.arrange(review_session.groups)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=40))
def test_components_agree_with_scipy(edges):
    left, right = np.array(edges, int).reshape(-1, 2).T
    _, labels = connected_components(coo_array((np.ones(len(left)), (left, right)), (31, 31)))
    nodes, lowest = components(left, right)
    assert lowest.tolist() == [np.flatnonzero(labels == labels[node])[0] for node in nodes]


def test_an_entity_that_holds_a_borderline_pair_is_asked_about_last(project):
    run = adopt(project, records(list("abcde")), {(0, 1): 9, (1, 2): 9, (0, 2): 1, (3, 4): -1})
    review_session = begin(project, queues.by_entity(project.review, run, Thresholds.of(3, -2)))
    review_session.arrange(review_session.groups)
    assert shown(review_session) == [[0, 1, 2]]
    review_session.arrange(review_session.groups)
    assert (review_session.position, review_session.remaining) == (None, 0)
