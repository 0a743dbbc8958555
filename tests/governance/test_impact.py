import numpy as np
import pytest

from cutline.errors import InputError
from cutline.governance import impact
from cutline.quality.truth import PairTruth
from tests.support.signoff import adopt_pairs


def test_links_gained_and_lost_leave_out_decided_pairs(team):
    team.sign_off(5)
    run = team.owner.runs.current
    between = np.flatnonzero((run.pairs.weight >= 0) & (run.pairs.weight < 5))
    first = between[0]
    team.owner.review.decide(run, run.pairs.left[first], run.pairs.right[first], "non-match")
    lower, higher = (team.owner.signoff.preview(bits).changes for bits in (0, 10))
    assert lower.gained.left.tolist() == run.pairs.left[between[1:]].tolist()
    assert (len(lower.lost), len(higher.gained)) == (0, 0)
    assert len(higher.lost) == ((run.pairs.weight >= 5) & (run.pairs.weight < 10)).sum()


def test_under_a_new_model_links_are_compared_with_the_approved_run(team):
    team.sign_off(5)
    before = int((team.owner.runs.current.pairs.weight >= 5).sum())
    run = adopt_pairs(team.owner, shift=-4, version=1)
    in_force = team.owner.signoff.preview(5).evidence.in_force
    assert (in_force.gained, in_force.lost) == (0, before - (run.pairs.weight >= 5).sum())
    assert (in_force.same_model, in_force.quality.accepted) == (False, before)


def test_an_older_models_links_are_assessed_on_todays_evidence(team):
    team.sign_off(5)
    old = team.owner.runs.current.pairs
    adopt_pairs(team.owner, shift=-4, version=1)
    team.owner.quality.set_truth(PairTruth(old.left, old.right, old.weight >= 10))
    quality = team.owner.signoff.preview(0).evidence.in_force.quality
    assert quality.precision.estimate == pytest.approx((old.weight >= 10).sum() / quality.accepted)
    assert (quality.basis, quality.accepted) == ("truth", (old.weight >= 5).sum())


def test_published_figures_equal_a_plain_group_by(team):
    team.sign_off(10)
    run, preview = team.owner.runs.current, team.owner.signoff.preview(0)
    frame = run.records.table.to_pandas().astype({"staff": int})
    for side, accept in (("in_force", 10), ("proposed", 0)):
        entities = frame.drop(run.pairs.right[run.pairs.weight >= accept]).groupby("region")
        for total, expected in ((None, entities.size()), ("staff", entities["staff"].sum())):
            table = (
                impact.published(preview, "region", total, combine="first")
                .to_pandas()
                .set_index("group")[side]
            )
            assert table.to_dict() == {"(all)": expected.sum(), **expected.to_dict()}
    assert impact.published(preview, total="staff")["proposed"].to_pylist() == [
        frame["staff"].sum()
    ]
    linked = impact.published(preview, linked_only=True)["proposed"].to_pylist()
    assert linked == [(run.pairs.weight >= 0).sum()]


def test_bands_come_in_the_order_of_their_values(team):
    preview = team.owner.signoff.preview(0)
    names = impact.published(preview, "staff:5")["group"].to_pylist()[1:]
    assert len(names) > 1 and names == [g.name for g in impact.subgroups(preview, "staff:5")]


def test_a_column_that_cannot_be_used_is_named(team):
    preview = team.owner.signoff.preview(0)
    assert impact.summable(preview.run.records) == ["staff"]
    with pytest.raises(InputError, match="no numbers"):
        impact.published(preview, total="region")
    with pytest.raises(InputError, match="no column 'town'"):
        impact.subgroups(preview, "town")


def test_errors_are_found_in_the_subgroup_that_has_them(team):
    run = team.owner.runs.current
    north = np.array(run.records.table["region"].take(run.pairs.left)) == "North"
    team.owner.quality.set_truth(PairTruth(run.pairs.left, run.pairs.right, north))
    groups = {g.name: g for g in impact.subgroups(team.owner.signoff.preview(0), "region")}
    assert [groups[name].quality.precision.estimate for name in ("North", "South")] == [1, 0]
    assert groups["North"].linked == 2 * (north & (run.pairs.weight >= 0)).sum()


def test_the_standardised_difference_follows_its_formula():
    contrast = impact.Missingness("dob", 100, 50, missing_linked=10, missing_unlinked=25)
    assert contrast.difference == pytest.approx(-0.4 / np.sqrt((0.09 + 0.25) / 2))


def test_the_digits_inside_a_text_are_not_added_up(linked):
    with pytest.raises(InputError, match="no numbers"):
        impact.published(linked.signoff.preview(0), total="email")
