from datetime import UTC, datetime

import pytest

from cutline.errors import InputError, Refused
from cutline.governance.identity import DEMO_NAMES, Identity
from cutline.governance.policy import add_months, months_between
from tests.support.signoff import adopt_pairs, key_of


def test_a_decision_with_no_owner_is_flagged_but_blocks_nothing(team):
    team.sign_off()
    governance = team.owner.governance
    assert governance.require_approval()
    assert any("No owner" in flag for flag in governance.flags())
    governance.name_owner("Methods", "Charter, section 2", reason="Agreed")
    assert not any("No owner" in flag or "No mandate" in flag for flag in governance.flags())


def test_only_the_named_people_propose_or_change_the_model(team):
    other = team.join("Other", "proposer")
    only = (key_of(team.owner),)
    team.owner.governance.set_right(["thresholds", "spec"], proposers=only, reason="Mandate")
    with pytest.raises(Refused, match="only Owner"):
        other.signoff.propose(3, reason="Why")
    with pytest.raises(Refused, match="only Owner change the spec"):
        adopt_pairs(other, version=1)


def test_two_approvals_means_two_different_people(team):
    second = team.join("Second", "approver")
    team.owner.governance.set_right(["thresholds"], approvals=2, reason="High stakes")
    assert team.sign_off() is None
    with pytest.raises(Refused, match="already signed"):
        team.approver.signoff.approve(reason="Again", acknowledge=True)
    assert (
        second.signoff.approve(reason="Agreed", acknowledge=True).approved_by == "Approver, Second"
    )


def test_a_revoked_approver_no_longer_counts_on_an_unfinished_proposal(team):
    second = team.join("Second", "approver")
    team.owner.governance.set_right(["thresholds"], approvals=2, reason="High stakes")
    team.sign_off()
    team.owner.governance.revoke_roles("Approver", reason="Left")
    assert second.signoff.approve(reason="Agreed", acknowledge=True) is None


def test_a_new_model_needs_its_own_approvers_and_a_new_threshold_does_not(team):
    expert = team.join("Expert", "approver")
    team.owner.governance.set_right(["model"], approvers=(key_of(expert),), reason="Expertise")
    assert team.sign_off(3) is None
    assert expert.signoff.approve(reason="Sound", acknowledge=True)
    assert team.sign_off(4)
    adopt_pairs(team.owner, version=1)
    assert team.sign_off(4) is None


@pytest.mark.parametrize(
    "loosen",
    [
        lambda g: g.set_right(["thresholds"], approvals=1, reason="Quicker"),
        lambda g: g.set_right(["thresholds"], review_months=60, reason="Quicker"),
        lambda g: g.set_limits(values=0.9, reason="Quicker"),
    ],
)
def test_loosening_needs_the_approvals_that_it_would_remove(team, loosen):
    second, governance = team.join("Second", "approver"), team.owner.governance
    assert governance.set_right(["thresholds"], approvals=2, reason="High stakes")
    strict = governance.state.policy
    assert not loosen(governance)
    change = governance.policy_change()
    with pytest.raises(Refused, match="own proposal"):
        governance.approve_policy(change, reason="Mine")
    for approver in (team.approver, second):
        approver.store.refresh()
        assert approver.governance.state.policy == strict
        approver.governance.approve_policy(change, reason="Agreed")
    assert second.governance.state.policy != strict


def test_a_waiting_change_cannot_undo_a_later_tightening(team):
    governance = team.owner.governance
    governance.set_limits(u=3, reason="Wider")
    change = governance.policy_change()
    governance.set_right(["release"], approvals=1, reason="Stricter")
    with pytest.raises(Refused, match="not waiting"):
        team.approver.governance.approve_policy(change, reason="Agreed")


def test_the_thresholds_cannot_be_left_without_an_approver_or_an_expiry(team):
    for change in ({"approvals": 0}, {"review_months": None}):
        with pytest.raises(InputError):
            team.owner.governance.set_right(["thresholds"], reason="None", **change)


def test_self_approval_is_for_a_lone_user_and_is_made_plain(team):
    governance = team.owner.governance
    with pytest.raises(Refused, match="others hold roles"):
        governance.allow_self_approval(reason="Quicker")
    governance.revoke_roles("Approver", reason="In the way")
    governance.allow_self_approval(reason="Alone now")
    team.owner.signoff.propose(3, reason="Why")
    approval = team.owner.signoff.approve(reason="Fine", acknowledge=True)
    assert approval.self_approved
    assert "Self-approved" in approval.caveats[0]
    assert "Approver was removed as an approver by Owner" in approval.caveats[1]
    team.join("Newcomer", "analyst")
    assert not governance.state.self_approval


def test_removing_the_others_does_not_lower_the_signatures_needed(team):
    governance = team.owner.governance
    governance.set_right(["thresholds"], approvers=(key_of(team.approver),), reason="Mandate")
    governance.revoke_roles("Approver", reason="In the way")
    governance.allow_self_approval(reason="Alone now")
    team.owner.signoff.propose(3, reason="Why")
    governance.set_limits(u=9, reason="Wider")
    with pytest.raises(Refused, match="only Approver"):
        governance.approve_policy(governance.policy_change(), reason="Mine")
    assert team.owner.signoff.approve(reason="Mine", acknowledge=True) is None


def test_a_replaced_key_signs_no_more_while_its_signatures_stand(team):
    team.sign_off(3)
    fresh = Identity.generate("whoever")
    team.owner.governance.replace_key("Approver", fresh.public_key, reason="Laptop lost")
    assert team.status().state == "approved"
    team.owner.signoff.propose(4, reason="Why")
    with pytest.raises(Refused, match="replaced"):
        team.approver.signoff.approve(reason="Agreed", acknowledge=True)
    approval = team.open(fresh).signoff.approve(reason="Agreed", acknowledge=True)
    assert approval.approved_by == "Approver"
    assert "replacement key, entered by Owner" in approval.caveats[0]


def test_a_new_key_does_not_make_a_proposer_a_second_person(team):
    both, fresh = team.join("Both", "proposer", "approver"), Identity.generate("Both")
    both.signoff.propose(3, reason="Why")
    team.owner.governance.replace_key("Both", fresh.public_key, reason="Lost")
    with pytest.raises(Refused, match="own proposal"):
        team.open(fresh).signoff.approve(reason="Agreed", acknowledge=True)


def test_an_approver_added_after_the_proposal_is_made_plain(team):
    team.owner.signoff.propose(3, reason="Why")
    approval = team.join("Late", "approver").signoff.approve(reason="Agreed", acknowledge=True)
    assert "after the proposal, by Owner" in approval.caveats[0]


def test_the_roster_refuses_what_would_undermine_it(team):
    governance, key = team.owner.governance, Identity.generate("x").public_key
    with pytest.raises(Refused, match="needs an owner"):
        governance.revoke_roles("Owner", reason="Leaving")
    with pytest.raises(Refused, match="own key"):
        governance.replace_key("Owner", key, reason="Forgot the passphrase")
    with pytest.raises(Refused, match="key of Owner"):
        governance.grant(key_of(team.owner)[:64] + key[64:], "Twin", "approver")
    with pytest.raises(Refused, match="demo"):
        governance.grant(Identity.demo(DEMO_NAMES[0]).public_key, "Demo", "approver")
    with pytest.raises(Refused, match="owner role"):
        team.approver.governance.grant(key, "Friend", "approver")
    with pytest.raises(InputError, match="not a public key"):
        governance.grant("abc", "Typo", "approver")


def test_months_are_calendar_months():
    end_of_january = datetime(2023, 1, 31, tzinfo=UTC)
    assert add_months(end_of_january, 13) == datetime(2024, 2, 29, tzinfo=UTC)
    assert months_between(end_of_january, datetime(2024, 1, 30, tzinfo=UTC)) == 11
