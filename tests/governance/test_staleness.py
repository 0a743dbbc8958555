from datetime import date, timedelta

import pytest

from cutline.engine.model.model import Parameter
from cutline.errors import Cancelled, Refused
from cutline.governance.drift import Drift
from cutline.governance.identity import Identity
from cutline.governance.measures import DriftMeasured
from cutline.project import Project
from cutline.store import clock
from cutline.synthetic.people import people
from tests.support.signoff import adopt_pairs, pass_time


def days_ago(days):
    return clock.now().date() - timedelta(days=days)


def test_a_changed_spec_makes_the_approval_stale(team):
    team.sign_off()
    adopt_pairs(team.owner, version=1)
    assert team.status().state == "stale" and "spec has changed" in team.status().reasons[0]


def test_changed_m_and_u_make_the_approval_stale(team):
    team.sign_off()
    adopt_pairs(team.owner, doubts=("Another model under the same spec.",))
    assert "m and u have changed" in team.status().reasons[0]


def test_repeating_the_approved_run_changes_nothing(team):
    team.sign_off()
    adopt_pairs(team.owner)
    assert team.status().state == "approved"


def test_the_review_date_is_announced_and_then_passes(team, monkeypatch):
    team.owner.governance.set_right(["thresholds"], review_months=3, reason="Quarterly")
    team.sign_off()
    pass_time(monkeypatch, 80)
    assert team.status().state == "approved"
    assert any("due for review" in flag for flag in team.owner.governance.flags())
    pass_time(monkeypatch, 15)
    assert team.status().state == "stale" and "review date" in team.status().reasons[0]


def test_m_and_u_age_and_reloading_them_does_not_make_them_young(team, monkeypatch):
    pass_time(monkeypatch, 300)
    adopt_pairs(team.owner, version=1)
    adopt_pairs(team.owner)
    team.sign_off()
    pass_time(monkeypatch, 130)
    assert team.status().reasons == (
        "m and u were last estimated 14 months ago (unverified); the policy allows 12.",
    )
    with pytest.raises(Refused, match="Re-estimate"):
        team.sign_off()


def test_editing_one_value_does_not_make_m_and_u_young(tmp_path, monkeypatch):
    with Project.create(tmp_path, Identity.generate("Owner")) as project:
        model = project.runs.link(people(300).records()).run.model
        estimated_at = project.governance.state.version.estimated_at
        pass_time(monkeypatch, 100)
        prior = Parameter(value=0.001, origin="fixed")
        project.runs.link(model=model.model_copy(update={"prior": prior}), reason="Known")
        assert project.governance.state.version.estimated_at == estimated_at
        project.runs.link(re_estimate=True)
        assert project.governance.state.version.estimated_at > estimated_at + timedelta(days=99)


def test_a_later_claim_cannot_revive_an_approval(team, monkeypatch):
    team.owner.governance.inherit(estimated_on=days_ago(300))
    team.sign_off()
    pass_time(monkeypatch, 100)
    team.owner.governance.inherit(estimated_on=days_ago(1))
    assert team.status().state == "stale"


def test_inherited_values_are_unverified_and_approve_nothing(team):
    governance = team.owner.governance
    with pytest.raises(Refused, match="future"):
        governance.inherit(8, estimated_on=days_ago(-5))
    assert governance.thresholds() is None
    governance.inherit(8, set_on=date(2015, 3, 1), estimated_on=days_ago(900), author="Production")
    status = team.status()
    assert (status.state, governance.thresholds().accept) == ("unapproved", 8)
    assert "inherited and unverified" in status.reasons[0]
    assert "29 months ago (unverified)" in status.reasons[1]


def test_reuse_within_the_limits_is_allowed_and_logged(team):
    team.sign_off()
    adopt_pairs(team.owner, seed=1)
    assert team.status().state == "approved"
    assert team.owner.store.latest(DriftMeasured).action.within_limits


@pytest.mark.parametrize("shift", [15, -25])
def test_imported_weights_that_moved_make_the_approval_stale(team, shift):
    team.sign_off()
    adopt_pairs(team.owner, seed=1, shift=shift)
    assert "weight distribution" in team.status().reasons[0]


def test_drift_counts_from_the_approved_run_so_that_small_steps_add_up(team):
    team.sign_off()
    states = []
    for step in range(1, 9):
        adopt_pairs(team.owner, shift=0.2 * step)
        states.append(team.status().state)
    assert (states[0], states[-1]) == ("approved", "stale")


def test_approving_on_drifted_data_must_acknowledge_it(team):
    team.sign_off()
    adopt_pairs(team.owner, shift=15)
    team.owner.signoff.propose(18, reason="Moved with the data")
    with pytest.raises(Refused, match="drifted"):
        team.approver.signoff.approve(reason="Agreed")
    team.approver.signoff.approve(reason="Agreed", acknowledge=True)
    assert team.status().state == "approved"


def test_a_run_whose_check_was_interrupted_is_stale_until_it_is_measured(team, monkeypatch):
    def interrupt(*_):
        raise Cancelled

    team.sign_off()
    with monkeypatch.context() as patch:
        patch.setattr(Drift, "check", interrupt)
        with pytest.raises(Cancelled):
            adopt_pairs(team.owner, seed=1)
    assert team.status().reasons == ("The new data has not been checked for drift.",)
    team.owner.drift.check()
    assert team.status().state == "approved"


def test_a_model_retrained_elsewhere_shows_in_the_weights_of_unchanged_pairs(team):
    team.sign_off()
    adopt_pairs(team.owner, shift=0.1)
    assert team.status().state == "approved"
    adopt_pairs(team.owner, shift=1.0)
    assert "imported weights 1.000 bits" in team.status().reasons[0]
