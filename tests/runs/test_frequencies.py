import numpy as np
import pytest

from cutline.engine.model import census
from cutline.project import Project
from cutline.records.fields import Key
from cutline.releases.rescoring import scores_alike
from cutline.synthetic.businesses import businesses
from cutline.synthetic.people import people
from tests.formats.support import unpack


def test_stored_tables_give_the_same_weights_whatever_the_census_now_does(linked, monkeypatch):
    monkeypatch.setattr(census, "JOIN_SIDE", 50)
    with Project.open(linked.folder) as project:
        run = project.runs.current
        assert run.scored.frequencies in run.scored.artifacts()
        assert scores_alike(run, lambda *_: None)


def weighs_a_part_as_the_whole(run):
    pairs = run.pairs.take(slice(-100, None))
    numbers = np.union1d(pairs.left, pairs.right)
    scorer = run.scorer_for(run.records.take(numbers))
    sides = (np.searchsorted(numbers, side).astype(np.int32) for side in (pairs.left, pairs.right))
    own = pairs.weight - pairs.terms.get("rivals", 0)
    return scorer.score_pairs(*sides).weight == pytest.approx(own)


def test_a_few_records_weigh_what_they_did_among_all(linked):
    assert weighs_a_part_as_the_whole(linked.runs.current)


def test_so_do_firms_whose_words_weigh_by_their_rarity(tmp_path):
    with Project.create(tmp_path / "project") as project:
        run = project.runs.link(businesses(600).records()).run
        assert run.frequencies.rarities() and weighs_a_part_as_the_whole(run)


def test_so_do_those_of_a_run_that_stored_no_tables(tmp_path):
    with unpack("one_to_one", tmp_path).open() as project:
        assert weighs_a_part_as_the_whole(project.runs.current)


def test_a_value_that_the_run_never_met_counts_as_one_that_it_met_once(linked):
    run = linked.runs.current
    old, new = run.scorer, run.scorer_for(people(300, seed=9).records())
    before, after = (
        [each for each in scorer.weigher.adjustments if each.field == "surname"][-1]
        for scorer in (old, new)
    )
    known, column = (scorer.values.column(Key(field="surname")) for scorer in (old, new))
    unseen = ~np.isin(column.text.to_pylist(), known.text.to_pylist())
    assert unseen.any() and set(after.bits[unseen]) == set(before.bits[known.counts == 1])
