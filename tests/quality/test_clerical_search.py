"""Only a search of records, or the truth, gives overall recall an interval."""

import numpy as np
import pytest

from cutline.errors import InputError
from cutline.quality.search_design import PATIENCE, UNRANKED, SearchCandidates
from cutline.quality.search_session import SearchSession
from cutline.synthetic.people import people
from tests.support.clerks import waiting, work
from tests.support.reviewing import colleague
from tests.support.simulation import Simulation

TRUTH = np.asarray(people().entities)


def test_it_finds_the_matches_that_blocking_lost(linked, cli):
    run = linked.runs.current
    half = run.pairs.take(np.flatnonzero(run.pairs.left % 2 == run.pairs.right % 2))
    linked.runs.adopt(run.records, run.model, half, method="invented")
    assert not len(waiting(linked, "search")[0])
    assert cli("sample", linked.folder, "--records", 100, "--seed", 1).code == 0
    linked.store.refresh()
    assert linked.quality.assess(0).recall_overall.low is None
    first = len(waiting(linked, "search")[0])
    assert work(linked, "search", TRUTH) > first
    result = linked.quality.result(0)
    true = Simulation(result.run, TRUTH).true_rates(result.entities)["recall_overall"]
    found = cli("quality", linked.folder, "--threshold", 0, "--json").json
    released = cli("quality", linked.folder, "--entities", "--json").json
    stated = released["recall_overall"]
    assert stated["low"] <= true <= stated["high"] < 0.9
    assert found["recall_overall"]["high"] < 0.7 and released["split"]["low"] > 0
    assert len(waiting(linked, "second")[0])


def test_it_lapses_when_records_are_added(linked):
    with pytest.raises(InputError, match="takes 30 to"):
        linked.quality.draw_search(10)
    linked.quality.draw_search(30, seed=1)
    linked.runs.link(people(600, 3).records())
    assert linked.quality.search() is None
    assert linked.quality.review_quality(linked.quality.result(0)).findings == ("search_lapsed",)


@pytest.mark.parametrize(
    ("matches", "due"), [([], PATIENCE), ([3], PATIENCE + 4), ([3, 12], 24), ([25], PATIENCE)]
)
def test_a_match_brings_further_candidates_and_the_rest_of_its_entity(matches, due):
    rank, entity = np.append(np.arange(40), UNRANKED), np.append(np.arange(40), 12)
    candidates = SearchCandidates(np.zeros(41, int), np.arange(41), rank, entity)
    assert candidates.due(np.isin(np.arange(41), matches)).sum() == due


def test_two_reviewers_get_different_records_and_a_looked_up_match_counts(linked):
    linked.quality.draw_search(30, seed=1)
    mine = SearchSession(linked.quality, linked.review)
    question = mine.question()
    with colleague(linked, "Bob") as bob:
        assert SearchSession(bob.quality, bob.review).question().record != question.record
    candidates = linked.quality.search().candidates
    listed = candidates.other[candidates.owner == 0]
    far = np.setdiff1d(np.arange(len(TRUTH)), [*listed, question.record])[0]
    said = ["non-match"] * len(question.candidates) + ["match"]
    mine.answer(question, np.append(question.candidates, far), said)
    search = linked.quality.search()
    assert search.done == 1 and search.candidates.other[search.opinions.final == 1].tolist() == [
        far
    ]
    mine.undo()
    assert mine.question().record == question.record
