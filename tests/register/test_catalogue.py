import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cutline.errors import InputError, Refused
from cutline.register.bridges import cut_off
from cutline.register.ties import draw
from cutline.review.log import MATCH
from cutline.review.state import UNDECIDED
from tests.support.register import load

TRIANGLES = [(a, b, 10) for a, b in ("ab", "bc", "ac", "de", "ef", "df", "gh")]


@pytest.fixture
def bridged(keeper):
    """Two triangles that one link joins, a pair, and a record that is nearly in the pair."""
    words = ["ann"] * 3 + ["bob"] * 3 + ["cy", "cy", "dee"]
    people = {"id": list("abcdefghi"), "name": [f"{word} {word}son" for word in words]}
    load(keeper.owner, {"people": people}, [*TRIANGLES, ("c", "d", 4), ("h", "i", -2)])
    return keeper


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(lambda p: p[0] < p[1])))
def test_a_bridge_cuts_off_what_removing_it_would(edges):
    left, right = np.array(sorted(edges), int).reshape(-1, 2).T
    for link, found in enumerate(cut_off(left, right, 10)):
        rest = np.arange(len(left)) != link
        graph = coo_array((np.ones(rest.sum()), (left[rest], right[rest])), (10, 10))
        labels = connected_components(graph, directed=False)[1]
        ours, theirs = labels[[left[link], right[link]]]
        assert found == (ours != theirs) * np.bincount(labels)[[ours, theirs]].min()


def test_the_bridged_entity_is_the_most_suspect_until_it_is_split(bridged):
    project = bridged.owner
    catalogue = project.catalogue(3)
    first = catalogue.table().to_pylist()[0]
    assert (first["records"], first["bridge"], first["weakest"]) == (6, 3, 4)
    records = catalogue.records_of(first["entity"])
    ties = catalogue.ties(records)
    assert (ties.left[0], ties.right[0], ties.cuts[0], len(ties)) == (2, 3, 3, 7)
    points = draw(records, ties).points[:, 0]
    assert set(np.argsort(points)[:3]) in ({0, 1, 2}, {3, 4, 5})

    event = catalogue.arrange(np.split(records, 2))
    after = project.catalogue(3)
    assert after.table()["records"].to_pylist() == [2, 3, 3, 1]
    assert after.arrange(np.split(records, 2)) is None
    project.review.undo(event.sequence)
    assert project.catalogue(3).ids.tolist() == catalogue.ids.tolist()


def test_a_neighbour_is_merged_and_the_history_says_so(bridged):
    bridged.release()
    catalogue = bridged.owner.catalogue(3)
    pair, single = catalogue.ids[[6, 8]]
    profile = catalogue.profile(pair)
    assert profile.nearby.select(["entity", "weight"]).to_pylist() == [
        {"entity": single, "weight": -2}
    ]
    assert profile.history["change"].to_pylist() == ["new"]
    catalogue.arrange([np.array([5, 6, 7])])
    merged = bridged.owner.catalogue(3)
    change = merged.profile(merged.ids[6]).history.to_pylist()[-2]
    assert (change["release"], change["change"], change["previous_entity"]) == (
        None,
        "merged",
        pair,
    )
    bridged.release()
    assert 6 in bridged.owner.catalogue(3).records_of(pair)
    with pytest.raises(InputError, match="no entity 9999"):
        merged.profile(9999)


def test_words_a_misspelling_or_an_id_find_an_entity(bridged):
    catalogue = bridged.owner.catalogue(3)
    assert catalogue.table("size", "CYSON")["entity"].to_pylist() == [catalogue.ids[6]]
    assert catalogue.ids[8] in catalogue.table("size", "deesun")["entity"].to_pylist()
    assert catalogue.table("size", str(catalogue.ids[8]))["entity"][0].as_py() == catalogue.ids[8]
    assert not len(catalogue.table("size", "9" * 30))


def test_a_sealed_verdict_is_neither_shown_nor_answered_here(bridged):
    owner, run = bridged.owner, bridged.owner.runs.current
    owner.review.set_double_share(1)
    owner.review.decide(run, 2, 3, "match")
    assert MATCH in owner.catalogue(3).ties(np.arange(6)).outcome
    theirs = bridged.join("Second", "analyst", "proposer").catalogue(3)
    ties = theirs.ties(np.arange(6))
    assert set(ties.outcome) == {UNDECIDED} and ties.sealed[0] and ties.cuts[0] == 3
    with pytest.raises(Refused, match="second opinion"):
        theirs.arrange([np.arange(6)])


def test_no_draft_gives_a_sealed_verdict_away(bridged):
    owner, senior = bridged.owner, bridged.join("Second", "analyst", "proposer")
    owner.review.set_double_share(1)
    before = owner.exports.frame("entities", draft=True, accept=3)
    owner.review.decide(owner.runs.current, 2, 3, "non-match")
    assert not owner.exports.frame("entities", draft=True, accept=3).equals(before)
    assert senior.exports.frame("entities", draft=True, accept=3).equals(before)
    assert senior.catalogue(3).ids.tolist() == before["entity"].tolist()


def test_conflicts_are_the_comparisons_on_which_records_differ_outright(linked):
    catalogue, run = linked.catalogue(), linked.runs.current
    rows = catalogue.table("conflicts").to_pylist()
    row = next(row for row in rows if row["records"] == 2)
    profile = catalogue.profile(row["entity"])
    terms = run.explain(*profile.records)
    differing = {term.comparison for term in terms if term.gamma == 0 and term.bits <= -1}
    assert set(profile.conflicts) == differing and len(differing) == row["conflicts"] > 0
