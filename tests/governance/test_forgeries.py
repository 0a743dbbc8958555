"""Well-signed events that break a rule, written past the program, fail verification."""

from types import SimpleNamespace

import pytest

from cutline.governance import events, rights_events
from cutline.governance.identity import Identity
from cutline.governance.rules import Rules
from cutline.project import Project
from cutline.register.events import Released
from cutline.store.chain import Chain, Tampered
from cutline.store.verify import verify_folder
from tests.support.signoff import key_of


def write_past_the_rules(project, action, identity):
    store = project.store
    store.refresh()
    anchor = project.governance.state.history[-1].hash
    entry, _ = Chain(SimpleNamespace(admit=id), store.head, anchor).sign(action, identity)
    with store.ledger.writing() as ledger:
        ledger.append([entry])
    return entry.sequence


def approval_by(team, identity, **changes):
    team.owner.store.refresh()
    state = team.owner.governance.state
    proposal = state.open_proposals[0]
    proposed = proposal.event.action.model_dump(exclude={"basis"})
    fields = proposed | {"proposal": proposal.id, "seen": team.owner.store.head.sequence}
    action = events.Approved(**fields | changes)
    seal = identity.seal(action.sealed_bytes(state.project), None)
    return action.model_copy(update={"seal": seal})


def assert_fails(team, action, identity, reason):
    sequence = write_past_the_rules(team.owner, action, identity)
    for check in (
        lambda: verify_folder(team.folder, Rules),
        lambda: Project.open(team.folder, team.owner.governance.identity),
    ):
        with pytest.raises(Tampered, match=reason) as caught:
            check()
        assert caught.value.sequence == sequence


@pytest.fixture
def approver(team):
    team.owner.signoff.propose(3, reason="Why")
    return team.approver.governance.identity


def test_a_sound_approval_written_the_same_way_verifies(team, approver):
    write_past_the_rules(team.owner, approval_by(team, approver), approver)
    assert verify_folder(team.folder, Rules).chain.rules.state.approval.accept == 3


def test_an_approval_from_a_stranger(team, approver):
    stranger = Identity.generate("Stranger")
    assert_fails(team, approval_by(team, stranger), stranger, "does not hold the approver role")


def test_an_approval_from_a_key_with_another_role(team, approver):
    analyst = team.join("Analyst", "analyst").governance.identity
    assert_fails(team, approval_by(team, analyst), analyst, "does not hold the approver role")


def test_an_approval_after_revocation(team, approver):
    team.owner.governance.revoke_roles("Approver", reason="Left")
    assert_fails(team, approval_by(team, approver), approver, "does not hold the approver role")


def test_an_approval_signed_by_the_key_file_without_its_passphrase(team, approver):
    assert_fails(team, approval_by(team, Identity.generate("Holder")), approver, "not sealed")


def test_an_approval_of_other_thresholds_than_were_proposed(team, approver):
    assert_fails(team, approval_by(team, approver, accept=9), approver, "than were proposed")


def test_an_approval_of_what_was_seen_before_a_change(team, approver):
    action = approval_by(team, approver)
    team.owner.governance.register_targets(0.9, 0.9)
    assert_fails(team, action, approver, "changed after")


def test_a_release_with_no_approval(team):
    run = team.owner.runs.current
    action = Released(
        what="links",
        file="links.csv",
        rows=1,
        approval="none",
        run=run.event.sequence,
        manifest=run.scored.model,
        sha256="0" * 64,
    )
    assert_fails(team, action, team.owner.governance.identity, "No valid approval")


def test_an_event_that_claims_the_laxer_rules_of_format_1(team, approver):
    assert_fails(team, approval_by(team, approver, rules=1), approver, "older rules")


def test_a_release_of_another_result_than_was_signed(team):
    approval, run = team.sign_off(), team.owner.runs.current
    cited = {"approval": approval.id, "run": run.event.sequence, "manifest": run.scored.model}
    action = Released(what="links", file="a", rows=1, sha256="0", result="other", **cited)
    assert_fails(team, action, team.owner.governance.identity, "not for the result")


def test_a_role_that_somebody_grants_themselves(team):
    action = rights_events.RoleGranted(key=key_of(team.approver), name="Approver", role="owner")
    assert_fails(team, action, team.approver.governance.identity, "owner role")


def test_a_loosening_that_claims_to_loosen_nothing(team):
    policy = team.owner.governance.state.policy
    looser = policy.model_copy(update={"limits": policy.limits.model_copy(update={"u": 9.0})})
    action = rights_events.PolicyChanged(policy=looser, reason="Tidying")
    assert_fails(team, action, team.owner.governance.identity, "what it loosens")
