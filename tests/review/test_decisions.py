import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.errors import InputError, Refused
from cutline.project import Project
from cutline.records.fields import Field
from cutline.review import queues
from cutline.review.events import Decided, Undone
from cutline.review.review import Review
from cutline.review.state import DISPUTED, UNDECIDED
from cutline.spec.levels import Comparison, Level
from tests.support.reviewing import (
    adopt,
    colleague,
    live_verdicts,
    pairs_of,
    records,
    separate_pairs,
)


def states(project):
    return project.review.decisions(project.runs.current, everything=True)["state"].to_pylist()


def test_a_decision_is_there_after_reopening(project, run):
    project.review.decide(run, 1, 0, "match", comment="=1+1 “twins”\nor not")
    with Project.open(project.folder, project.store.signer) as again:
        (row,) = again.review.decisions(again.runs.current).to_pylist()
    assert (row["id_l"], row["id_r"], row["decision"]) == ("r0", "r1", "match")
    assert (row["reviewer"], row["comment"]) == ("First analyst", "=1+1 “twins”\nor not")


def test_a_revision_supersedes_and_its_undo_restores(project, run):
    project.review.decide(run, 0, 1, "match")
    revision = project.review.decide(run, 0, 1, "non-match")
    assert live_verdicts(project) == {(0, 1): False}
    assert states(project) == ["superseded", "stands"]
    project.review.undo(revision.sequence)
    assert live_verdicts(project) == {(0, 1): True}
    assert states(project) == ["stands", "undone"]
    assert live_verdicts(project, until=revision.sequence) == {(0, 1): False}


def test_a_disagreement_is_undecided_until_adjudicated(project, run, other):
    project.review.decide(run, 0, 1, "match")
    other.review.decide(run, 0, 1, "non-match")
    assert live_verdicts(project) == {}
    assert pairs_of(queues.disagreements(project.review, run)) == [(0, 1)]
    assert project.review.state(run).outcomes.outcome.tolist() == [DISPUTED]
    project.review.decide(run, 0, 1, "match", adjudicates=True)
    assert live_verdicts(other) == {(0, 1): True}
    assert states(other) == ["superseded", "superseded", "stands"]


def test_only_its_author_can_undo_a_decision(project, run, other):
    event = project.review.decide(run, 0, 1, "match")
    other.store.refresh()
    with pytest.raises(Refused, match="Only its author"):
        other.review.undo(event.sequence)
    other.store.record(Undone(decision=event.sequence))
    assert live_verdicts(project) == {(0, 1): True}


def test_only_an_analyst_can_decide(project, run):
    with (
        colleague(project, "Auditor", "auditor") as auditor,
        pytest.raises(Refused, match="analyst"),
    ):
        auditor.review.decide(run, 0, 1, "match")
    assert live_verdicts(project) == {}


@pytest.mark.parametrize(
    "bad", [(3, 3, "match"), (0, 999, "match"), (-1, 2, "match"), (0, 1, "yes")]
)
def test_a_bad_decision_changes_nothing(project, run, bad):
    head = project.store.head
    with pytest.raises(InputError):
        project.review.decide(run, *bad)
    assert project.store.head == head


def test_a_pair_that_was_not_kept_can_be_matched(project, run):
    project.review.decide(run, 0, 7, "match")
    labels = run.entities(5.0, project.review.verdicts(run)).labels
    assert labels[0] == labels[7]


def test_bulk_and_entity_verdicts_count_but_are_no_labels(project, run, other):
    left, right = np.array([0, 2, 4]), np.array([1, 3, 5])
    project.review.decide(run, left[:2], right[:2], "non-match", how="bulk")
    project.review.decide(run, 4, 5, "match", how="entity")
    judged = other.review.decide(run, 0, 1, "match")
    assert live_verdicts(project) == {(0, 1): True, (2, 3): False, (4, 5): True}
    assert project.review.state(run).judged(left, right).tolist() == [judged.sequence, 0, 0]


def test_importing_twice_doubles_nothing(project, run):
    rows = np.array([0, 3]), np.array([1, 2]), ["match", "unsure"], ["", "odd"], ["Clerk", ""]
    assert project.review.import_decisions(run, *rows, file="back.csv") == 2
    assert project.review.import_decisions(run, *rows, file="back.csv") == 0
    table = project.review.decisions(run)
    assert table["reviewer"].to_pylist() == ["Clerk (claimed)", "unnamed (claimed)"]
    assert table["how"].to_pylist() == ["imported"] * 2


def test_decisions_follow_their_records_and_changed_ones_come_back(project):
    first = adopt(project, records(["ann", "anne", "bo", "bob", "cy", "si"]), {(0, 1): 1})
    for left in (0, 2, 4):
        project.review.decide(first, left, left + 1, "match")
    ids = ["r3", "r2", "r1", "r0", "r4"]
    later = records(["robert", "bo", "anne", "ann", "cy"], ids, added=list("vwxyz"))
    second = adopt(project, later, {(0, 1): 1})
    assert live_verdicts(project) == {(2, 3): True}
    assert states(project) == ["stands", "record changed", "record gone"]
    queue = queues.changed(project.review, second)
    assert pairs_of(queue) == [(0, 1)]
    project.review.decide(second, 0, 1, "non-match")
    assert not queue.open(project.review.state(second)).any()
    assert project.review.verdicts(first).is_match.tolist() == [True] * 3


def test_the_ledger_holds_no_value_and_fingerprints_differ_between_projects(project, tmp_path):
    payloads = []
    with Project.create(tmp_path / "second", project.store.signer) as second:
        for each in (project, second):
            run = adopt(each, records(["zebedee", "zebadiah"]), {(0, 1): 1})
            each.review.decide(run, 0, 1, "match")
            assert "zeb" not in "".join(e.payload for page in each.store.pages() for e in page)
            payloads.append(each.store.latest(Decided).action.pairs[0].print_l)
    assert payloads[0] != payloads[1]


STEP = st.tuples(
    st.integers(0, 1),
    st.sampled_from([(a, b) for b in range(4) for a in range(b)]),
    st.sampled_from(["match", "non-match", "unsure", "undo"]),
    st.booleans(),
)


def test_catching_up_step_by_step_equals_a_plain_replay(project, run, other):
    people, given_so_far = (project, other), []

    @settings(max_examples=15)
    @given(st.lists(STEP, min_size=1, max_size=6))
    def check(steps):
        for who, pair, verdict, adjudicates in steps:
            review = people[who].review
            if verdict != "undo":
                event = review.decide(run, *pair, verdict, adjudicates=adjudicates)
                given_so_far.append((who, pair, verdict, adjudicates, event.sequence))
            elif mine := [each for each in given_so_far if each[0] == who]:
                review.undo(mine[-1][-1])
                given_so_far.remove(mine[-1])
            review.state(run)
        live = {}
        for who, pair, verdict, adjudicates, _ in given_so_far:
            live[pair] = ({} if adjudicates else live.get(pair, {})) | {who: verdict}
        firm = {pair: set(held.values()) - {"unsure"} for pair, held in live.items()}
        assert live_verdicts(project) == {p: v == {"match"} for p, v in firm.items() if len(v) == 1}
        fresh = Review(project.store, project.runs).state(run)
        assert project.review.state(run).group.tolist() == fresh.group.tolist()

    check()


def test_a_party_to_a_dispute_can_be_kept_from_settling_it(project, run, other):
    project.review.decide(run, 0, 1, "match")
    project.review.decide(run, 2, 3, "match")
    project.review.import_decisions(run, np.array([2]), np.array([3]), ["non-match"])
    other.review.decide(run, 0, 1, "non-match")
    assert pairs_of(queues.disagreements(other.review, run, own=False)) == [(2, 3)]


def test_one_decision_of_megabytes_is_read_among_small_ones(project):
    run = separate_pairs(project, 12_000)
    project.review.decide(run, run.pairs.left[0], run.pairs.right[0], "non-match")
    project.review.decide(run, run.pairs.left[2:], run.pairs.right[2:], "match", how="bulk")
    project.review.decide(run, run.pairs.left[1], run.pairs.right[1], "non-match")
    with Project.open(project.folder, project.governance.identity) as again:
        assert again.review.log().verdict.tolist() == [0, *[1] * 11_998, 0]


def test_a_verdict_follows_unchanged_records_into_a_file_with_a_new_name(project):
    weights = {(0, 1): 1.0, (2, 3): 0.5}
    april = adopt(project, records(["a", "b", "c", "d"], sources=[("april", 4)]), weights)
    project.review.decide(april, np.array([0, 2]), np.array([1, 3]), "match", how="bulk")
    may = adopt(project, records(["a", "b", "c", "other"], sources=[("may", 4)]), weights)
    assert live_verdicts(project) == {(0, 1): True}
    assert project.review.decisions(may)["source_l"].to_pylist() == ["may"]


def month(project, names, born, notes):
    levels = (Level(metric="exact"), Level())
    compared = tuple(Comparison(name=name, levels=levels) for name in ("name", "born"))
    data, dates = records(names, born=born, notes=notes), Field(name="born", kind="date")
    weights = {(0, 1): 9.0, (2, 3): 9.0}
    return adopt(project, data, weights, comparisons=compared, fields=(dates,))


def test_a_verdict_lapses_only_when_a_compared_field_changes(project):
    born = ["1980-03-24", "1980-03-24", "1971-12-30", "1971-12-30"]
    first = month(project, ["Ann", "Anne", "Bo", "Bob"], born, list("abcd"))
    project.review.decide(first, np.array([0, 2]), np.array([1, 3]), "match", how="bulk")
    month(project, ["ANN ", "Anne", "Bo", "Bob"], ["24 Mar 1980", *born[1:3], None], list("xbcd"))
    assert states(project) == ["stands", "record changed"]


@pytest.mark.parametrize("again", ["match", "non-match", "unsure"])
def test_a_lapsed_non_match_keeps_its_records_apart_until_somebody_is_sure(project, again):
    born = ["1980-03-24", "1980-03-24", "1971-12-30", "1971-12-30"]
    first = month(project, ["Ann", "Anne", "Bo", "Bob"], born, list("abcd"))
    project.review.decide(first, 0, 1, "non-match")
    second = month(project, ["Anna", "Anne", "Bo", "Bob"], born, list("abcd"))
    assert live_verdicts(project) == {(0, 1): False}
    queue = queues.changed(project.review, second)
    assert queue.open(project.review.state(second)).tolist() == [True]
    assert project.review.state(second).outcome(queue.left, queue.right).tolist() == [UNDECIDED]
    project.review.decide(second, 0, 1, again)
    assert live_verdicts(project) == {(0, 1): again == "match"}


def test_with_a_reason_any_analyst_undoes_an_import_but_no_other_decision(project, run, other):
    own = project.review.decide(run, 0, 1, "match")
    project.review.import_decisions(run, np.array([2, 4]), np.array([3, 5]), ["match"] * 2)
    other.store.refresh()
    with pytest.raises(Refused, match="Only its author"):
        other.review.undo(own.sequence, "I disagree")
    other.review.undo(own.sequence + 1, "The wrong file")
    assert live_verdicts(project) == {(0, 1): True}
